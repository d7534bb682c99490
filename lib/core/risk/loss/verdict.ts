// From what would be lost to the rule that releases or holds it.
import { FILE_KINDS, type FileKind, type Loss } from "../../evidence/loss";
import type { RuleBase } from "../paths/rule";

const held = (id: string, score: number, reason: string): RuleBase => ({ id, score, reason });
const released = (reason: string): RuleBase => ({ id: "safe_delete", score: 2, reason });

const OLDER_WORK = "It would lose work from before this session.";

export const HELD = {
  unseen: held("loss_unseen", 6, "So what would be lost is not known."),
  tooMany: held("loss_unseen", 6, "That is too much to look through, or to keep a copy of."),
  database: held(
    "lose_database",
    7,
    "That is a database from before this session, and git does not have it as it is.",
  ),
  secret: held(
    "lose_secrets",
    7,
    "That holds secrets from before this session, and git does not have it as it is.",
  ),
  edits: held("discard_changes", 6, "That has changes from before this session, which were never committed."),
  folder: held("recursive_delete", 6, OLDER_WORK),
  wildcard: held("bulk_delete", 6, OLDER_WORK),
  noSnapshot: held("no_snapshot", 5, "No snapshot of it can be taken, so it could not be brought back."),
  byPolicy: held("recursive_delete", 5, "The policy holds every recursive delete."),
  link: held("link_unseen", 5, "So where it leads is not known."),
};

export const RELEASED = {
  nothing: released("Nothing would be lost."),
  output: released("It can be made again."),
  scratch: released("It is build output or scratch work."),
  temporary: released("It is in a temporary folder."),
  kept: { ...released("A snapshot keeps it for an undo."), needsSnapshot: true } satisfies RuleBase,
};

export const NOTHING_THERE: Loss = { kinds: {}, inGit: 0, is: "absent" };

export function sumOf(losses: Loss[]): Loss {
  const present = losses.filter(({ is }) => is !== "absent");
  const sum: Loss = { kinds: {}, inGit: 0, is: present[0]?.is ?? "absent" };
  for (const { kinds, inGit, is, vast, isPartial } of present) {
    sum.inGit += inGit;
    if (vast) sum.vast = [...(sum.vast ?? []), ...vast];
    if (isPartial) sum.isPartial = true;
    if (is !== sum.is) sum.is = is === "many" || sum.is === "many" ? "many" : "file";
    for (const kind of FILE_KINDS) {
      const [total, more] = [sum.kinds[kind], kinds[kind]];
      if (more)
        sum.kinds[kind] = total
          ? { ...total, files: total.files + more.files, bytes: total.bytes + more.bytes }
          : more;
    }
  }
  return sum;
}

/** Caches and build output are not counted. */
export function totalOf(
  { kinds }: Loss,
  of: "files" | "bytes",
  among: readonly FileKind[] = FILE_KINDS,
): number {
  return among.reduce((total, kind) => total + (kind === "output" ? 0 : (kinds[kind]?.[of] ?? 0)), 0);
}

interface Circumstances {
  isRecursive: boolean;
  isTemporary: boolean;
  noSnapshot: boolean;
}

export function ruleForDelete(loss: Loss, { isRecursive, isTemporary, noSnapshot }: Circumstances): RuleBase {
  const { kinds } = loss;
  const isNamed = loss.is === "file";
  if (kinds.database) return HELD.database;
  if (kinds.secret) return HELD.secret;
  if (!isNamed && (kinds.older || kinds.committed)) return isRecursive ? HELD.folder : HELD.wildcard;
  if (kinds.edited) return HELD.edits;
  if (loss.isPartial) return HELD.tooMany;
  if (totalOf(loss, "files") === loss.inGit) return kinds.output ? RELEASED.output : RELEASED.nothing;
  // No snapshot reaches a temporary folder. Times that were kept may be those of a file that was moved there.
  if (isTemporary && (isNamed || !kinds.changed)) return RELEASED.temporary;
  if (!kinds.made && !kinds.changed && !kinds.older) return RELEASED.scratch;
  return noSnapshot ? HELD.noSnapshot : RELEASED.kept;
}
