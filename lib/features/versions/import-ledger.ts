import { ledgerSchema, type LedgerEntry, type Wanted } from "@/lib/core/api/host";
import { parseOrRefuse } from "@/lib/core/refusal";
import { inertLine } from "@/lib/core/text/inert";
import { secondsAfter } from "@/lib/core/time";
import { lockProfile, ownProfile } from "@/lib/profiles/profile";
import { recordEvent } from "@/lib/services/audit/record";
import { requireHost, type Actor } from "@/lib/services/auth/actor";
import { byContentId, missingContents, namedIn } from "@/lib/services/contents";
import { databaseNow, transaction, type Tx } from "@/lib/services/db/client";
import { newId } from "@/lib/services/db/ids";

const CLOCK_SKEW_SECONDS = 300;

/** Adds what Hermes's curator ledger knows. It is the agent's own account, so it never changes a version's route. */
export async function importLedger(host: Actor, profileId: string, input: unknown): Promise<Wanted> {
  requireHost(host);
  const { entries } = parseOrRefuse(ledgerSchema, input);
  await ownProfile(host, profileId);
  await transaction(async (tx) => {
    await lockProfile(tx, profileId);
    const imported = await tx.fileVersion.findMany({
      where: { profileId, ledgerId: { in: entries.map(({ id }) => inertLine(id)) } },
      select: { ledgerId: true },
    });
    const seen = new Set(imported.map(({ ledgerId }) => ledgerId));
    const now = await databaseNow(tx);
    let count = 0;
    for (const entry of entries) {
      if (seen.has(inertLine(entry.id)) || entry.files.length === 0) continue;
      seen.add(inertLine(entry.id));
      await importEntry(tx, profileId, {
        ...entry,
        at: new Date(entry.at) < now ? entry.at : now.toISOString(),
      });
      count++;
    }
    if (count > 0)
      await recordEvent(tx, {
        type: "files.ledger_imported",
        actor: host,
        facts: { profile: profileId, entries: count },
      });
  });
  return { wantedContents: await missingContents(entries.flatMap(({ files }) => namedIn(files))) };
}

async function importEntry(tx: Tx, profileId: string, entry: LedgerEntry): Promise<void> {
  const told = {
    ledgerId: inertLine(entry.id),
    ledgerActor: inertLine(entry.actor),
    ledgerSession: entry.session && inertLine(entry.session),
  };
  const changes = [...new Map(entry.files.map((file) => [file.path, byContentId(file)])).values()];
  const observed = await tx.fileVersion.findMany({
    where: {
      profileId,
      path: { in: changes.map(({ path }) => path) },
      ledgerId: null,
      source: { not: "baseline" },
      at: { gte: secondsAfter(new Date(entry.at), -CLOCK_SKEW_SECONDS) },
    },
    orderBy: { at: "asc" },
  });
  const twins = changes.map(
    ({ path, after }) => observed.find((version) => version.path === path && version.contentId === after)?.id,
  );
  await tx.fileVersion.updateMany({
    where: { id: { in: twins.filter((id) => id !== undefined) } },
    data: told,
  });
  await tx.fileVersion.createMany({
    data: changes
      .filter((_, index) => !twins[index])
      .map(({ path, before, after }) => ({
        id: newId(),
        profileId,
        path,
        beforeId: before,
        contentId: after,
        at: entry.at,
        source: "ledger",
        ...told,
      })),
  });
}
