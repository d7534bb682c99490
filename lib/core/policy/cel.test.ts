import { expect, it } from "vitest";
import { compileExpression, compileScore, compileTemplate } from "./cel";

const args = {
  price: 430000,
  rate: 2.5,
  note: "hello",
  to: ["a@example.com"],
  items: [{ cost: 1, tags: ["x"] }],
};

it.each([
  "args.price == 430000 && args.price == 430000.0",
  "args.price < 450000 && args.rate > 2",
  "args.price in [430000]",
  "args.rate * 2 == 5 && 1 + args.rate == 3.5",
  "args.price / 1000 == 430 && args.price % 7 == 4",
  "args.note.matches('^h.l+o$')",
  "args.to.all(address, address.endsWith('@example.com'))",
  "args.items.all(item, item.cost < args.price && item.tags.exists(tag, tag == 'x'))",
  "['bye', 'hell'].exists(word, args.note.contains(word))",
  "!has(args.missing) && args.?missing.orValue(1) == 1",
])("%s holds", (source) => expect(compileExpression(source, "call")({ args })).toBe(true));

it("matches with RE2, so a nested repeat finishes", () => {
  const expression = compileExpression("args.note.matches('^(a+)+$')", "call");
  expect(expression({ args: { note: `${"a".repeat(50_000)}!` } })).toBe(false);
});

it.each([
  ["args.note.matches(args.pattern)", /pattern written in the policy/],
  ["args.note.matches('(a)\\\\1')", /escape/],
  ["args.note.matches( // matches\n'a')", /comment/],
  ["args.a.all(x, args.b.all(y, x != y))", /inside the loop over x/],
  ["args.a.all(x, x in args.b)", /inside the loop over x/],
  ["args.a.all(x, x.b.all(y, size(x.c) > 1))", /inside the loop over y/],
  ["args.a.all(x, [1].all(y, size(args.b) > y))", /inside the loop over x/],
  ["[1].all(w, args.a.all(w, args.b.contains(w)))", /text written in the policy/],
  ["args.a.contains(args.b)", /text written in the policy/],
  ["args.a.join(args.b)", /text written in the policy/],
  ["duration(args.a)", /text written in the policy/],
  ["cel.bind(x, args.a + args.a, x + x)", /not available/],
  ["args.a.map(x, x + x).map(x, x + x)", /only once/],
  ["result.id", /result/],
  ["arg.price", /arg/],
])("refuses %s", (source, cause) => expect(() => compileExpression(source, "call")).toThrow(cause));

it("rounds a score up, and refuses one out of range", () => {
  expect(compileScore("args.rate * 1.7")({ args })).toBe(5);
  expect(() => compileScore("args.price")({ args })).toThrow(/0 to 10/);
  expect(() => compileScore("args.note")({ args })).toThrow(/0 to 10/);
  expect(() => compileScore("args.price > 1")).toThrow(/bool/);
});

it("names the part of the policy that failed, and no value", () => {
  expect(() => compileScore("args.cost > 1 ? 6 : 3")({ args })).toThrow("the field cost is missing");
  expect(() => compileScore("args.note > 1 ? 6 : 3")({ args })).toThrow(
    "a value in args.note > 1 has the wrong type",
  );
  expect(() => compileScore("bool(args.note) ? 6 : 3")({ args })).toThrow(
    /^bool\(args.note\) failed \([a-z ]+\)$/,
  );
});

it("says plainly that before was not read, unless it is not needed", () => {
  const score = compileScore("args.price > 1000000 ? 2 : (args.price < before.price ? 6 : 3)");
  expect(() => score({ args })).toThrow(/\(before\), which was not read/);
  expect(score({ args: { price: 2e6 } })).toBe(2);
  expect(score({ args, before: { price: 450000 } })).toBe(6);
});

it("fills a template, with numbers grouped", () => {
  expect(compileTemplate("{args.note + '}'} at {args.price} to {args.to}", "call")({ args })).toBe(
    "hello} at 430,000 to a@example.com",
  );
  expect(() => compileTemplate("Set {args.price", "call")).toThrow(/no partner/);
});
