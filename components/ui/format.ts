const UNITS = [
  ["d", 86_400],
  ["h", 3600],
  ["min", 60],
] as const;

export function relativeTime(time: number, now: number): string {
  const seconds = Math.abs(now - time) / 1000;
  const unit = UNITS.find(([, size]) => seconds >= size);
  if (!unit) return time > now + 5000 ? "in under a minute" : "just now";
  const [name, size] = unit;
  return time > now
    ? `in ${Math.round(seconds / size)} ${name}`
    : `${Math.floor(seconds / size)} ${name} ago`;
}

/** Rounds down, so that it never promises a second that is not there. */
export function countdown(milliseconds: number): string {
  const seconds = Math.max(0, Math.floor(milliseconds / 1000));
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}
