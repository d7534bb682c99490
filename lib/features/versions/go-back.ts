// What it takes to put files back as they were, for a restore and for an incident's rollback.
import { requestDigest } from "@/lib/actions/digests";
import { isTrackedPath } from "@/lib/core/files/tracked";
import { viewFile, withModeNote, type FileView } from "@/lib/core/files/view";
import { Refusal } from "@/lib/core/refusal";
import { isScript } from "@/lib/core/scan";
import { inertLine } from "@/lib/core/text/inert";
import { countOf, inWords } from "@/lib/core/text/words";
import { namedIn, withBytes } from "@/lib/services/contents";
import type { Tx } from "@/lib/services/db/client";
import type { ConsoleChange } from "../changes/change-files";
import { isPastRetention } from "./missing";

const SCRIPT_MODE = 0o755;

/** A file as it is to be. Null is absent, or a mode that was not recorded. */
export interface WantedFile {
  path: string;
  contentId: string | null;
  mode: number | null;
}

export interface RestorePlan {
  writes: ConsoleChange["files"];
  /** From the files as they are now. */
  files: FileView[];
  /** Files that differ and stay as they are, because the console does not have them. */
  left: string[];
  /** Of all the above, so that nothing is written that was not shown. */
  digest: string;
}

interface Request {
  profileId: string;
  wanted: WantedFile[];
  unkept: string[];
  /** Of the change that is gone back on. */
  at: Date;
  load(ids: string[]): Promise<Map<string, Uint8Array>>;
}

/** For a headline, which must not promise the whole. */
export function butFor({ left }: RestorePlan): string {
  return left.length > 0 ? `, but for ${countOf(left.length, "file")} that the console does not keep` : "";
}

/** Undefined if nothing differs. Refuses if something does and none of it can be put back. */
export async function planWayBack(
  tx: Tx,
  { profileId, wanted, unkept, at, load }: Request,
): Promise<RestorePlan | undefined> {
  const tracked = await tx.trackedFile.findMany({
    where: { profileId, path: { in: wanted.map(({ path }) => path) } },
  });
  const present = new Map(tracked.map((file) => [file.path, file]));
  const changes = wanted.flatMap(({ path, contentId: after, mode }) => {
    const { contentId: before = null, mode: beforeMode = null } = present.get(path) ?? {};
    // A quarantine takes write bits away for a while, so they alone are no difference.
    const isSameMode = mode === null || beforeMode === null || ((mode ^ beforeMode) & 0o555) === 0;
    return before === after && isSameMode ? [] : { path, before, after, beforeMode, mode };
  });
  const contents = await load(namedIn(changes));
  const [writes, files, left]: [RestorePlan["writes"], FileView[], string[]] = [[], [], [...unkept]];
  for (const change of changes) {
    const { path, before, beforeMode } = change;
    const [bytes] = withBytes([change], contents) ?? [];
    // An approved write can leave a version of a dot file, but only another such write can change one.
    if (!bytes || !isTrackedPath(path)) {
      left.push(path);
      continue;
    }
    const { after } = bytes;
    const mode = after && (change.mode ?? (before === null && isScript(path, after) ? SCRIPT_MODE : null));
    writes.push({ path, before, after, mode: mode ?? undefined });
    files.push(withModeNote(viewFile(bytes), beforeMode, mode));
  }
  const named = [...new Set(left)].sort().map((path) => inertLine(path));
  if (writes.length > 0) return { writes, files, left: named, digest: requestDigest([changes, named]) };
  if (left.length === 0) return undefined;
  const why = (await isPastRetention(tx, at))
    ? "This is older than the retention period"
    : "It keeps no dot file, link or file over 1 MiB";
  throw new Refusal(
    "conflict",
    `The console does not have ${inWords(named)}. ${why}, so see to that by hand.`,
  );
}

/** Each file as the first of these changes to it found it. They are oldest first. */
export function asFound(
  changes: { path: string; before: string | null; beforeMode?: number | null }[],
): WantedFile[] {
  const firsts = new Map(changes.toReversed().map((change) => [change.path, change]));
  return [...firsts.values()]
    .map(({ path, before, beforeMode }) => ({ path, contentId: before, mode: beforeMode ?? null }))
    .sort((a, b) => (a.path < b.path ? -1 : 1));
}
