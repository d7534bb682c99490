import { expect, it } from "vitest";
import { fuzz, TARGETS, tryInput } from "./fuzz";
import { assertSafe, SECRET } from "./oracles";

it.each(TARGETS)("$name reads its samples, and keeps to its oracle when they are changed", async (target) => {
  for (const sample of target.samples.slice(0, 20)) expect(await tryInput(target, sample)).toBe(true);
  expect((await fuzz(target, 1, 100)).fault).toBeUndefined();
});

it.each([
  ["a crash", (text: string): unknown => JSON.parse(text)],
  ["a raw control character", (text: string) => assertSafe(text.replaceAll(SECRET, ""), text)],
  ["a secret", (text: string) => assertSafe(text.replace(/[^ -~]/g, " "), text)],
])("finds %s in a parser that has one", async (name, check) => {
  expect((await fuzz({ name, samples: [`{"key": "${SECRET}"}`], check }, 1, 150)).fault).toBeDefined();
});
