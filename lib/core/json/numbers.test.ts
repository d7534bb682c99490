import fc from "fast-check";
import { expect, it } from "vitest";
import { exactJson, markNumbers, unmarkNumbers } from "./numbers";
import { parseJson } from "./parse";

it("writes what it read digit for digit and type for type, wherever a large number stands", () => {
  const large = fc.bigInt({ min: 2n ** 53n, max: 2n ** 70n });
  const item = fc.oneof(
    large.map(String),
    large.map((number) => `"${number}"`),
    large.map((number) => JSON.stringify(`{"a":${number}} \\`)),
    fc.string().map((text) => JSON.stringify(text)),
    fc.constantFrom("-1e999", "0.5", "null"),
  );
  const property = fc.property(fc.array(item), item, (items, inner) => {
    const json = `{"list":[${items}],"inner":{"a":${inner}}}`;
    expect(exactJson({ args: parseJson(json) })).toBe(`{"args":${json}}`);
    expect(unmarkNumbers(JSON.stringify(JSON.parse(markNumbers(json))))).toBe(json);
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});
