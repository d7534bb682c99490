import fs from "node:fs";
import { join, resolve } from "node:path";
import { codeOf, shownCode } from "@/lib/core/errors";
import { sha256 } from "@/lib/core/sha256";
import { excerpt, Obstacle } from "@/lib/core/staged/obstacle";
import { type PendingFile, previewAll, previewAlone } from "@/lib/core/staged/preview";
import { type Preview, STAGED_LIMITS, type Subsystem, SUBSYSTEMS } from "@/lib/core/staged/types";
import { countOf, groupDigits } from "@/lib/core/text/words";
import { entryAt, readRegularFile } from "../files";
import { isWithin, realPathOf } from "../paths";
import { ProfileOnDisk } from "./read-profile";

export interface StagedItem {
  preview: Preview;
  /** The record's own bytes. Null if they are over `STAGED_LIMITS.fileBytes` or cannot be read. */
  record: Uint8Array | null;
  recordPath: string;
}

interface Found {
  subsystem: Subsystem;
  id: string;
  path: string;
  stats: fs.Stats;
}

const EXTENSION = ".json";
const MIB = 2 ** 20;
/** A full batch is several files, and a record must be read to be told that its file is too large. */
const MAX_RECORD_BYTES = 8 * MIB;
const MAX_TOTAL_BYTES = 256 * MIB;

/** Undefined if nothing was ever staged. Throws if the folder is a link out of the profile. */
function pendingFolder(home: string, subsystem: Subsystem): string | undefined {
  const folder = join(home, "pending", subsystem);
  if (!entryAt(folder)) return undefined;
  if (isWithin(fs.realpathSync(folder), home)) return folder;
  throw Object.assign(new Error("A link leaves the profile."), { code: "it is a link out of the profile" });
}

function findRecord(folder: string, subsystem: Subsystem, id: string): Found | undefined {
  const path = join(folder, id + EXTENSION);
  const stats = entryAt(path);
  return stats && { subsystem, id, path, stats };
}

function findRecords(home: string, problems: string[]): Found[] {
  return SUBSYSTEMS.flatMap((subsystem) => {
    try {
      const folder = pendingFolder(home, subsystem);
      if (!folder) return [];
      const names = fs.readdirSync(folder).filter((name) => name.endsWith(EXTENSION));
      const found = names.flatMap(
        (name) => findRecord(folder, subsystem, name.slice(0, -EXTENSION.length)) ?? [],
      );
      const misnamed = names.find((name) => name.includes("\uFFFD") && !entryAt(join(folder, name)));
      if (misnamed) problems.push(`pending/${subsystem}/${excerpt(misnamed)} has a name that is not UTF-8.`);
      return found;
    } catch (error) {
      problems.push(`pending/${subsystem} cannot be listed (${shownCode(error)}).`);
      return [];
    }
  });
}

function withinLimits(found: Found[], problems: string[]): Found[] {
  let bytes = 0;
  const kept = found
    .toSorted((a, b) => a.stats.mtimeMs - b.stats.mtimeMs || (a.path < b.path ? -1 : 1))
    .slice(0, STAGED_LIMITS.recordsPerProfile)
    .filter(({ stats }) => (bytes += stats.size > MAX_RECORD_BYTES ? 0 : stats.size) <= MAX_TOTAL_BYTES);
  if (kept.length < found.length) {
    const limit = `${groupDigits(STAGED_LIMITS.recordsPerProfile)} records or ${MAX_TOTAL_BYTES / MIB} MiB`;
    problems.push(
      `The limit is ${limit}, which leaves out the newest ${countOf(found.length - kept.length, "record")}.`,
    );
  }
  return kept;
}

/** Undefined if the record was removed meanwhile. */
function contentOf({ path, stats }: Found): Uint8Array | Obstacle | undefined {
  const unreadable = (cause: string): Obstacle => new Obstacle("unreadable", `The record ${cause}.`);
  if (!stats.isFile())
    return unreadable(stats.isSymbolicLink() ? "is a symbolic link" : "is not a regular file");
  try {
    return (
      readRegularFile(path, MAX_RECORD_BYTES) ??
      unreadable(`is over the limit of ${MAX_RECORD_BYTES / MIB} MiB`)
    );
  } catch (error) {
    return codeOf(error) === "ENOENT" ? undefined : unreadable(`cannot be opened (${shownCode(error)})`);
  }
}

function load(found: Found): (PendingFile & Found) | undefined {
  const content = contentOf(found);
  if (!content) return undefined;
  const { size, mtimeMs } = found.stats;
  // Bytes that were not read have no hash, so their size and time stand for them.
  const recordHash = sha256(content instanceof Obstacle ? `unread ${size} ${mtimeMs}` : content);
  return { ...found, recordHash, modifiedAt: mtimeMs, content };
}

function itemOf(preview: Preview, { content, path }: PendingFile & Found): StagedItem {
  const isKept = !(content instanceof Obstacle) && content.length <= STAGED_LIMITS.fileBytes;
  return { preview, record: isKept ? content : null, recordPath: path };
}

/** What approving each of a profile's staged records would do, oldest first. It writes nothing. */
export function readPreviews(profileHome: string): { items: StagedItem[]; problems: string[] } {
  const home = realPathOf(profileHome);
  if (!home) return { items: [], problems: [`${excerpt(resolve(profileHome), 500)} cannot be read.`] };
  const problems: string[] = [];
  const records = withinLimits(findRecords(home, problems), problems).flatMap((found) => load(found) ?? []);
  const byName = new Map(records.map((record) => [`${record.subsystem}/${record.id}`, record]));
  const items = previewAll(records, new ProfileOnDisk(home)).map((preview) =>
    itemOf(preview, byName.get(`${preview.subsystem}/${preview.id}`)!),
  );
  return { items, problems };
}

/**
 * One record, with the status and files that `readPreviews` gives it, but perhaps without its conflicts.
 * The other records are read only when this one lacks something that they might supply.
 */
export function readPreview(profileHome: string, subsystem: Subsystem, id: string): StagedItem | undefined {
  const home = realPathOf(profileHome);
  if (!home || /[/\0]/.test(id)) return undefined;
  let record: ReturnType<typeof load>;
  try {
    const folder = pendingFolder(home, subsystem);
    const found = folder && findRecord(folder, subsystem, id);
    record = found ? load(found) : undefined;
  } catch {
    // The full read does not list it either, and says why.
    return undefined;
  }
  if (!record) return undefined;
  const preview = previewAlone(record, new ProfileOnDisk(home));
  if (preview) return itemOf(preview, record);
  return readPreviews(home).items.find(
    (item) => item.preview.subsystem === subsystem && item.preview.id === id,
  );
}
