import {
  type Dialect,
  hidesCommand,
  isNoise,
  isPathOrAddress,
  isPlaceholder,
  MASK,
  mustStayReadable,
  type Secret,
} from "./values";

/** `pattern` is one side of a substitution such as sed's, which ends at its delimiter. */
export type Reading = Dialect | "pattern";

export interface Value {
  secrets: Secret[];
  /** Where a search can go on without reading the same text again. */
  next: number;
}

const SCHEME = /(?:bearer|basic|token|digest|bot|apikey|api-key|negotiate|key)[ \t]{1,8}/iy;
const UP_TO_A_SIGN = /(?:,(?!\w{1,40}=)|[^\s"'`;|&<>()\\,]+)+/y;
/** What carries a value on past a sign, as in `ab&cd`: not the next field of a query, a closing tag or `&&`. */
const PAST_SIGNS =
  /(?:(?!&&|\|\||[,;&][\w.-]{1,40}=|<\/|<br)(?:[,;&|<>()]{1,8}|['`]|\\(?![nrt"\\]))[^\s"'`;|&<>()\\,]+)+/y;
const BARE: Record<Reading, RegExp> = {
  shell: /(?:\\[^\s"'nrt]|,(?!\w{1,40}=)|[^\s"'`;|&<>()\\,]+)+/y,
  script: UP_TO_A_SIGN,
  text: UP_TO_A_SIGN,
  result: UP_TO_A_SIGN,
  code: /[^\s"'`;|&<>()[\]{},\\]+/y,
  settings: /(?![|>&*!])\S+(?: (?!#)\S+)*/y,
  pattern: /(?![.[^])[^\s"'`;|&<>()\\/#]+/y,
};
const QUOTED: Record<string, RegExp> = {
  '"': /[^"\\\n]*(?:\\.[^"\\\n]*)*(?=")/y,
  "'": /[^'\n]*(?=')/y,
  '\\"': /[^"\\\n]*(?:\\[^"][^"\\\n]*)*(?=\\")/y,
};
const NEXT_FIELD = /(?:&|; ?)[\w.-]{1,40}=[^=]/;
const EXPANSION = /\$\{\w+\}|\$[A-Za-z_]\w*|\$[\d@*#?$!-]|(\$[({[]|`)/g;
const OBJECT_FIELD =
  /^(?:self|this|os|process|args|config|settings|env|req|request|opts|options|ctx|secrets|var)\.[\w.]+$/;
const MAX_LOOK_BACK = 500;
const LONGEST_REST = 200;
const MAX_PIECES = 8;

function matchAt(pattern: RegExp, text: string, at: number): string | undefined {
  pattern.lastIndex = at;
  return pattern.exec(text)?.[0];
}

/** The literal stretches of a value, up to its first substitution. */
function literalStretches(value: string, offset: number): Secret[] {
  const stretches: Secret[] = [];
  let from = 0;
  const keep = (end: number): void => {
    const stretch = value.slice(from, end);
    if (/[\p{L}\p{N}]/u.test(stretch) && !mustStayReadable(stretch))
      stretches.push({ start: offset + from, end: offset + end });
  };
  // matchAll would copy the pattern for every value.
  EXPANSION.lastIndex = 0;
  for (let match = EXPANSION.exec(value); match; match = EXPANSION.exec(value)) {
    const { 0: expansion, 1: opensCode, index } = match;
    if (value[index - 1] === "\\") continue;
    keep(index);
    if (opensCode) return stretches;
    from = index + expansion.length;
  }
  keep(value.length);
  return stretches;
}

function secretsIn(value: string, start: number, reading: Reading, expands: boolean): Secret[] {
  if (isPlaceholder(value) || value.includes(MASK)) return [];
  if (reading === "result")
    return isPathOrAddress(value) || /^(?:\$[({]|`)/.test(value)
      ? []
      : [{ start, end: start + value.length }];
  if (hidesCommand(value)) return [];
  if (expands || /\$[({]|`/.test(value)) return literalStretches(value, start);
  return mustStayReadable(value) ? [] : [{ start, end: start + value.length }];
}

/** Whether the quote at `at` ends a string that began earlier on its line, as in `echo "password="x;y"z"`. */
function closesString(text: string, at: number): boolean {
  const before = text.slice(Math.max(0, at - MAX_LOOK_BACK), at);
  const line = before.slice(before.lastIndexOf("\n") + 1);
  if (line.length === MAX_LOOK_BACK) return !/": ?$/.test(line);
  const unclosed = line.replace(/\\.|'[^']*'|"(?:[^"\\]|\\.)*"|(["'].*)/g, "$1");
  return /["']/.exec(unclosed)?.[0] === text[at];
}

function readQuoted(
  text: string,
  at: number,
  quote: string,
  reading: Reading,
): Value & { closedAt?: number } {
  const opened = at + quote.length;
  const start = opened + (matchAt(SCHEME, text, opened)?.length ?? 0);
  const pattern = QUOTED[quote];
  const whole = (pattern && matchAt(pattern, text, start)) ?? "";
  if (quote === "'" && reading !== "script" && isNoise(whole))
    return { secrets: [{ start, end: start + whole.length }], next: start + whole.length };
  // In `"password=" + x + "…"` the quote closes a string, and what follows it is code.
  const isBetweenStrings =
    /^[\s,)]|^[;|&](?:\s|$)|^[+.].*[+.]$/.test(whole) || (/[;|&<>]/.test(whole) && closesString(text, at));
  if (isBetweenStrings) return { secrets: [], next: opened };
  const value = reading === "result" ? whole : whole.slice(0, NEXT_FIELD.exec(whole)?.index);
  const secrets = secretsIn(value, start, reading, reading === "shell" && quote !== "'");
  const next = secrets.at(-1)?.end ?? opened;
  return { secrets, next, closedAt: next === start + whole.length ? next + quote.length : undefined };
}

/** More of a bare value, after the sign at which a shell would end it. */
function restOfValue(text: string, word: string, at: number, reading: Reading): string {
  const isCall = text[at] === "(" && /^[A-Za-z_.]+$|[_.]|64|256/.test(word);
  if (isCall || /^(?:$|[$=[{])/.test(word) || word.includes(MASK) || isPlaceholder(word)) return "";
  if (isPathOrAddress(word) || OBJECT_FIELD.test(word)) return "";
  // Bounded, since a rest that is refused is read again from the next label.
  const rest = matchAt(PAST_SIGNS, text.slice(at, at + LONGEST_REST), 0) ?? "";
  if (!/[\p{L}\p{N}]/u.test(rest) || /^'s$|^`/.test(rest) || rest.includes(MASK)) return "";
  const whole = word + rest;
  return reading === "text" && (hidesCommand(whole) || /\$[({]|`|[<>]\/?[~/.]/.test(whole)) ? "" : rest;
}

function readBare(text: string, at: number, reading: Reading): Value {
  const start = at + (matchAt(SCHEME, text, at)?.length ?? 0);
  // The default in `${TOKEN:-value}` has its own name before it.
  if (matchAt(/\$\{\w{1,100}:/y, text, start)) return { secrets: [], next: start + 2 };
  const word = matchAt(BARE[reading], text, start) ?? "";
  const next = start + word.length;
  const rest = reading === "text" || reading === "result" ? restOfValue(text, word, next, reading) : "";
  if (rest) return { secrets: [{ start, end: next + rest.length }], next: next + rest.length };
  const closers = word.includes("${") || word.startsWith("{") ? "," : ",}]";
  let end = word.length;
  while (end > 0 && closers.includes(word.charAt(end - 1))) end -= 1;
  const opensSubstitution = word.endsWith("$") && text[next] === "(";
  const value = word.slice(0, opensSubstitution ? -1 : end);
  const isCall = text[next] === "(" && !opensSubstitution;
  const isName = reading === "code" && /^[A-Za-z_][\w.]*$/.test(value) && !/["'&]/.test(text[next] ?? "");
  if (isCall || isName || /^[=[{]|^[\w.]+\[$/.test(value) || value === "#" || OBJECT_FIELD.test(value))
    return { secrets: [], next };
  return { secrets: secretsIn(value, start, reading, reading === "shell"), next };
}

/** Reads the quoted or bare value that starts at `at`, and gives the parts of it that may be masked. */
export function readValue(text: string, at: number, reading: Reading, piece = 1): Value {
  const prefix = matchAt(piece === 1 ? /[$brfu](?=["'])/y : /\\'(?=')/y, text, at)?.length ?? 0;
  const quote = matchAt(/\\?"|'/y, text, at + prefix);
  if (!quote) return readBare(text, at, reading);
  const { closedAt, ...value } = readQuoted(text, at + prefix, quote, reading);
  // A shell joins the pieces of `'it'\''s'` into one word.
  const goesOn =
    reading === "shell" &&
    closedAt !== undefined &&
    piece < MAX_PIECES &&
    matchAt(/\w|["']\w|\\''/y, text, closedAt);
  if (!goesOn) return value;
  const rest = readValue(text, closedAt, reading, piece + 1);
  return { secrets: [...value.secrets, ...rest.secrets], next: rest.next };
}
