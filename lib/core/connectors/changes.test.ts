import { expect, it } from "vitest";
import { parsePolicy } from "../policy";
import { assess } from "../risk/assess";
import { effectIn, expectedEffect } from "./effect";
import { clearedBeyondUndo, labelUndo } from "./undo-plan";

const RECORD = {
  id: "L-1",
  price: 5,
  owner: "Dana",
  code: "00123",
  tags: ["a", "b"],
  agent: null,
  address: { city: "Leeds", zip: "LS1" },
};
const PRICE = { price: "before.price" };
const CITY = { city: "before.address.city" };

function judged(args: object, undoArgs: object = PRICE, tool = "update_listing") {
  const inspect = { connector: "crm", call: "GET /listings/{args.id}" };
  const undo = { connector: "crm", call: "PATCH /listings/{args.id}", args: undoArgs };
  const title = "{before.price}";
  const { policy } = parsePolicy(JSON.stringify({ tools: [{ match: "*", title, inspect, undo }] }));
  const [entry, call] = [policy.tools[0], { tool, args: { id: "L-1", ...args } }];
  return {
    label: labelUndo(entry, entry.undo, call, RECORD),
    fields: assess(call, policy, { inspected: { record: RECORD } }).fields,
    effect: (now: object | null) =>
      effectIn(now && { ...RECORD, ...now }, expectedEffect(entry, call, RECORD)),
  };
}

it.each([
  [{ owner: null }, PRICE, "owner", "Dana", "not set"],
  [{ owner: "" }, PRICE, "owner", "Dana", '""'],
  [{ tags: [] }, PRICE, "tags", '["a","b"]', "[]"],
  [{ code: "123" }, PRICE, "code", "00123", "123"],
  [{ agent: "Kim" }, PRICE, "agent", null, "Kim"],
  [{ agent: "null" }, PRICE, "agent", null, "null"],
  [{ floor: 2 }, PRICE, "floor", null, "2"],
  [{ address: {} }, PRICE, "address", '{"city":"Leeds","zip":"LS1"}', "{}"],
  [{ address: { zip: null } }, CITY, "address.zip", "LS1", "not set"],
  [{ address: '{"zip": "LS2"}' }, CITY, "address.zip", "LS1", "LS2"],
  [{ data: { fields: { owner: null } } }, PRICE, "owner", "Dana", "not set"],
])("%j, undone with %j, leaves %s, and the card shows it", (args, undo, name, before, after) => {
  const { label, fields } = judged(args, undo);
  expect(label).toEqual({ extent: "partial", why: `The policy's undo does not put back ${name}.` });
  expect(fields[0]).toEqual({ name, before, after });
});

it.each([
  [{ owner: null }, { owner: "before.owner" }, "update_listing"],
  [{ price: "4", agent: null, absent: null, reason: "Asked" }, PRICE, "update_listing"],
  [{ floor: 2 }, { floor: "before.?floor.orValue(null)" }, "update_listing"],
  [{ price: 4, notify: true }, { ...PRICE, notify: "false" }, "update_listing"],
  [{ address: { city: null, zip: "LS1" } }, CITY, "update_listing"],
  [{ tag: "a" }, { tags: "before.tags" }, "remove_tag"],
])("%j, undone with %j, is undone whole", (args, undo, tool) => {
  expect(judged(args, undo, tool).label).toEqual({ extent: "full" });
});

it("counts each field of an object that is cleared, and of a record that is deleted with an option", () => {
  expect(judged({ address: null }, CITY).label.why).toMatch(/put back address\.zip\.$/);
  const deleted = judged({ force: true }, CITY, "delete_listing");
  expect(deleted.label.why).toMatch(/price, owner, code or 2 more\.$/);
  expect(deleted.effect(null)).toBe("shown");
});

it("finds afterwards what a system dropped when it replaced an object", () => {
  const after = (address: object) => clearedBeyondUndo([["address", "city"]], RECORD, { ...RECORD, address });
  expect(after({ city: "York" })).toMatch(/^It cleared address.zip,/);
  expect(after({ zip: "LS1" })).toBeUndefined();
});

it("reads an unanswered call as done only when the record shows all that it sets and clears", () => {
  const cleared = judged({ owner: null }).effect;
  expect([cleared({}), cleared({ owner: null }), cleared({ owner: undefined })]).toEqual([
    "absent",
    "shown",
    "shown",
  ]);
  expect(judged({ price: 4, owner: null }).effect({ price: 4 })).toBe("unclear");
  expect(judged({ code: "0123" }).effect({ code: "123" })).toBe("unclear");
  expect(judged({ floor: 2 }).effect({ floor: 2 })).toBe("shown");
  expect(judged({ price: 4, notify: true }).effect({ price: "4.00" })).toBe("shown");
});
