import { isDeepStrictEqual } from "node:util";
import { ALLOWLIST_LIMITS } from "@/lib/core/api/allowlist";
import { type ReviewedEntry, reviewLists } from "@/lib/core/hermes/allowlist";
import { oneLine } from "@/lib/core/text/escape";
import { currentFile } from "@/lib/profiles/current-file";
import { lockProfile } from "@/lib/profiles/profile";
import { recordEvent } from "@/lib/services/audit/record";
import type { HostActor } from "@/lib/services/auth/actor";
import { databaseNow, db, transaction, type Tx } from "@/lib/services/db/client";
import type { AllowlistEntry, Prisma, VersionSource } from "@/lib/services/db/generated/client";
import { newId } from "@/lib/services/db/ids";
import { CONFIG_FILE, entryDigest, isTakenOut, loadChanges } from "./entry";

interface Version {
  stamp: string;
  contentId: string | null;
  source: VersionSource | null;
}

const NOT_KEPT = { owner: null, keptReason: null, keptBy: null, reviewOn: null };

/** The config's version, unless it is the one that was last read. The same bytes at a later time are a new version. */
async function unreadVersion(tx: Tx, profileId: string): Promise<Version | undefined> {
  const [version] = await tx.$queryRaw<Version[]>`
    SELECT * FROM (
      SELECT concat_ws(' ', f."contentId", f."changedAt", current_date) AS stamp, f."contentId", f.source::text
      FROM "Profile" p LEFT JOIN "TrackedFile" f ON f."profileId" = p.id AND f.path = ${CONFIG_FILE}
      WHERE p.id = ${profileId}::uuid AND p."listedAt" IS NOT NULL) latest
    WHERE stamp IS DISTINCT FROM (SELECT stamp FROM "AllowlistReading" WHERE "profileId" = ${profileId}::uuid)`;
  return version;
}

/** Called after each of a profile's reports, and again when its files' contents arrive. */
export async function observeAllowlist(host: HostActor, profileId: string): Promise<void> {
  const version = await unreadVersion(db(), profileId);
  const file = version && (await currentFile(profileId, CONFIG_FILE));
  if (!version || file === undefined || (file?.contentId ?? null) !== version.contentId) return;
  // An entry that others have pushed past the limit has not been removed, and a revoked one may come back there.
  const rows = await db().allowlistEntry.findMany({ where: { profileId }, select: { digest: true } });
  const known = new Set(rows.map(({ digest }) => digest));
  const isKnown = (raw: string): boolean => known.has(entryDigest(raw));
  const { entries, findings, repairable } = reviewLists(file && file.bytes, ALLOWLIST_LIMITS.items, isKnown);

  await transaction(async (tx) => {
    await lockProfile(tx, profileId);
    if ((await unreadVersion(tx, profileId))?.stamp !== version.stamp) return;
    // A file that does not parse says nothing about its entries, so they stay as last read.
    const isWhole = entries === null || (await reconcile(tx, host, profileId, entries, version.source));
    const data = {
      stamp: isWhole ? version.stamp : "",
      parses: entries !== null,
      findings: findings as unknown as Prisma.JsonArray,
      repairable,
    };
    await tx.allowlistReading.upsert({ where: { profileId }, create: { profileId, ...data }, update: data });
  });
}

/** False if an entry has to be looked at again, because an undo that may account for it has not ended. */
async function reconcile(
  tx: Tx,
  host: HostActor,
  profileId: string,
  entries: ReviewedEntry[],
  source: VersionSource | null,
): Promise<boolean> {
  const now = await databaseNow(tx);
  const rows = await tx.allowlistEntry.findMany({ where: { profileId } });
  const changeOf = await loadChanges(tx, rows);
  const unseen = new Map(rows.map((row) => [row.digest, row]));
  const fresh: Prisma.AllowlistEntryCreateManyInput[] = [];
  const back: AllowlistEntry[] = [];
  let isWhole = true;

  for (const { raw, entry, line: _moves, ...rating } of entries) {
    const digest = entryDigest(raw);
    const row = unseen.get(digest);
    unseen.delete(digest);
    if (!row) {
      fresh.push({ id: newId(), profileId, digest, entry, rating, firstSeenAt: now });
      continue;
    }
    const update = (data: Prisma.AllowlistEntryUpdateInput): Promise<unknown> =>
      tx.allowlistEntry.update({ where: { id: row.id }, data: { entry, rating, goneAt: null, ...data } });
    const change = changeOf(row);
    if (!row.goneAt && !isTakenOut(row, change)) {
      if (!isDeepStrictEqual([row.entry, row.rating], [entry, rating])) await update({});
    } else if (source === "undo" || change?.state === "undone") {
      await update({ changeId: null });
      back.push(row);
    } else if (change?.state === "reversing") {
      isWhole = false;
    } else if (change?.state === "settled" || change?.state === "unknown" || row.returnedAt) {
      await update({ ...NOT_KEPT, returnedAt: now });
      await raiseReturn(tx, host, row);
    } else {
      await update(NOT_KEPT);
      back.push(row);
    }
  }

  const gone = [...unseen.values()].filter(({ goneAt }) => !goneAt);
  await tx.allowlistEntry.createMany({ data: fresh });
  await tx.allowlistEntry.updateMany({
    where: { id: { in: gone.map(({ id }) => id) } },
    data: { goneAt: now },
  });
  const added = [...fresh, ...back];
  if (added.length + gone.length > 0) {
    await recordEvent(tx, {
      type: "allowlist.changed",
      actor: host,
      facts: { profile: profileId, added: added.length, removed: gone.length, source },
      content: { added: added.map(({ entry }) => entry), removed: gone.map(({ entry }) => entry) },
    });
  }
  return isWhole;
}

async function raiseReturn(
  tx: Tx,
  host: HostActor,
  { id, profileId, entry, changeId }: AllowlistEntry,
): Promise<void> {
  const { agent } = await tx.profile.findUniqueOrThrow({ where: { id: profileId }, select: { agent: true } });
  await recordEvent(tx, {
    type: "allowlist.returned",
    actor: host,
    facts: { profile: profileId, entry: id, revokedBy: changeId },
    content: { entry },
    alert: {
      key: `returned ${id}`,
      message: `The revoked entry “${oneLine(entry, 120)}” is back in the allowlist of ${agent.name}. A Hermes that was not restarted writes it back. Revoke it again, then restart Hermes.`,
    },
  });
}
