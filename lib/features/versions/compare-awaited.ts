// A report has hashes, and contents follow it. Until they do, a version's route rests on time and target alone.
import { sha256 } from "@/lib/core/sha256";
import { arePauses } from "@/lib/core/versions/jobs";
import type { NewVersion } from "@/lib/profiles/add-version";
import { lockProfile } from "@/lib/profiles/profile";
import type { HostActor } from "@/lib/services/auth/actor";
import { contentId, loadContents, namedIn, withBytes } from "@/lib/services/contents";
import { db, transaction, type Tx } from "@/lib/services/db/client";
import type { Comparison, FileVersion, Profile } from "@/lib/services/db/generated/client";
import { creditFor, writersBetween } from "./attribute";
import { recordChanges } from "./record-changes";

type Contents = Map<string, Uint8Array>;

async function compare(
  tx: Tx,
  profile: Profile,
  { path, beforeId: before, contentId: after, source, notBefore, at }: FileVersion,
  arrived: Contents,
): Promise<{ comparison: Comparison; actionId?: string } | undefined> {
  const change = { path, before, after };
  if (source === "released_call")
    return creditFor(tx, profile.id, await writersBetween(tx, profile, notBefore ?? at, at), change, arrived);
  const pauses = await tx.fileVersion.findMany({
    where: { profileId: profile.id, path, source, notBefore, at: { lte: at } },
    orderBy: { at: "asc" },
  });
  const all = [{ ...change, before: pauses[0]!.beforeId }];
  const [jobs] = withBytes(all, new Map([...(await loadContents(namedIn(all), tx)), ...arrived])) ?? [];
  if (!jobs) return { comparison: "awaited" };
  return arePauses(jobs.before, jobs.after, pauses.length) ? { comparison: "same" } : undefined;
}

/** Call with the profile locked. A version that does not match, or whose content `isLost`, came from outside. */
export async function compareAwaited(
  tx: Tx,
  host: HostActor,
  profile: Profile & { agent: { name: string } },
  { arrived = new Map(), isLost }: { arrived?: Contents; isLost?(version: FileVersion): boolean },
): Promise<void> {
  const profileId = profile.id;
  const outside: NewVersion[] = [];
  for (const version of await tx.fileVersion.findMany({ where: { profileId, comparison: "awaited" } })) {
    const { id, path, at, actionId, source } = version;
    const credit = await compare(tx, profile, version, arrived);
    if (credit && (credit.comparison !== "awaited" || !isLost?.(version))) {
      await tx.fileVersion.update({ where: { id }, data: credit });
      continue;
    }
    const data = { source: "outside", actionId: null } as const;
    await tx.fileVersion.update({ where: { id }, data: { ...data, comparison: null } });
    await tx.trackedFile.updateMany({
      where: { profileId, path, changedAt: at },
      data: { source: "outside" },
    });
    await tx.mirrorChange.updateMany({ where: { profileId, at, actionId, source }, data });
    outside.push({ path, before: version.beforeId, after: version.contentId, source: "outside" });
  }
  if (outside.length > 0) await recordChanges(tx, host, profile, outside);
}

/** Call before storing them, since the mirror commits a version, with its route, as soon as it has the content. */
export async function compareArrived(host: HostActor, contents: Uint8Array[]): Promise<void> {
  const profiles = await db().profile.findMany({
    where: { hostId: host.id, versions: { some: { comparison: "awaited" } } },
    include: { agent: true },
  });
  for (const profile of profiles) {
    const arrived = new Map(contents.map((bytes) => [contentId(sha256(bytes)), bytes]));
    await transaction(async (tx) => {
      await lockProfile(tx, profile.id);
      await compareAwaited(tx, host, profile, { arrived });
    });
  }
}
