import { groupBy } from "@/lib/core/group";
import { secondsAfter } from "@/lib/core/time";
import type { Tx } from "@/lib/services/db/client";
import type { Incident } from "@/lib/services/db/generated/client";
import type { VersionRow } from "../versions/read";
import { unkeptChanges } from "../versions/unkept";
import type { KeptVersion } from "./evidence";
import { isShared, type Mount } from "./mounts";

/** A listing reaches the console a little after it was made. */
const SLACK_SECONDS = 30;

/** Null `until` has not ended. */
export interface Period {
  from: Date;
  until: Date | null;
}

/** The earliest that a change can have been made. Nothing says how long a file had been so when it was first seen. */
export async function startOf(tx: Tx, row: VersionRow): Promise<Date> {
  if (row.source === "baseline") return new Date(0);
  if (row.notBefore) return secondsAfter(new Date(row.notBefore), -SLACK_SECONDS);
  // From the ledger, or stored before this was recorded. The last listing that left a trace is the evidence there is.
  const listing = await tx.fileVersion.findFirst({
    where: {
      profileId: row.profileId,
      at: { lt: row.at },
      source: { in: ["baseline", "outside", "released_call"] },
    },
    orderBy: { at: "desc" },
  });
  return listing ? secondsAfter(listing.at, -SLACK_SECONDS) : new Date(0);
}

/** A copy counts as bad from `since`, but for while all its files are as they once were before `badAt`. */
async function periodsOfCopy(tx: Tx, versions: KeptVersion[], since: Date, badAt: string): Promise<Period[]> {
  const files = new Map<string, string | null>();
  for (const { path, before } of versions.toReversed()) files.set(path, before);
  const state = (): string => [...files].filter(([, content]) => content !== null).join();
  const good = new Set(["", state()]);
  const periods: Period[] = [{ from: since, until: null }];
  for (const [at, change] of groupBy(versions, ({ row }) => row.at)) {
    for (const { path, after } of change) files.set(path, after);
    const last = periods.at(-1)!;
    if (at < badAt) good.add(state());
    // The first bad change may bring back something that was there before.
    else if (at === badAt) good.delete(state());
    else if (good.has(state())) last.until ??= new Date(at);
    else if (last.until) {
      const from = Math.max(Number(last.until), Number(await startOf(tx, change[0]!.row)));
      periods.push({ from: new Date(from), until: null });
    }
  }
  return periods;
}

/** By agent id, when a load may have had the bad text. */
export async function badPeriods(
  tx: Tx,
  { since, firstBadId }: Incident,
  mounts: Mount[],
  versions: KeptVersion[],
): Promise<(agentId: string) => Period[]> {
  const firstBad = versions.find(({ row }) => row.id === firstBadId);
  const unending: Period[] = [{ from: since, until: null }];
  const copies: { mount: Mount; folder: string; periods: Period[] }[] = [];
  for (const mount of mounts) {
    for (const folder of mount.folders) {
      const isCopy = (version?: KeptVersion): boolean =>
        version?.row.profileId === mount.profileId && version.folder === folder;
      const badAt = isCopy(firstBad) ? firstBad!.row.at : since.toISOString();
      // The ledger is the agent's own account, so it clears nothing.
      const seen = versions.filter((version) => isCopy(version) && version.row.source !== "ledger");
      const hasLeftovers = (await unkeptChanges(tx, mount.profileId, folder, new Date(badAt))).length > 0;
      copies.push({
        mount,
        folder,
        periods: hasLeftovers ? unending : await periodsOfCopy(tx, seen, since, badAt),
      });
    }
  }
  return (agentId) => {
    const own = mounts.find((mount) => mount.agentId === agentId);
    const within = copies.filter(
      ({ mount, folder }) => mount === own || (isShared(folder) && mount.hostId === own?.hostId),
    );
    return within.length > 0 ? within.flatMap(({ periods }) => periods) : unending;
  };
}
