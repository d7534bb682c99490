import { undoPlanOf, targetOf } from "@/lib/actions/undo-plan";
import { Lease } from "@/lib/jobs/lease";
import { db } from "@/lib/services/db/client";
import { Prisma } from "@/lib/services/db/generated/client";
import { logFault } from "@/lib/services/log";
import { stopping } from "@/lib/services/stopping";
import { finishUndo } from "./finish";

const lease = new Lease("undo", 6);
const AT_ONCE = 20;

/**
 * The lease only saves work. What keeps an undo to one sending is `sentAt`, which is set before anything is sent:
 * whoever finds it set only reads back.
 */
export async function runUndo(id: string): Promise<void> {
  let next: string | undefined;
  await lease.run(id, async () => {
    const [undo] = await db().$queryRaw<{ actionId: string; secondsSinceSent: number | null }[]>`
      SELECT "actionId", extract(epoch FROM now() - "sentAt")::float8 AS "secondsSinceSent"
      FROM "Undo" WHERE id = ${id}::uuid AND "endedAt" IS NULL`;
    if (!undo) return "done";
    const { kept } = undoPlanOf(await db().action.findUniqueOrThrow({ where: { id: undo.actionId } }));
    if (!kept) return "later";
    const { secondsSinceSent } = undo;
    let sent = secondsSinceSent !== null;
    const maySend = async (): Promise<boolean> => (sent = await markSent(id));
    const restoration =
      secondsSinceSent === null
        ? await targetOf(kept).restore(kept.handle, { id, maySend })
        : await targetOf(kept).follow(kept.handle, { id, secondsSinceSent });
    // A wait that a shutdown cut short says nothing about the target.
    if (restoration.status === "unknown" && stopping().signal.aborted) return "later";
    next = await finishUndo(id, undo.actionId, { ...restoration, sent });
    return restoration.status === "unknown" ? "later" : "done";
  });
  if (next) await runUndo(next);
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
