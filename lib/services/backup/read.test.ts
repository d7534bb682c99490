import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { scratchFolder } from "@/test/launcher";
import { MIGRATIONS } from "@/test/postgres";
import { STORED_CONSOLES } from "@/test/stored/consoles";
import { readMigrations } from "../db/migrate";
import { LONGEST_LINE } from "./format";
import { checkBackup, migrationsOf } from "./read";

const { database } = STORED_CONSOLES[0]!;
const text = readFileSync(database, "utf8");
const packed = gzipSync(text);
const lines = text.split("\n");

function check(bytes: string | Buffer) {
  const path = join(scratchFolder(), "backup");
  writeFileSync(path, bytes);
  return checkBackup(path);
}

it.each([
  ["packed", packed],
  ["with a BOM and CRLF", `\uFEFF${text.replaceAll("\n", "\r\n")}`],
  ["with blank lines, and no last line end", `\n${text.replaceAll("\n", " \n\n").trimEnd()}`],
])("reads a backup %s like a clean one", async (_name, bytes) => {
  expect(await check(bytes)).toEqual({ ...(await checkBackup(database)), path: expect.any(String) });
});

it.each([
  ["is empty", ""],
  ["is not a Countersign backup", '{"index":0,"entry":"{}"}\n'],
  ["is not a Countersign backup", gzipSync("-- PostgreSQL database dump\n")],
  ["is cut off", packed.subarray(0, packed.length >> 1)],
  ["is cut off", packed.subarray(0, -2)],
  ["is cut off", text.slice(0, 60)],
  ["is cut off", text.slice(0, -20)],
  ["is cut off", lines.slice(0, -2).join("\n")],
  ["it does not unpack", Buffer.from(packed).fill(7, packed.length - 8, packed.length - 4)],
  ["its checksum does not match", text.replace('"security"', '"admin"')],
  ["its checksum does not match", lines.toSpliced(2, 1).join("\n")],
  ["its header does not read", text.replace('"takenAt"', '"taken"')],
  ["a line is neither a table nor a row", lines.toSpliced(2, 0, "oops").join("\n")],
  ["something follows its end", text + text],
  ["from a newer Countersign", text.replace('"version":1', '"version":2')],
])("refuses a file, saying %s (%#)", async (cause, bytes) => {
  await expect(check(bytes)).rejects.toThrow(cause);
});

it("refuses an endless line, a folder and a missing file", async () => {
  await expect(check(`${lines[0]}\n[${"1".repeat(LONGEST_LINE)}`)).rejects.toThrow(
    "over the limit of 64 MiB",
  );
  await expect(checkBackup(scratchFolder())).rejects.toThrow("it is a folder");
  await expect(checkBackup(join(scratchFolder(), "none"))).rejects.toThrow("there is no such file");
});

it("refuses a backup whose migrations this release lacks, or has in another form", async () => {
  const [backup, known] = [await checkBackup(database), readMigrations(MIGRATIONS)];
  expect(() => migrationsOf(backup, known.slice(0, 2))).toThrow(
    "newer Countersign, which has the migration 0003",
  );
  expect(() => migrationsOf(backup, known.with(0, { ...known[0]!, checksum: "other" }))).toThrow(
    "another 0001_gate",
  );
});
