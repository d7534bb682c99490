import { expect, it } from "vitest";
import { readableResult } from "./result";

it.each([
  ['{"output": "one\\ntwo\\n", "exit_code": 0, "error": null}', "output: one\n  two\nexit_code: 0"],
  [{ ok: true, rows: [1] }, "ok: true\nrows: [1]"],
  ['{"output": "cut sho', '{"output": "cut sho'],
  [null, "null"],
])("reads %j", (result, text) => {
  expect(readableResult(result)).toBe(text);
});
