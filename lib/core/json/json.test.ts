import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { canonicalJson, looseJson } from "./canonical";
import { parseJson } from "./parse";

const nested = (levels: number) => "[".repeat(levels) + "]".repeat(levels);

describe("parseJson", () => {
  it("reads a BOM, CRLF, and brackets inside strings", () => {
    expect(parseJson(`\uFEFF{\r\n "a": "\\"${"[".repeat(99)}"\r\n}`)).toEqual({ a: `"${"[".repeat(99)}` });
  });

  it("takes 64 levels and refuses 65", () => {
    expect(parseJson(nested(64))).toBeInstanceOf(Array);
    expect(() => parseJson(nested(65))).toThrow("64 levels");
  });

  it("keeps every digit of a number that a double would round", () => {
    expect(parseJson("[9007199254740993, -9007199254740993, 1e999, 12, 0.5]")).toEqual([
      "9007199254740993",
      "-9007199254740993",
      "1e999",
      12,
      0.5,
    ]);
  });

  it.each([
    ['{"a":"x\\u0000"}', "NUL"],
    ['{"\\u0000":1}', "NUL"],
    ['["\\ud800"]', "lone surrogate"],
    ['{"a":{"b":1},"c":{"b":1},"\\u0061" :2}', 'key "a" twice'],
    ["{12345678901234567890123:1}", "not valid JSON"],
    ['{"password": hunter2}', /^This is not valid JSON[^h]*$/],
  ])("refuses %s", (text, cause) => {
    expect(() => parseJson(text)).toThrow(cause);
  });
});

describe("canonicalJson", () => {
  it("ignores the order of keys and nothing else", () => {
    expect(canonicalJson({ b: 1, a: { d: [2, 1], c: null } })).toBe('{"a":{"c":null,"d":[2,1]},"b":1}');
    expect(canonicalJson(parseJson('{"__proto__":{"x":1}}'))).toBe('{"__proto__":{"x":1}}');
  });

  it("loses nothing", () => {
    const property = fc.property(fc.json(), (text) => {
      const value = JSON.parse(JSON.stringify(JSON.parse(text)));
      expect(JSON.parse(canonicalJson(value))).toEqual(value);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

describe("looseJson", () => {
  it("evens out type coercion", () => {
    const sent = { timeout: "30", background: "True", tags: "a", list: '["x","y"]', workdir: null };
    expect(looseJson(sent)).toBe(looseJson({ timeout: 30, background: true, tags: ["a"], list: ["x", "y"] }));
  });

  it.each([
    [{ command: "ls" }, { command: "ls -a" }],
    [{ id: "9007199254740993" }, { id: "9007199254740992" }],
    [{ force: false }, {}],
  ])("tells %j from %j", (one, other) => {
    expect(looseJson(one)).not.toBe(looseJson(other));
  });
});
