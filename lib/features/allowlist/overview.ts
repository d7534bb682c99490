import type { WireAllowlistEntry } from "@/lib/core/api/allowlist";
import type { ListName } from "@/lib/core/hermes/allowlist";
import type { Finding } from "@/lib/core/risk/types";
import { secondsAfter } from "@/lib/core/time";
import { listProfiles, type ProfileRow } from "@/lib/profiles/list-hosts";
import { type Actor, requireAbility } from "@/lib/services/auth/actor";
import { databaseNow, db } from "@/lib/services/db/client";
import type { Action, Prisma } from "@/lib/services/db/generated/client";
import { TOOLS } from "./edit";
import { type EntryStatus, isInFile } from "./entry";
import { entriesWorstFirst } from "./list";
import { type Usage, withUsage } from "./usage";

const PAGE_SIZE = 50;
const MOST_FINDINGS = 20;
const MOST_CHANGES = 5;
const CHANGES_SHOWN_SECONDS = 3600;

const SELECTIONS = {
  all: isInFile,
  open: (status: EntryStatus) => status === "unreviewed" || status === "overdue" || status === "returned",
  kept: (status: EntryStatus) => status === "kept" || status === "overdue",
  removed: (status: EntryStatus) => !isInFile(status),
};
export type EntrySelection = keyof typeof SELECTIONS;

export type EntryRow = WireAllowlistEntry & Usage;

export interface ProfileLists extends ProfileRow {
  /** Null until its config.yaml has arrived. */
  parses: boolean | null;
  findings: Finding[];
  moreFindings: number;
  repairable: ListName[];
}

export interface ListChange extends Pick<Action, "id" | "state" | "headline" | "reason"> {
  kind: "console_change";
  undoUntil: string | null;
  /** Hermes caches its allowlist, and reads its deny globs afresh. */
  needsRestart: boolean;
}

export interface AllowlistOverview {
  show: EntrySelection;
  /** The one profile that is shown, or empty for all. */
  profile: string;
  page: number;
  pages: number;
  counts: Record<EntrySelection, number>;
  entries: EntryRow[];
  profiles: ProfileLists[];
  changes: ListChange[];
}

async function withReadings(profiles: ProfileRow[]): Promise<ProfileLists[]> {
  const readings = await db().allowlistReading.findMany({
    where: { profileId: { in: profiles.map(({ id }) => id) } },
  });
  return profiles.map((profile) => {
    const reading = readings.find(({ profileId }) => profileId === profile.id);
    const findings = (reading?.findings ?? []) as unknown as Finding[];
    return {
      ...profile,
      parses: reading?.parses ?? null,
      findings: findings.slice(0, MOST_FINDINGS),
      moreFindings: Math.max(0, findings.length - MOST_FINDINGS),
      repairable: (reading?.repairable ?? []) as ListName[],
    };
  });
}

/** The latest edits of a config: those that still wait for their host, and those that are `recent`. */
export async function recentChanges(
  where: Prisma.ActionWhereInput,
  recent: Prisma.ActionWhereInput[],
): Promise<ListChange[]> {
  const actions = await db().action.findMany({
    where: { ...where, kind: "console_change", OR: [{ state: { in: ["approved", "released"] } }, ...recent] },
    select: { id: true, tool: true, state: true, headline: true, reason: true, undoUntil: true },
    orderBy: { createdAt: "desc" },
    take: MOST_CHANGES,
  });
  return actions.map(({ tool, ...action }) => ({
    ...action,
    kind: "console_change",
    needsRestart: Object.values(TOOLS).includes(tool) && tool !== TOOLS.deny,
    undoUntil: action.undoUntil?.toISOString() ?? null,
  }));
}

export async function readAllowlist(
  actor: Actor,
  query: Record<string, string | undefined> = {},
): Promise<AllowlistOverview> {
  requireAbility(actor, "read");
  const names = Object.keys(SELECTIONS) as EntrySelection[];
  const show = names.find((name) => name === query.show) ?? "all";
  const profiles = await listProfiles(actor);
  const chosen = profiles.find(({ id }) => id === query.profile);
  const entries = await entriesWorstFirst(chosen ? [chosen] : profiles);
  const among = (name: EntrySelection): WireAllowlistEntry[] =>
    entries.filter(({ status }) => SELECTIONS[name](status));
  const pages = Math.max(1, Math.ceil(among(show).length / PAGE_SIZE));
  const page = Math.min(pages, Math.max(1, Math.floor(Number(query.page)) || 1));
  const since = secondsAfter(await databaseNow(), -CHANGES_SHOWN_SECONDS);
  return {
    show,
    profile: chosen?.id ?? "",
    page,
    pages,
    counts: Object.fromEntries(
      names.map((name) => [name, among(name).length]),
    ) as AllowlistOverview["counts"],
    entries: await withUsage(among(show).slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE)),
    profiles: await withReadings(profiles),
    changes: await recentChanges({ tool: { in: Object.values(TOOLS) } }, [
      { createdAt: { gt: since } },
      // An open undo window, by the columns that have an index.
      { state: "settled", dueAt: { gt: since } },
    ]),
  };
}
