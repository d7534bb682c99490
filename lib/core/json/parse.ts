import { LIMITS } from "../limits";
import { Refusal } from "../refusal";

const NUMBER = /-?\d[\d.eE+-]*/y;
const WHOLE_NUMBER = /^-?[1-9]\d*$/;

export interface ParseOptions {
  /** Tool output is not always text, and refusing it would lose the outcome. */
  allowBrokenText?: boolean;
}

/** Reads JSON from outside. What it returns is shallow enough to walk, and safe to store. */
export function parseJson(text: string, { allowBrokenText = false }: ParseOptions = {}): unknown {
  const prepared = prepare(text.charCodeAt(0) === 0xfeff ? text.slice(1) : text);
  let value: unknown;
  try {
    value = JSON.parse(prepared);
  } catch (error) {
    // The engine's message quotes the input, which may hold a secret.
    const position = /at position \d+/.exec(String(error))?.[0];
    throw new Refusal("invalid", `This is not valid JSON${position ? ` (${position})` : ""}.`);
  }
  if (!allowBrokenText) refuseBrokenText(value);
  return value;
}

/** Checks the nesting, and quotes numbers that a double would round, so that they show digit for digit. */
function prepare(text: string): string {
  let prepared = "";
  let copiedTo = 0;
  let depth = 0;
  for (let at = 0; at < text.length; at++) {
    const char = text[at]!;
    if (char === '"') {
      for (at++; at < text.length && text[at] !== '"'; at++) if (text[at] === "\\") at++;
    } else if (char === "{" || char === "[") {
      if (++depth > LIMITS.nesting) {
        throw new Refusal("invalid", `The JSON is nested deeper than the limit of ${LIMITS.nesting} levels.`);
      }
    } else if (char === "}" || char === "]") {
      depth--;
    } else if (char === "-" || (char >= "0" && char <= "9")) {
      NUMBER.lastIndex = at;
      const number = NUMBER.exec(text)?.[0] ?? char;
      if (wouldBeRounded(number)) {
        prepared += `${text.slice(copiedTo, at)}"${number}"`;
        copiedTo = at + number.length;
      }
      at += number.length - 1;
    }
  }
  return prepared + text.slice(copiedTo);
}

function wouldBeRounded(number: string): boolean {
  const value = Number(number);
  return WHOLE_NUMBER.test(number) ? !Number.isSafeInteger(value) : Math.abs(value) === Infinity;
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
