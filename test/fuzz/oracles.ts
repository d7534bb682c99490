import assert from "node:assert/strict";
import { Unproven } from "@/lib/core/merkle/verdict";
import type { Failure } from "@/lib/core/policy/types";
import { isRefusal } from "@/lib/core/refusal";
import { Obstacle } from "@/lib/core/staged/obstacle";

export interface Target {
  name: string;
  /** Valid inputs, none of which may be refused. */
  samples: readonly string[];
  /** How many times its check reads the input, where that is several. Its time is counted for one. */
  readings?: number;
  /** Runs the parser and asserts its invariant. It may give false or let a refusal through, and no other error. */
  check(input: string): unknown;
}

/** Put together here, so that no scanner takes this file for a leak. */
export const SECRET = ["ghp", "Zq7Lm2Xv9Rt4Kc8Wb3Nd6Hs1Jf5Gy0PaUe2T"].join("_");

/** With no known format, so only a label or a file gives it away. */
export const PASSWORD = "Vb7Qx2Lm9Tk4Zr";

const WHOLE_SECRET = new RegExp(`(?<!\\\\)[ "']${SECRET}[ "'\\n]`, "g");
const RAW_CONTROL = /(?![\t\n])[\p{Cc}\p{Cs}\u200b\u2028\u2029\u202a-\u202e\u2066-\u2069\ufeff]/u;
/** An engine's own words, passed on as if they were an explanation. */
const CRASH =
  /Cannot read prop|is not a function|is not iterable|Cannot convert|call stack|Invalid (string|array) l/;

export function isDeclined(error: unknown): error is Error {
  return isRefusal(error) || error instanceof Obstacle || error instanceof Unproven;
}

/** For steps that may not refuse, such as reading back what we wrote. A refusal there would pass for the input's. */
export function mustWork<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (isDeclined(error)) assert.fail(`Refused where nothing may be: ${error.message}`);
    throw error;
  }
}

export function textsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

export function assertInert(shown: unknown): void {
  for (const text of textsIn(shown)) {
    const [raw] = RAW_CONTROL.exec(text) ?? [];
    assert(raw === undefined, `U+${raw?.codePointAt(0)?.toString(16)} is shown raw in ${text.slice(0, 200)}`);
  }
}

/** What is shown is inert and lacks the planted secret, unless a change joined that to another word. */
export function assertSafe(shown: unknown, input: string): void {
  assertInert(shown);
  if (input.replace(WHOLE_SECRET, "").includes(SECRET)) return;
  for (const text of textsIn(shown)) assert(!text.includes(SECRET), `The secret is in ${text.slice(0, 200)}`);
}

export function assertClear(message: string): void {
  assert(message.trim() !== "" && !CRASH.test(message), `This explains nothing: ${message.slice(0, 200)}`);
}

export function assertLocated({ errors }: Failure): void {
  assert(errors.length > 0 && errors.every(({ line }) => line >= 1), "A failure names no line");
  for (const { message } of errors) assertClear(message);
  assertInert(errors);
}

/** A lone surrogate becomes a byte that is not UTF-8. */
export function bytesOf(text: string): Buffer {
  const pieces = text.split(/\p{Cs}/u).flatMap((piece) => [Buffer.of(0xff), Buffer.from(piece)]);
  return Buffer.concat(pieces.slice(1));
}

export function jsonSamples(...values: unknown[]): string[] {
  return values.map((value) => JSON.stringify(value));
}
