import { undoPlanOf, targetOf, type Kept } from "@/lib/actions/undo-plan";
import { Lease } from "@/lib/jobs/lease";
import { db } from "@/lib/services/db/client";
import { Prisma, type Undo } from "@/lib/services/db/generated/client";
import { logFault } from "@/lib/services/log";
import { stopping } from "@/lib/services/stopping";
import type { RestoreOrder } from "@/lib/services/targets/target";
import { finishUndo } from "./finish";
import { asKnown, restoredOf } from "./ticks";
import { SLACK_SECONDS } from "./window";

const lease = new Lease("undo", 6);
const AT_ONCE = 20;

/**
 * The lease only saves work. What keeps an undo to one sending is `sentAt`, which is set before anything is sent:
 * whoever finds it set only reads back.
 */
export async function runUndo(id: string): Promise<void> {
  let next: string | undefined;
  await lease.run(id, async () => {
    const [undo] = await db().$queryRaw<
      (Pick<Undo, "actionId" | "reversesId"> & { secondsSinceSent: number | null })[]
    >`
      SELECT "actionId", "reversesId", extract(epoch FROM now() - "sentAt")::float8 AS "secondsSinceSent"
      FROM "Undo" WHERE id = ${id}::uuid AND "endedAt" IS NULL`;
    if (!undo) return "done";
    const { kept } = undoPlanOf(await db().action.findUniqueOrThrow({ where: { id: undo.actionId } }));
    // Another replica may have ended it since the first read.
    if (!kept || (undo.reversesId && kept.undos?.at(-1)?.id !== undo.reversesId)) return "later";
    const { secondsSinceSent } = undo;
    let sent = secondsSinceSent !== null;
    const maySend = async (): Promise<boolean> => (sent = await markSent(id));
    const { handle, ...what } = orderOf(kept, undo.reversesId);
    const restoration =
      secondsSinceSent === null
        ? await targetOf(kept).restore(handle, { id, maySend, ...what })
        : await targetOf(kept).follow(handle, { id, secondsSinceSent });
    // A wait that a shutdown cut short says nothing about the target.
    if (restoration.status === "unknown" && stopping().signal.aborted) return "later";
    next = await finishUndo(id, undo.actionId, { ...restoration, sent });
    return restoration.status === "unknown" ? "later" : "done";
  });
  if (next) await runUndo(next);
}

function orderOf(
  kept: Kept,
  reversesId: string | null,
): Omit<RestoreOrder, "id" | "maySend"> & { handle: unknown } {
  // All that an undo did is its own doing, so none of it waits for a tick.
  if (reversesId) return { handle: kept.undos!.at(-1)!.reverse!.handle, ticked: "all" };
  return {
    handle: kept.handle,
    ticked: kept.ticked && asKnown(kept, kept.ticked),
    restored: restoredOf(kept),
    keepSeconds: kept.seconds + SLACK_SECONDS,
  };
}

async function markSent(id: string): Promise<boolean> {
  const count = await db().$executeRaw`
    UPDATE "Undo" SET "sentAt" = now() WHERE id = ${id}::uuid AND "sentAt" IS NULL AND "endedAt" IS NULL`;
  return count === 1;
}

export function runUndoSoon(id: string): void {
  runUndo(id).catch((error: unknown) =>
    logFault("An undo was interrupted, and will be taken up again", error),
  );
}

/** Takes up the undos that nobody is running: those whose replica stopped, and those still to be read back. */
export async function resumeUndos(): Promise<void> {
  const open = Prisma.sql`SELECT id FROM "Undo" WHERE "endedAt" IS NULL`;
  for (const id of await lease.free(open, AT_ONCE)) runUndoSoon(id);
}
