import { wordSet } from "../words";

/** How a text is read: what ends a bare value, and whether `$NAME` and bare names refer to something. */
export type Dialect = "shell" | "code" | "text";

/** The UTF-16 range of a secret. */
export interface Secret {
  start: number;
  end: number;
  /** Known by its own format, so it is a secret wherever it stands. */
  certain?: boolean;
}

export const MASK = "••••••";

const NO_SECRET =
  wordSet(`true false null none nil undefined yes no on off 0 1 str string int bool boolean number bytes any
  required optional include omit same-origin bearer basic`);
const REFERENCE =
  /^(?:\$\{?[A-Za-z_]\w*\}?|\$\{\{[^{}]*\}\}|\{\{?[ \w.[\]'"]*\}\}?|%\w+%|%s|<[\w -]+>|\$\d|[*•]+|(?:env|op|vault|file):\S*)$/;
const PATH_OR_ADDRESS = /^(?:[@~]?\/|~$|\.\.?(?:\/|$)|@[\w-]*\.\w|[A-Za-z]:\\|[a-z][a-z\d+]{1,15}:\/\/)/;
const RANDOM_BASE64 = /^(?=.*\d)(?=.*[A-Z])\/[A-Za-z\d+]{12}[A-Za-z\d+/]{19,}={0,2}$/;
const COMMAND_WORDS =
  wordSet(`rm mv cp dd sh bash zsh sudo eval exec curl wget git ssh scp nc kill pkill killall chmod chown
  docker kubectl systemctl python python3 node perl npm pip echo cat find drop delete truncate shutdown reboot hermes`);

/** Several words are a passphrase only if they could not be taken for a command. */
function readsAsCommand(value: string): boolean {
  const [first = ""] = value.split(/\s/, 1);
  return COMMAND_WORDS.has(first.toLowerCase()) || /^\s|[\n;|&<>(){}/\\]|\s[-~+]/.test(value);
}

/** A value that stands for a secret or says there is none. */
export function isPlaceholder(value: string): boolean {
  return (
    value === "" || (value.length < 200 && (NO_SECRET.has(value.toLowerCase()) || REFERENCE.test(value)))
  );
}

export function isPathOrAddress(value: string): boolean {
  return PATH_OR_ADDRESS.test(value) && !RANDOM_BASE64.test(value);
}

/** A value that an approver must be able to read, whatever it is called. */
function mustStayReadable(value: string): boolean {
  return isPathOrAddress(value) || /\$\(|`/.test(value) || (/\s/.test(value) && readsAsCommand(value));
}

const SCHEME = /(?:bearer|basic|token|digest|bot|apikey|api-key|negotiate|key)[ \t]{1,8}/iy;
const BARE = {
  shell: /(?:\$\{\w+\}|\\[^\s"'nrt]|[^\s"'`;|&<>()\\])+/y,
  code: /[^\s"'`;|&<>()[\]{},\\]+/y,
  text: /(?:\$\{\w+\}|[^\s"'`;|&<>()\\])+/y,
};
const QUOTED: Record<string, RegExp> = {
  '"': /[^"\\\n]*(?:\\.[^"\\\n]*)*(?=")/y,
  "'": /[^'\n]*(?=')/y,
  '\\"': /[^"\\\n]*(?:\\[^"][^"\\\n]*)*(?=\\")/y,
};
const EXPANSION = /\$\{\w+\}|\$[A-Za-z_]\w*|\$[\d@*#?$!-]|(\$[({[]|`)/g;
const OBJECT_FIELD =
  /^(?:self|this|os|process|args|config|settings|env|req|request|opts|options|ctx|secrets|var)\.[\w.]+$/;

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
  for (const { 0: expansion, 1: opensCode, index } of value.matchAll(EXPANSION)) {
    if (value[index - 1] === "\\") continue;
    keep(index);
    if (opensCode) return stretches;
    from = index + expansion.length;
  }
  keep(value.length);
  return stretches;
}

function secretsIn(value: string, start: number, expands: boolean): Secret[] {
  if (isPlaceholder(value) || value.includes(MASK)) return [];
  if (expands || /\$[({]|`/.test(value)) return literalStretches(value, start);
  return mustStayReadable(value) ? [] : [{ start, end: start + value.length }];
}

export interface Value {
  secrets: Secret[];
  /** Where a search can go on without reading the same text again. */
  next: number;
}

function readQuoted(text: string, at: number, quote: string, dialect: Dialect): Value {
  const opened = at + quote.length;
  const start = opened + (matchAt(SCHEME, text, opened)?.length ?? 0);
  const pattern = QUOTED[quote];
  const value = (pattern && matchAt(pattern, text, start)) ?? "";
  // In `"password=" + x + "…"` the quote closes a string, and what follows it is code.
  if (/^[\s;|&,)]|^[+.].*[+.]$/.test(value)) return { secrets: [], next: opened };
  const secrets = secretsIn(value, start, dialect === "shell" && quote !== "'");
  return { secrets, next: secrets.at(-1)?.end ?? opened };
}

function readBare(text: string, at: number, dialect: Dialect): Value {
  const start = at + (matchAt(SCHEME, text, at)?.length ?? 0);
  // The default in `${TOKEN:-value}` has its own name before it.
  if (matchAt(/\$\{\w{1,100}:/y, text, start)) return { secrets: [], next: start + 2 };
  const word = matchAt(BARE[dialect], text, start) ?? "";
  const next = start + word.length;
  let end = word.length;
  const closers = word.includes("${") ? "," : ",}]";
  while (end > 0 && closers.includes(word.charAt(end - 1))) end -= 1;
  const opensSubstitution = word.endsWith("$") && text[next] === "(";
  const value = word.slice(0, opensSubstitution ? -1 : end);
  const isCall = text[next] === "(" && !opensSubstitution;
  const isName = dialect === "code" && /^[A-Za-z_][\w.]*$/.test(value) && !/["'&]/.test(text[next] ?? "");
  if (isCall || isName || /^[=[{#]|^[\w.]+\[$/.test(value) || OBJECT_FIELD.test(value))
    return { secrets: [], next };
  return { secrets: secretsIn(value, start, dialect === "shell"), next };
}

/** Reads the quoted or bare value that starts at `at`, and gives the parts of it that may be masked. */
export function readValue(text: string, at: number, dialect: Dialect): Value {
  const prefix = matchAt(/[$brfu](?=["'])/y, text, at)?.length ?? 0;
  const quote = matchAt(/\\?"|'/y, text, at + prefix);
  return quote ? readQuoted(text, at + prefix, quote, dialect) : readBare(text, at, dialect);
}

export function startsWithCommand(text: string): boolean {
  return COMMAND_WORDS.has(/^\s*(?:\/\w+\/(?:\w+\/)?)?(\w+)\s+\S/.exec(text)?.[1] ?? "");
}
