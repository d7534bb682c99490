import fc from "fast-check";
import { expect, it } from "vitest";
import { compileGlob, escapeGlob } from "./glob";

it.each([
  ["git push --force*", "GIT PUSH --force-with-lease", true],
  ["git push --force*", "git push -f", false],
  ["*curl*|*sh*", "curl a\n| sha256sum", true],
  ["a?c", "a😀c", true],
  ["a?c", "ac", false],
  ["[a-c]x[!0-9]", "Bxy", true],
  ["[a-c]x[!0-9]", "bx1", false],
  ["[]]", "]", true],
  ["a[", "a[", true],
  ["[z-a]", "m", false],
  ["a.b(+", "a.b(+", true],
  ["ab*ba", "aba", false],
  ["*", "", true],
])("%s on %j is %s", (glob, text, matches) => expect(compileGlob(glob)(text)).toBe(matches));

it("agrees with a backtracking matcher", () => {
  const of = (...units: string[]) => fc.string({ unit: fc.constantFrom(...units), maxLength: 8 });
  const property = fc.property(of("a", "b", "*", "?"), of("a", "b"), (glob, text) => {
    const reference = new RegExp(`^${glob.replaceAll("?", ".").replaceAll("*", ".*")}$`);
    expect(compileGlob(glob)(text)).toBe(reference.test(text));
  });
  fc.assert(property, { seed: 3, numRuns: 2000 });
});

it("finishes on what makes a backtracking matcher hang", () => {
  expect(compileGlob(`${"*a".repeat(40)}*b`)("a".repeat(1_000_000))).toBe(false);
});

it("escapes a name so that it matches only itself", () => {
  const matches = compileGlob(escapeGlob("a*[b]?"));
  expect([matches("a*[b]?"), matches("axbc")]).toEqual([true, false]);
});
