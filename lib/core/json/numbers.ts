// A number beyond 2^53 is read as text, so that it is shown and judged digit for digit. On its way to a connector it
// must be a number again, which JSON.stringify cannot write. So it travels "marked": as text that starts with NUL,
// which no request to the console may hold.

const MARK = "\0";
const NUMBER = String.raw`-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?`;
const WHOLE_NUMBER = new RegExp(`^${NUMBER}$`);
const TEXT_OR_NUMBER = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|-?\d[\d.eE+-]*/g;
const MARKED_IN_JSON = new RegExp(String.raw`(?<!\\)"\\u0000(${NUMBER})"`, "g");

const markedCopies = new WeakMap<object, unknown>();

export function isLargeNumber(text: string): boolean {
  return Math.abs(Number(text)) > Number.MAX_SAFE_INTEGER && WHOLE_NUMBER.test(text);
}

export function markNumber(digits: string): string {
  return MARK + digits;
}

/** The digits of a marked number, and nothing for any other value. */
export function markedDigits(value: unknown): string | undefined {
  return typeof value === "string" && value.startsWith(MARK) && isLargeNumber(value.slice(1))
    ? value.slice(1)
    : undefined;
}

export function markNumbers(json: string): string {
  return json.replace(TEXT_OR_NUMBER, (token) =>
    isLargeNumber(token) ? JSON.stringify(markNumber(token)) : token,
  );
}

export function unmarkNumbers(json: string): string {
  return json.replace(MARKED_IN_JSON, (marked, digits: string) => (isLargeNumber(digits) ? digits : marked));
}

/** JSON in which each large number, marked or as `parseJson` read it, is a number. */
export function exactJson(value: unknown): string {
  return unmarkNumbers(JSON.stringify(value, (_key, member: unknown) => withMarkedNumbers(member)));
}

/** As `parseJson` would give it: each marked number as text, and remembered for `withMarkedNumbers`. */
export function withoutMarks<Value>(value: Value): Value {
  const json = JSON.stringify(value);
  const plain = JSON.parse(json, (_key, member: unknown) => markedDigits(member) ?? member) as Value;
  rememberNumbers(plain, json);
  return plain;
}

/** For `parseJson`: remembers which texts of `value`, and of each object in it, were numbers in `json`. */
export function rememberNumbers(value: unknown, json: string): void {
  const pair = (plain: unknown, marked: unknown): void => {
    if (typeof plain !== "object" || plain === null) return;
    markedCopies.set(plain, marked);
    for (const [key, member] of Object.entries(plain)) pair(member, (marked as Record<string, unknown>)[key]);
  };
  pair(value, JSON.parse(markNumbers(json)));
}

/** An object or list from `parseJson`, with its large numbers marked. A copy of it has lost them. */
export function withMarkedNumbers<Value>(value: Value): Value {
  return (markedCopies.get(value as object) as Value | undefined) ?? value;
}
