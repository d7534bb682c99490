// Hermes measures and trims text as Python does, which differs from JavaScript at the edges.

/** Python's white space has U+001C to U+001F and U+0085, and lacks the BOM. */
function isSpace(character: string): boolean {
  return /\p{White_Space}/u.test(character) || (character >= "\x1c" && character <= "\x1f");
}

export function stripEnd(text: string, isUnwanted = isSpace): string {
  let end = text.length;
  while (end > 0 && isUnwanted(text.charAt(end - 1))) end--;
  return text.slice(0, end);
}

export function strip(text: string, isUnwanted = isSpace): string {
  let start = 0;
  while (start < text.length && isUnwanted(text.charAt(start))) start++;
  return stripEnd(text.slice(start), isUnwanted);
}

export function codePoints(text: string): number {
  return text.replace(/[\uD800-\uDBFF](?=[\uDC00-\uDFFF])/g, "").length;
}

export function isLongerThan(text: string, limit: number): boolean {
  return text.length > limit && codePoints(text) > limit;
}

/** Python reads every kind of line ending as LF. */
export function withLf(text: string): string {
  return text.includes("\r") ? text.replace(/\r\n?/g, "\n") : text;
}

export function withCrlf(text: string): string {
  return text.replace(/\r?\n/g, "\r\n");
}

export function isTruthy(value: unknown): boolean {
  return typeof value === "object" && value !== null ? Object.keys(value).length > 0 : Boolean(value);
}
