import type { WireAllowlistEntry } from "@/lib/core/api/allowlist";
import { bySeverity } from "@/lib/core/hermes/allowlist";
import { Refusal } from "@/lib/core/refusal";
import { listProfiles, type ProfileRow } from "@/lib/profiles/list-hosts";
import { type Actor, requireAbility } from "@/lib/services/auth/actor";
import { db } from "@/lib/services/db/client";
import type { Page } from "@/lib/services/db/pages";
import { type EntryStatus, isInFile, loadEntries } from "./entry";

const PAGE_SIZE = 200;

/** Within one severity, what most needs a decision comes first. */
const URGENCY: EntryStatus[] = ["returned", "overdue", "revoking", "unreviewed", "kept", "revoked", "gone"];

/** Every entry that these profiles have had, the worst first. */
export async function entriesWorstFirst(profiles: ProfileRow[]): Promise<WireAllowlistEntry[]> {
  const entries = await loadEntries(db(), { profileId: { in: profiles.map(({ id }) => id) } });
  return entries.sort(
    (a, b) =>
      bySeverity(a, b) ||
      URGENCY.indexOf(a.status) - URGENCY.indexOf(b.status) ||
      a.agent.name.localeCompare(b.agent.name) ||
      a.entry.localeCompare(b.entry) ||
      a.id.localeCompare(b.id),
  );
}

/** What the files have now. */
export async function listEntries(actor: Actor, cursor?: string | null): Promise<Page<WireAllowlistEntry>> {
  requireAbility(actor, "secure");
  if (cursor && !/^\d{1,9}$/.test(cursor))
    throw new Refusal("invalid", "The cursor is not one that this console gave out.");
  const entries = (await entriesWorstFirst(await listProfiles(actor))).filter(({ status }) =>
    isInFile(status),
  );
  const end = Number(cursor ?? 0) + PAGE_SIZE;
  return { items: entries.slice(end - PAGE_SIZE, end), next: end < entries.length ? String(end) : null };
}
