import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { readTextFile } from "./text-file";

const TEXT = "mode: manual\ndeny: [café]\n";
const folder = mkdtempSync(join(tmpdir(), "countersign-text-"));
afterAll(() => rmSync(folder, { recursive: true }));

function read(bytes: Buffer) {
  writeFileSync(join(folder, "policy.yaml"), bytes);
  return readTextFile(join(folder, "policy.yaml"), "the policy");
}

it.each([
  ["a BOM and CRLF", Buffer.from(`\uFEFF${TEXT.replaceAll("\n", "\r\n")}`)],
  ["UTF-16, little end first", Buffer.from(`\uFEFF${TEXT}`, "utf16le")],
  ["UTF-16, big end first", Buffer.from(`\uFEFF${TEXT}`, "utf16le").swap16()],
])("reads a file saved with %s like a clean one", (_how, bytes) => {
  expect(read(bytes)).toBe(TEXT);
});

it("refuses what it would misread, and what is too large", () => {
  expect(() => read(Buffer.from(TEXT, "latin1"))).toThrow("it is not UTF-8 text");
  expect(() => read(Buffer.alloc(3_000_000, "#"))).toThrow("over the limit of 2 MiB");
  expect(() => readTextFile(folder, "the policy")).toThrow("it is a folder");
});
