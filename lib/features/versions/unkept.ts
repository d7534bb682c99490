// A skill's dot files, links and the like are never read, so no restore reaches them. Only that they changed is known.
import type { ProfileReport } from "@/lib/core/api/host";
import { below } from "@/lib/profiles/current-file";
import type { Tx } from "@/lib/services/db/client";

/** Call with the profile locked. */
export async function observeUnkept(
  tx: Tx,
  profileId: string,
  listing: NonNullable<ProfileReport["unkept"]>,
  now: Date,
): Promise<void> {
  const stamps = new Map(listing.map(({ path, stamp }) => [path, stamp]));
  await tx.$executeRaw`
    INSERT INTO "UnkeptFile" AS u ("profileId", path, stamp, "addedAt", "changedAt")
    SELECT ${profileId}::uuid, path, stamp, ${now}::timestamptz, ${now}::timestamptz
    FROM unnest(${[...stamps.keys()]}::text[], ${[...stamps.values()]}::text[]) l(path, stamp)
    ON CONFLICT ("profileId", path) DO UPDATE SET stamp = excluded.stamp, "changedAt" = excluded."changedAt"
    WHERE u.stamp IS DISTINCT FROM excluded.stamp`;
  await tx.$executeRaw`
    UPDATE "UnkeptFile" SET stamp = NULL, "changedAt" = ${now}::timestamptz
    WHERE "profileId" = ${profileId}::uuid AND stamp IS NOT NULL AND path <> ALL (${[...stamps.keys()]}::text[])`;
}

/** Those in a folder that may not be as they were just before a time. */
export async function unkeptChanges(
  tx: Tx,
  profileId: string,
  folder: string,
  since: Date,
): Promise<string[]> {
  const files = await tx.unkeptFile.findMany({
    where: {
      profileId,
      path: below(folder),
      changedAt: { gte: since },
      OR: [{ stamp: { not: null } }, { addedAt: { lt: since } }],
    },
  });
  return files.map(({ path }) => path);
}
