import { wordSet } from "../words";

/**
 * How a text is read: what ends a bare value, and whether `$NAME` and bare names refer to something. A `script` may
 * be run, and nothing parses it, so every shell sign ends a value. In `text` only a plain command does. A `result`
 * is never run.
 */
export type Dialect = "shell" | "code" | "settings" | "script" | "text" | "result";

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
const HOST_OR_EMAIL =
  /^(?:(?:[\w.+-]+@)?(?:(?:[a-z\d-]+\.){2,}[a-z]{2,12}|[a-z\d-]+\.(?:[a-z]{2}|com|net|org|dev|app|cloud|local|internal|lan|test))|localhost|\d{1,3}(?:\.\d{1,3}){3})(?::\d{1,5})?$/;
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
export function mustStayReadable(value: string): boolean {
  return isPathOrAddress(value) || /\$\(|`/.test(value) || (/\s/.test(value) && readsAsCommand(value));
}

/** A command written with no spaces, as in `x;reboot` or `rm${IFS}x`. */
export function hidesCommand(value: string): boolean {
  if (!/[;|&$]/.test(value)) return false;
  const afterOperators = value.split(/[;|&]/).slice(1);
  return (
    /\$\{?IFS/.test(value) ||
    afterOperators.some((part) => COMMAND_WORDS.has(part.trim()) || PATH_OR_ADDRESS.test(part))
  );
}

/** As thick with different signs as a generated salt, whose spaces and backticks are chance. */
export function isNoise(value: string): boolean {
  if (value.length < 16 || value.length > 200) return false;
  const signs = new Set(value.match(/[^\w\s]/g));
  const hasCommand = (value.match(/[a-z]+(?=\s)|[a-z]{5,}/g) ?? []).some(
    (word) => word.length > 5 || COMMAND_WORDS.has(word),
  );
  return signs.size >= Math.min(10, value.length / 3) && !hasCommand;
}

export function isCommandWord(word: string): boolean {
  return COMMAND_WORDS.has(word);
}

/** A host, with or without a port, or an email address. */
export function isHostOrEmail(value: string): boolean {
  return value.length < 256 && HOST_OR_EMAIL.test(value);
}

export function startsWithCommand(text: string): boolean {
  return COMMAND_WORDS.has(/^\s*(?:\/\w+\/(?:\w+\/)?)?(\w+)\s+\S/.exec(text)?.[1] ?? "");
}
