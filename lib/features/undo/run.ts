import { undoPlanOf, targetOf } from "@/lib/actions/undo-plan";
import { db } from "@/lib/services/db/client";
import { logFault } from "@/lib/services/log";
import { stopping } from "@/lib/services/stopping";
import { finishUndo } from "./finish";

/** A replica that dies holds up its undos for this long. */
const LEASE_SECONDS = 6;
const RENEW_MS = 2000;
const AT_ONCE = 20;

/**
 * The lease only saves work. What keeps an undo to one sending is `sentAt`, which is set before anything is sent:
 * whoever finds it set only reads back.
 */
export async function runUndo(id: string): Promise<void> {
  const [undo] = await db().$queryRaw<{ actionId: string; secondsSinceSent: number | null }[]>`
    UPDATE "Undo" SET "leaseUntil" = now() + make_interval(secs => ${LEASE_SECONDS}::float8)
    WHERE id = ${id}::uuid AND "leaseUntil" <= clock_timestamp()
    RETURNING "actionId", extract(epoch FROM now() - "sentAt")::float8 AS "secondsSinceSent"`;
  if (!undo) return;

  const renewing = setInterval(() => void renew(id).catch(() => undefined), RENEW_MS);
  let next: string | undefined;
  try {
    const { kept } = undoPlanOf(await db().action.findUniqueOrThrow({ where: { id: undo.actionId } }));
    if (!kept) return;
    const { secondsSinceSent } = undo;
    let sent = secondsSinceSent !== null;
    const maySend = async (): Promise<boolean> => (sent = await markSent(id));
    const restoration =
      secondsSinceSent === null
        ? await targetOf(kept).restore(kept.handle, { id, maySend })
        : await targetOf(kept).follow(kept.handle, { id, secondsSinceSent });
    // A wait that a shutdown cut short says nothing about the target.
    if (restoration.status === "unknown" && stopping().signal.aborted) return;
    next = await finishUndo(id, undo.actionId, { ...restoration, sent });
  } finally {
    clearInterval(renewing);
  }
  if (next) await runUndo(next);
}

async function renew(id: string): Promise<void> {
  await db().$executeRaw`
    UPDATE "Undo" SET "leaseUntil" = now() + make_interval(secs => ${LEASE_SECONDS}::float8)
    WHERE id = ${id}::uuid AND "endedAt" IS NULL`;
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
  const waiting = await db().$queryRaw<{ id: string }[]>`
    SELECT id FROM "Undo" WHERE "leaseUntil" <= now() ORDER BY "leaseUntil" LIMIT ${AT_ONCE}`;
  for (const { id } of waiting) runUndoSoon(id);
}
