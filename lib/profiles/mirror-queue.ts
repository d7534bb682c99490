import { groupBy } from "@/lib/core/group";
import { folderName } from "@/lib/core/mirror/paths";
import type { FileChange } from "@/lib/core/staged/types";
import { databaseNow, db, lockByName, transaction, type Tx } from "@/lib/services/db/client";
import type { VersionSource } from "@/lib/services/db/generated/client";
import { newId } from "@/lib/services/db/ids";
import { lockProfile } from "./profile";

type Version = FileChange<string> & { source: VersionSource; actionId?: string };

/** The files that came by one route and action make one commit. */
async function enqueue(tx: Tx, profileId: string, versions: Version[], at: Date): Promise<void> {
  // Deletions go first, since a folder may have taken a deleted file's name.
  const ordered = versions.toSorted((a, b) => Number(Boolean(a.after)) - Number(Boolean(b.after)));
  for (const group of groupBy(ordered, ({ source, actionId }) => `${source} ${actionId}`).values()) {
    const { source, actionId } = group[0]!;
    const files = group.map(({ path, before, after }) => ({ path, before, after }));
    const contentIds = [...new Set(files.flatMap(({ after }) => after ?? []))];
    await tx.mirrorChange.create({
      data: { id: newId(), profileId, at, source, actionId, files, contentIds },
      select: { id: true },
    });
  }
}

async function enqueuePresent(tx: Tx, profileId: string, only?: string[]): Promise<void> {
  const files = await tx.trackedFile.findMany({
    where: { profileId, contentId: only ? { in: only } : { not: null } },
    orderBy: { path: "asc" },
  });
  const versions = files.map(({ path, contentId }): Version => ({
    path,
    before: null,
    after: contentId,
    source: "baseline",
  }));
  await enqueue(tx, profileId, versions, await databaseNow(tx));
}

async function freeName(tx: Tx, profileId: string): Promise<string> {
  const { agent } = await tx.profile.findUniqueOrThrow({ where: { id: profileId }, select: { agent: true } });
  await lockByName(tx, "mirror folders");
  for (let number = 1; ; number++) {
    const name = folderName(agent.name, number);
    if (!(await tx.mirrorFolder.findUnique({ where: { name } }))) return name;
  }
}

/** A profile's history in the mirror starts from its files as they stand. */
async function startFolder(tx: Tx, profileId: string): Promise<void> {
  const folder = await tx.mirrorFolder.findUnique({ where: { profileId } });
  if (folder?.copied) return;
  if (folder) await tx.mirrorFolder.update({ where: { profileId }, data: { copied: true } });
  else
    await tx.mirrorFolder.create({ data: { profileId, name: await freeName(tx, profileId), copied: true } });
  await enqueuePresent(tx, profileId);
}

/**
 * Call with the profile locked, before these versions become its present state. It goes by the database and not
 * the environment, so that a replica with no remote loses nothing.
 */
export async function queueForMirror(
  tx: Tx,
  profileId: string,
  versions: Version[],
  at: Date,
): Promise<void> {
  if (versions.length === 0 || (await tx.mirror.count()) === 0) return;
  await startFolder(tx, profileId);
  await enqueue(tx, profileId, versions, at);
}

/** Queues what no new version would: the profiles that have not been copied, and contents that came late. */
export async function queueBacklog(): Promise<void> {
  const due = await db().$queryRaw<{ id: string }[]>`
    SELECT p.id FROM "Profile" p LEFT JOIN "MirrorFolder" f ON f."profileId" = p.id
    WHERE NOT p."undoOnly" AND (f.copied IS NOT TRUE OR EXISTS (SELECT FROM "Content" WHERE id = ANY(f.awaited)))
    ORDER BY p.id`;
  for (const { id } of due) {
    await transaction(async (tx) => {
      await lockProfile(tx, id);
      await startFolder(tx, id);
      const arrived = await tx.$queryRaw<{ id: string }[]>`
        SELECT c.id FROM "MirrorFolder" f JOIN "Content" c ON c.id = ANY(f.awaited) WHERE f."profileId" = ${id}::uuid`;
      const ids = arrived.map((content) => content.id);
      await enqueuePresent(tx, id, ids);
      await tx.$executeRaw`
        UPDATE "MirrorFolder" SET awaited = ARRAY(SELECT unnest(awaited) EXCEPT SELECT unnest(${ids}::text[]))
        WHERE "profileId" = ${id}::uuid`;
    });
  }
}

/** Notes a content that a commit had to go without, and forgets those that no file has any more. */
export async function awaitContents(profileId: string, ids: string[]): Promise<void> {
  await db().$executeRaw`
    UPDATE "MirrorFolder" SET awaited = ARRAY(SELECT unnest(awaited || ${ids}::text[])
      INTERSECT SELECT "contentId" FROM "TrackedFile" WHERE "profileId" = ${profileId}::uuid)
    WHERE "profileId" = ${profileId}::uuid`;
}
