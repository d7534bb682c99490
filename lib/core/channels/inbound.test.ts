import { expect, it } from "vitest";
import { linkCodeIn, typedDecision } from "./inbound";

it.each([
  "CS-1234-5678-9012",
  "\uFEFFmy code is cs 1234 5678\r\n9012, thanks",
  "cs123456789012",
  "Cs–1234–5678–9012",
])("finds the code in %j", (text) => expect(linkCodeIn(text)).toBe("123456789012"));

it("takes a word only when it stands alone", () => {
  expect([" Yes! ", "OK.", "cancel"].map(typedDecision)).toEqual(["approve", "approve", "reject"]);
  expect(["ok?", "yes but wait", "not ok", "constructor"].filter(typedDecision)).toEqual([]);
});
