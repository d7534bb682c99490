import { expect, it } from "vitest";
import { show } from "./display";

it("writes a line for each argument, which no value or name can pose as", () => {
  const { display } = show({
    to: ["a@example.com", "b@example.com"],
    body: "Hello\nto: c@example.com",
    "x\nto": "",
    fields: { price: 1200, tags: [], steps: [{ do: "a", n: null }] },
  });
  expect(display.split("\n")).toEqual([
    "to:",
    "  - a@example.com",
    "  - b@example.com",
    "body:",
    "  │ Hello",
    "  │ to: c@example.com",
    '"x\\nto": ""',
    "fields:",
    "  price: 1200",
    "  tags: []",
    "  steps:",
    "    - do: a",
    "      n: null",
  ]);
});

it("masks by name at any depth, and keeps the arguments' shape", () => {
  const args = JSON.parse(
    '{"auth":{"user":"ann","password":"hunter2"},"pin":4821,"env":[{"name":"API_KEY","value":"abc"}],"token":"${TOKEN}","__proto__":1}',
  );
  const { maskedArgs, hidesText } = show(args);
  expect(JSON.stringify(maskedArgs)).toBe(
    '{"auth":{"user":"ann","password":"••••••"},"pin":"••••••","env":[{"name":"API_KEY","value":"••••••"}],"token":"${TOKEN}","__proto__":1}',
  );
  expect(hidesText).toBe(true);
});

it("masks an argument that is named a secret, whatever its value looks like", () => {
  const key = `-----BEGIN PRIVATE KEY-----\n${"QUJD".repeat(16)}\n-----END PRIVATE KEY-----`;
  const { display } = show({ password: "fish & chips (2)", secret: "a`b", private_key: key });
  expect(display).not.toMatch(/fish|a`b|QUJD/);
});

it("shows a command or a path in an argument that is named a secret", () => {
  expect(show({ token: "rm -rf /srv", credentials: "/etc/app.json" }).hidesText).toBe(false);
});

it("shows a currency and a letter's signature", () => {
  expect(show({ token: "USDC", signature: "Best, Ann" }).hidesText).toBe(false);
});

it("keeps both of two names that read alike once visible", () => {
  expect(Object.values(show({ "a\0": 1, "a⟨U+0000⟩": 2 }).maskedArgs)).toEqual([1, 2]);
});

it("finds a range of a raw argument in the display", () => {
  const text = "token=abcdefghijk 😀\u200b\nfirst\nsecond";
  const { display, spanOf } = show({ note: "😀", text });
  const at = (span) => [...display].slice(...span).join("");
  expect(at(spanOf("text", [text.indexOf("second"), text.length]))).toBe("second");
  expect(at(spanOf("text", [0, 5]))).toBe("token");
  expect(at(spanOf("note"))).toBe("😀");
});

it("does not grow with the depth of nesting", () => {
  let value: unknown = "\n".repeat(1000);
  for (let level = 0; level < 60; level += 1) value = { a: value };
  expect(show({ value }).display.length).toBeLessThan(3000);
});
