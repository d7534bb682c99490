import { expect, it } from "vitest";
import { readShownName } from "./names";

const LONE = { connector: { name: "my-crm" }, own: "set.price", listed: "set.price", isSpeltApart: true };
const ONE_OF_SEVERAL = { ...LONE, listed: "my-crm__set.price" };
const WITH_A_LOOKALIKE = { ...LONE, isSpeltApart: false };

it.each([
  ["mcp__my_crm__set_price", LONE, "this"],
  ["mcp__my-crm__set.price", LONE, "this"],
  ["mcp__countersign__set_price", LONE, "this"],
  ["mcp__staging__set_price", LONE, "other_server"],
  ["mcp__my_crm__staging__set_price", LONE, "other_server"],
  ["mcp__my_crm__reset_price", LONE, undefined],
  ["mcp__set_price", LONE, undefined],
  ["set.price", LONE, undefined],
  ["mcp__countersign__my_crm__set_price", ONE_OF_SEVERAL, "this"],
  ["mcp__staging__my_crm__set_price", ONE_OF_SEVERAL, "other_server"],
  ["mcp__countersign__erp__set_price", ONE_OF_SEVERAL, undefined],
  ["mcp__my_crm__set_price", WITH_A_LOOKALIKE, undefined],
  ["mcp__my-crm__set.price", WITH_A_LOOKALIKE, "this"],
])("reads the shown name %s (%#)", (shown, tool, meaning) => {
  expect(readShownName(shown, tool)).toBe(meaning);
});
