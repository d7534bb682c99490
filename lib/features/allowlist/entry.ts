import type { WireAllowlistEntry } from "@/lib/core/api/allowlist";
import type { Rating } from "@/lib/core/hermes/allowlist";
import { databaseNow, type Tx } from "@/lib/services/db/client";
import type { Action, AllowlistEntry, Prisma } from "@/lib/services/db/generated/client";
import { findById } from "@/lib/services/db/ids";
import { keyedHash } from "@/lib/services/keys";

export const CONFIG_FILE = "config.yaml";

export type EntryStatus = WireAllowlistEntry["status"];
export type EntryEdit = Pick<Action, "state" | "createdAt">;

export function entryDigest(raw: string): string {
  return keyedHash("digest", `allowlist entry ${raw}`);
}

/** Looks up the action that last revoked or narrowed each of these. */
export async function loadChanges(
  tx: Tx,
  rows: AllowlistEntry[],
): Promise<(row: AllowlistEntry) => EntryEdit | undefined> {
  const actions = await tx.action.findMany({
    where: { id: { in: rows.flatMap(({ changeId }) => changeId ?? []) } },
    select: { id: true, state: true, createdAt: true },
  });
  const byId = new Map(actions.map((action) => [action.id, action]));
  return ({ changeId }) => byId.get(changeId ?? "");
}

/** The host took it out, and it has not been seen since. This holds even before the next report says so. */
export function isTakenOut({ returnedAt }: AllowlistEntry, change: EntryEdit | undefined): boolean {
  if (change?.state !== "settled" && change?.state !== "reversing") return false;
  return returnedAt === null || returnedAt < change.createdAt;
}

export function isInFile(status: EntryStatus): boolean {
  return status !== "revoked" && status !== "gone";
}

function statusOf(row: AllowlistEntry, change: EntryEdit | undefined, today: string): EntryStatus {
  if (isTakenOut(row, change)) return "revoked";
  if (change?.state === "approved" || change?.state === "released") return "revoking";
  if (row.goneAt) return "gone";
  if (row.returnedAt) return "returned";
  if (!row.reviewOn) return "unreviewed";
  return dayOf(row.reviewOn) < today ? "overdue" : "kept";
}

export function dayOf(time: Date): string {
  return time.toISOString().slice(0, 10);
}

export async function loadEntries(
  tx: Tx,
  where: Prisma.AllowlistEntryWhereInput,
): Promise<WireAllowlistEntry[]> {
  const rows = await tx.allowlistEntry.findMany({
    where,
    include: { profile: { select: { agent: { select: { id: true, name: true } } } } },
  });
  const changeOf = await loadChanges(tx, rows);
  const today = dayOf(await databaseNow(tx));
  return rows.map((row) => ({
    id: row.id,
    entry: row.entry,
    ...(row.rating as unknown as Rating),
    profileId: row.profileId,
    agent: row.profile.agent,
    status: statusOf(row, changeOf(row), today),
    firstSeenAt: row.firstSeenAt.toISOString(),
    kept: row.reviewOn && {
      owner: row.owner!,
      reason: row.keptReason!,
      by: row.keptBy!,
      reviewOn: dayOf(row.reviewOn),
    },
    changeId: row.changeId,
  }));
}

export function findEntry(tx: Tx, id: string): Promise<AllowlistEntry> {
  return findById("allowlist entry", id, (where) => tx.allowlistEntry.findUnique({ where }));
}
