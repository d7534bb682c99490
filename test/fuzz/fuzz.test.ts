import { expect, it } from "vitest";
import { parseJson } from "@/lib/core/json/parse";
import { fuzz, TARGETS, tryInput } from "./fuzz";
import { assertSafe, mustWork, SECRET } from "./oracles";

it.each(TARGETS)("$name reads its samples, and keeps to its oracle when they are changed", async (target) => {
  for (const sample of target.samples.slice(0, 20)) expect(await tryInput(target, sample)).toBe(true);
  expect((await fuzz(target, 1, 80)).fault).toBeUndefined();
});

it.each([
  ["a crash", (text: string): unknown => JSON.parse(text)],
  ["a refusal of its own output", (text: string) => mustWork(() => parseJson(text))],
  ["a raw control character", (text: string) => assertSafe(text.replaceAll(SECRET, ""), text)],
  ["a secret", (text: string) => assertSafe(text.replace(/[^ -~]/g, " "), text)],
])("finds %s in a parser that has one", async (name, check) => {
  expect((await fuzz({ name, samples: [`{"key": "${SECRET}"}`], check }, 1, 150)).fault).toBeDefined();
});

it("stops a parser that never returns, and keeps the input", async () => {
  const check = (text: string) => /^(a+)+$/.test(`${text}!`);
  const { fault } = await fuzz({ name: "endless", samples: ["a".repeat(200)], check }, 1, 50, { mostMs: 20 });
  expect(fault).toMatchObject({
    input: expect.stringContaining("aaa"),
    error: { code: "ERR_SCRIPT_EXECUTION_TIMEOUT" },
  });
});
