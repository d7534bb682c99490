import fc from "fast-check";
import { expect, it } from "vitest";
import { parseLargeJson } from "./large-json";

const inPieces = (text: string): unknown => parseLargeJson(Buffer.from(text), 0);

function outcome(parse: (text: string) => unknown, text: string): string {
  try {
    return JSON.stringify(parse(text));
  } catch (error) {
    return (error as Error).name;
  }
}

it("reads and refuses what JSON.parse does", () => {
  const signs = fc.constantFrom("", ...'"\\,:[]{} \n1é');
  fc.assert(
    fc.property(fc.jsonValue(), fc.nat(2), fc.nat(), fc.nat(1), signs, (value, indent, place, cut, sign) => {
      const text = JSON.stringify({ messages: [value, 'a\\",]\\'] }, null, indent);
      const at = place % text.length;
      for (const each of [text, text.slice(0, at), text.slice(0, at) + sign + text.slice(at + cut)])
        expect(outcome(inPieces, each)).toBe(outcome(JSON.parse, each));
    }),
    { seed: 1, numRuns: 500 },
  );
});

it.each([
  '{"a":1,"a":2}',
  '{"__proto__":{"a":1}}',
  "[1,]",
  "{,}",
  '{"a"}',
  "{1:2}",
  "[1][2]",
  "[\uFEFF1]",
  " ",
])("takes %j as JSON.parse does", (text) => expect(outcome(inPieces, text)).toBe(outcome(JSON.parse, text)));

it("passes over a BOM, and refuses bytes that are not UTF-8", () => {
  expect(inPieces('\uFEFF{"a":[ ]}\r\n')).toEqual({ a: [] });
  expect(() => parseLargeJson(Buffer.from('["é"]', "latin1"), 0)).toThrow(/utf-8/);
});
