import { jsonIfAny } from "@/lib/core/json/values";
import { Refusal } from "@/lib/core/refusal";
import type { Migration } from "../db/migrate";
import { endSchema, headerSchema, tableSchema, Tally, VERSION } from "./format";
import type { End, Header, TableLine } from "./format";
import { altered, cutOff, readLines } from "./lines";

export type Part = { header: Header } | TableLine | { values: string[] } | { end: End };

/** A file that was read to its end and found whole. */
export interface Backup extends End {
  path: string;
  header: Header;
}

function parseHeader(path: string, value: unknown): Header {
  const version = (value as { version?: unknown } | undefined)?.version;
  if (typeof version === "number" && version > VERSION)
    throw new Refusal(
      "invalid",
      `${path} has format ${version}, from a newer Countersign. Upgrade to restore it.`,
    );
  const { data } = headerSchema.safeParse(value);
  if (!data) throw altered(path, "its header does not read");
  return data;
}

/** The parts of a backup in order. None can be believed before `end` has come. */
export async function* readParts(path: string): AsyncGenerator<Part> {
  const tally = new Tally();
  let begun = false;
  let end: End | undefined;
  for await (const { lines, unended } of readLines(path)) {
    for (let at = 0; at < lines.length;) {
      if (end) throw altered(path, "something follows its end");
      const from = at;
      while (lines[at]?.startsWith("[")) at++;
      if (at > from) {
        const values = lines.slice(from, at);
        tally.add(values);
        yield { values };
        continue;
      }
      const line = lines[at++]!;
      const value = jsonIfAny(line);
      if (unended && value === undefined) throw cutOff(path);
      end = begun ? endSchema.safeParse(value).data : undefined;
      if (end) continue;
      const part = begun ? tableSchema.safeParse(value).data : { header: parseHeader(path, value) };
      if (!part) throw altered(path, "a line is neither a table nor a row");
      tally.add([line]);
      begun = true;
      yield part;
    }
  }
  if (!end) throw cutOff(path);
  const found = tally.end();
  if (found.sha256 !== end.sha256 || found.rows !== end.rows)
    throw altered(path, "its checksum does not match");
  yield { end };
}

export async function checkBackup(path: string, stop?: AbortSignal): Promise<Backup> {
  const found: Partial<Backup> = { path };
  for await (const part of readParts(path)) {
    stop?.throwIfAborted();
    if ("header" in part) found.header = part.header;
    if ("end" in part) Object.assign(found, part.end);
  }
  return found as Backup;
}

/** Which of this release's migrations the backup was made at. */
export function migrationsOf({ path, header }: Backup, known: Migration[]): Migration[] {
  return header.migrations.map(({ name, checksum }) => {
    const migration = known.find((other) => other.name === name);
    if (!migration)
      throw new Refusal(
        "conflict",
        `${path} is from a newer Countersign, which has the migration ${name}. Upgrade to restore it.`,
      );
    if (migration.checksum !== checksum)
      throw new Refusal(
        "conflict",
        `${path} was made with another ${name} than this Countersign has. Restore it with the version that made it.`,
      );
    return migration;
  });
}
