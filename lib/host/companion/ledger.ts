import { join, relative } from "node:path";
import type { LedgerEntry } from "@/lib/core/api/host";
import { parseLedgerLine } from "@/lib/core/hermes/ledger";
import { sha256 } from "@/lib/core/sha256";
import { orUndefined } from "../files";
import { isWithin } from "../paths";
import { skillRoots } from "../staged/read-skills";
import type { Bounds } from "./bounds";
import { isTrackedName } from "@/lib/core/files/tracked";

export const LEDGER = "skills/.curator_ledger.jsonl";
const LARGEST_LEDGER = 64 * 2 ** 20;

/** How much of the ledger has been read, and the hash of that much, since Hermes may trim or replace the file. */
export interface LedgerMark {
  length: number;
  hash: string;
  /** How many of the lines so far do not read. */
  unread: number;
}

/** Hermes records paths as it saw them, which in a container or before a move is not where the profile is now. */
function namer(bounds: Bounds, profile: string): (path: string) => string | undefined {
  const [own = "", ...external] = skillRoots(profile);
  const allowed = external.filter((root) => orUndefined(() => bounds.locateContent(root)) === root);
  return (path) => {
    const root = [own, ...external].find((each) => isWithin(path, each));
    const rest = root ? path.slice(root.length + 1) : /\/skills\/(.+)$/s.exec(path)?.[1];
    if (!rest?.split("/").every((name) => name && isTrackedName(name))) return undefined;
    if (!root || root === own) return `skills/${rest}`;
    if (!allowed.includes(root)) return undefined;
    return isWithin(path, profile) ? relative(profile, path) : path;
  };
}

/** The entries after `mark` that changed a tracked file. A line that does not read is passed over and counted. */
export function readLedger(
  bounds: Bounds,
  profile: string,
  mark?: LedgerMark,
): { entries: LedgerEntry[]; mark?: LedgerMark } {
  const bytes = bounds.read(bounds.locateContent(join(profile, LEDGER)), LARGEST_LEDGER);
  if (!bytes) return { entries: [] };
  const start = mark && sha256(bytes.subarray(0, mark.length)) === mark.hash ? mark.length : 0;
  const nameOf = namer(bounds, profile);
  const lines = bytes.toString("utf8", start).split(/[\r\n]+/);
  const parsed = lines.map((line) => parseLedgerLine(line, nameOf));
  const entries = parsed.flatMap((entry) => entry ?? []).filter(({ files }) => files.length > 0);
  // A last line with no end may be half written, so it is read again next time.
  const length = bytes.lastIndexOf("\n") + 1;
  const broken = lines.slice(0, -1).filter((line, index) => line.trim() && !parsed[index]).length;
  const unread = broken + (start > 0 ? mark!.unread : 0);
  return { entries, mark: { length, hash: sha256(bytes.subarray(0, length)), unread } };
}

/** The content that Hermes backed up under a hash. The caller checks that it has that hash. */
export function readBlob(bounds: Bounds, profile: string, hash: string): Uint8Array | undefined {
  return bounds.read(bounds.locateContent(join(profile, ".curator_backups/blobs", hash)));
}
