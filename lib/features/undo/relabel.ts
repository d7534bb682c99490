import { withAction } from "@/lib/actions/transition";
import { undoColumns, undoPlanOf } from "@/lib/actions/undo-plan";
import { Lease } from "@/lib/jobs/lease";
import { recordEvent } from "@/lib/services/audit/record";
import { SYSTEM } from "@/lib/services/auth/actor";
import { db } from "@/lib/services/db/client";
import { Prisma } from "@/lib/services/db/generated/client";
import { stopping } from "@/lib/services/stopping";
import { planAgain, survey } from "./prepare";

/** It is left to run out, which is the pause between two surveys for one call. */
const lease = new Lease("undo label", 4);
/** So that many waiting calls take turns, and do not keep a companion from its snapshots. */
const AT_ONCE = 5;

/** Asks again what a snapshot of a held call would cover, and changes its label if that has changed. */
export async function relabel(id: string): Promise<void> {
  const seen = await db().action.findUniqueOrThrow({ where: { id } });
  const { draft } = undoPlanOf(seen);
  if (!draft) return;
  const found = await survey(await planAgain(seen.agentId, draft));
  const { extent, why } = found;
  // A wait that a shutdown cut short says nothing about the companion.
  if (stopping().signal.aborted || (extent === seen.undoExtent && why === (seen.undoWhy ?? undefined)))
    return;
  await withAction(id, async ({ tx, action }) => {
    if (action.state !== "held" || action.undoExtent !== seen.undoExtent || action.undoWhy !== seen.undoWhy)
      return;
    const seconds = found.kept?.seconds;
    const data = { ...undoColumns(id, found), undoAsShown: { extent, why, seconds } };
    await tx.action.updateMany({ where: { id }, data });
    await recordEvent(tx, {
      type: "action.relabelled",
      actor: SYSTEM,
      actionId: id,
      facts: { extent },
      content: { reason: why, seconds },
    });
  });
}

export async function relabelHeldCalls(): Promise<void> {
  const waiting = Prisma.sql`
    SELECT id FROM "Action" WHERE state = 'held' AND "dueAt" > now() AND "sealedUndo" IS NOT NULL
      AND "createdAt" < now() - interval '2 seconds'`;
  const ids = await lease.free(waiting, AT_ONCE);
  await Promise.all(ids.map((id) => lease.run(id, () => relabel(id).then(() => "later"))));
}
