// Hermes measures and trims text as Python does, which differs from JavaScript at the edges.

/** Python's white space has U+001C to U+001F and U+0085, and lacks the BOM. */
const SPACE = /[\p{White_Space}\x1c-\x1f]/u;

export function stripEnd(text: string, unwanted = SPACE): string {
  let end = text.length;
  while (end > 0 && unwanted.test(text.charAt(end - 1))) end--;
  return text.slice(0, end);
}

export function strip(text: string, unwanted = SPACE): string {
  let start = 0;
  while (start < text.length && unwanted.test(text.charAt(start))) start++;
  return stripEnd(text.slice(start), unwanted);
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
