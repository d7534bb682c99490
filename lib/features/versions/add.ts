import { isTrackedPath } from "@/lib/core/files/tracked";
import type { FileChange } from "@/lib/core/staged/types";
import type { Tx } from "@/lib/services/db/client";
import type { VersionSource } from "@/lib/services/db/generated/client";
import { newId } from "@/lib/services/db/ids";
import { queueForMirror } from "../mirror/queue";

export interface NewVersion extends FileChange<string> {
  source: VersionSource;
  actionId?: string;
}

/** Keeps each change, by content id, and makes it the file's present state. Call with the profile locked. */
export async function addVersions(tx: Tx, profileId: string, changes: NewVersion[], at: Date): Promise<void> {
  await queueForMirror(tx, profileId, changes, at);
  const rows = changes.map(({ path, after, source }) => ({ profileId, path, contentId: after, source }));
  await tx.fileVersion.createMany({
    data: rows.map((row, index) => ({
      ...row,
      id: newId(),
      at,
      beforeId: changes[index]!.before,
      actionId: changes[index]!.actionId,
    })),
  });
  await tx.trackedFile.deleteMany({ where: { profileId, path: { in: changes.map(({ path }) => path) } } });
  await tx.trackedFile.createMany({
    // The companion will never list the others, and they would seem to have been deleted.
    data: rows.filter(({ path }) => isTrackedPath(path)).map((row) => ({ ...row, changedAt: at })),
    skipDuplicates: true,
  });
}
