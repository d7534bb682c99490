import { isTrackedPath } from "@/lib/core/files/tracked";
import type { FileChange } from "@/lib/core/staged/types";
import type { Tx } from "@/lib/services/db/client";
import type { Comparison, VersionSource } from "@/lib/services/db/generated/client";
import { newId } from "@/lib/services/db/ids";
import { queueForMirror } from "./mirror-queue";

export interface NewVersion extends FileChange<string> {
  source: VersionSource;
  actionId?: string;
  mode?: number;
  comparison?: Comparison;
}

/**
 * Keeps each change, by content id, and makes it the file's present state. Call with the profile locked.
 * `notBefore` is for a caller who knows that the files were as before at a later time than their last listing.
 */
export async function addVersions(
  tx: Tx,
  profileId: string,
  changes: NewVersion[],
  at: Date,
  notBefore?: Date | null,
): Promise<void> {
  const rewritten = changes.filter(({ before, after }) => before !== after);
  await queueForMirror(tx, profileId, rewritten, at);
  const { listedAt } = await tx.profile.findUniqueOrThrow({ where: { id: profileId } });
  const where = { profileId, path: { in: changes.map(({ path }) => path) } };
  const modes = new Map((await tx.trackedFile.findMany({ where })).map(({ path, mode }) => [path, mode]));
  const rows = changes.map(({ path, after, source, mode }) => ({
    profileId,
    path,
    contentId: after,
    source,
    mode,
  }));
  await tx.fileVersion.createMany({
    data: changes.map(({ path, before, actionId, comparison }, index) => ({
      ...rows[index]!,
      id: newId(),
      at,
      notBefore: notBefore && (!listedAt || notBefore > listedAt) ? notBefore : listedAt,
      beforeId: before,
      beforeMode: modes.get(path),
      actionId,
      comparison,
    })),
  });
  await tx.trackedFile.deleteMany({ where });
  await tx.trackedFile.createMany({
    // The companion will never list the others, and they would seem to have been deleted.
    data: rows.filter(({ path }) => isTrackedPath(path)).map((row) => ({ ...row, changedAt: at })),
    skipDuplicates: true,
  });
}
