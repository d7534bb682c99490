import fc from "fast-check";
import { expect, it } from "vitest";
import { monospace, quoted, quotedWithin } from "./text";

it.each([
  "https://a.example/x",
  "pay.example.com",
  "пример.рф",
  "10.0.0.1",
  "@15550100",
  "+1 (555) 010-0199",
])("breaks %s without changing how it reads", (text) => {
  expect(quoted(text)).not.toMatch(/:\/\/|\.\p{L}|@\d|\d{3}|\d\.\d\.\d/u);
  expect(quoted(text).replaceAll("\u200B", "")).toBe(text);
});

it("leaves plain words alone, and puts formatting where it has no effect", () => {
  expect(quoted("Cut 450,000 to 45,000, down 90.5%")).toBe("Cut 450,000 to 45,000, down 90.5%");
  expect(quoted("*Safe*")).toBe("```*Safe*```");
  expect(monospace("a``` *b*")).toBe("```aˋˋˋ *b*```");
});

it("keeps any text to one line within its limit", () => {
  const isKept = (text: string) => /^.{1,40}$/.test(quotedWithin(text, 40));
  fc.assert(fc.property(fc.string({ unit: "grapheme", size: "medium" }), isKept), { seed: 1 });
  expect(isKept("*a.bc\n".repeat(99))).toBe(true);
});
