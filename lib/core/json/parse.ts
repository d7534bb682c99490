import { LIMITS } from "../limits";
import { isRefusal, Refusal } from "../refusal";
import { oneLine } from "../text/escape";
import { groupDigits } from "../text/words";
import { isLargeNumber, rememberNumbers } from "./numbers";

const NUMBER = /-?\d[\d.eE+-]*/y;
const COLON = /\s*:/y;

export interface ParseOptions {
  /** Tool output is not always text, and refusing it would lose the outcome. */
  allowBrokenText?: boolean;
  /** Keys and list items. Reading stops at the first one too many. */
  mostValues?: number;
}

/** Reads JSON from outside. What it returns is shallow enough to walk, and safe to store. */
export function parseJson(
  text: string,
  { allowBrokenText = false, mostValues = Infinity }: ParseOptions = {},
): unknown {
  let value: unknown;
  try {
    const json = text.charCodeAt(0) === 0xfeff ? text.slice(1) : text;
    const prepared = prepare(json, mostValues);
    value = JSON.parse(prepared);
    if (prepared.length > json.length) rememberNumbers(value, json);
  } catch (error) {
    if (isRefusal(error)) throw error;
    // The engine's message quotes the input, which may hold a secret.
    const position = /at position \d+/.exec(String(error))?.[0];
    throw new Refusal("invalid", `This is not valid JSON${position ? ` (${position})` : ""}.`);
  }
  if (!allowBrokenText) refuseBrokenText(value);
  return value;
}

/** Checks the nesting and the keys, and quotes numbers that a double would round, so that they show digit for digit. */
function prepare(text: string, mostValues: number): string {
  let prepared = "";
  let copiedTo = 0;
  let values = 0;
  // The keys seen in each object that is open; a list has none.
  const open: (Set<string> | undefined)[] = [];
  for (let at = 0; at < text.length; at++) {
    const char = text[at]!;
    if ((char === "," || char === "{" || char === "[") && ++values > mostValues) {
      const limit = groupDigits(mostValues);
      throw new Refusal("too_large", `The JSON is over the limit of ${limit} keys and list items.`);
    }
    if (char === '"') {
      const start = at;
      for (at++; at < text.length && text[at] !== '"'; at++) if (text[at] === "\\") at++;
      if (isKeyEnd(text, at + 1)) noteKey(open.at(-1), text.slice(start, at + 1));
    } else if (char === "{" || char === "[") {
      if (open.push(char === "{" ? new Set() : undefined) > LIMITS.nesting) {
        throw new Refusal("invalid", `The JSON is nested deeper than the limit of ${LIMITS.nesting} levels.`);
      }
    } else if (char === "}" || char === "]") {
      open.pop();
    } else if (char === "-" || (char >= "0" && char <= "9")) {
      NUMBER.lastIndex = at;
      const number = NUMBER.exec(text)?.[0] ?? char;
      if (isLargeNumber(number) && !isKeyEnd(text, at + number.length)) {
        prepared += `${text.slice(copiedTo, at)}"${number}"`;
        copiedTo = at + number.length;
      }
      at += number.length - 1;
    }
  }
  return prepared + text.slice(copiedTo);
}

function isKeyEnd(text: string, at: number): boolean {
  COLON.lastIndex = at;
  return COLON.test(text);
}

/** Parsers differ on which of two equal keys counts, so what was judged might not be what runs. */
function noteKey(seen: Set<string> | undefined, quoted: string): void {
  const key = quoted.includes("\\") ? JSON.stringify(JSON.parse(quoted)) : quoted;
  if (seen?.has(key)) throw new Refusal("invalid", `The JSON gives the key ${oneLine(key, 60)} twice.`);
  seen?.add(key);
}

function refuseBrokenText(value: unknown): void {
  if (typeof value === "string") {
    if (value.includes("\0")) throw new Refusal("invalid", "A text in the JSON holds a NUL character.");
    if (!value.isWellFormed()) throw new Refusal("invalid", "A text in the JSON holds a lone surrogate.");
  } else if (Array.isArray(value)) {
    value.forEach(refuseBrokenText);
  } else if (typeof value === "object" && value !== null) {
    Object.entries(value).forEach(refuseBrokenText);
  }
}

/** JSON as its value, and anything else as the text it is. */
export function jsonOrText(text: string): unknown {
  try {
    return parseJson(text, { allowBrokenText: true });
  } catch {
    return text;
  }
}
