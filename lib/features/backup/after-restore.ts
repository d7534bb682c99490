import { move } from "@/lib/actions/transition";
import { recordEvent } from "@/lib/services/audit/record";
import { seenCheckpoints } from "@/lib/services/audit/seen";
import { OPERATOR, SYSTEM } from "@/lib/services/auth/actor";
import { withdrawCodes } from "@/lib/services/auth/codes";
import type { Backup } from "@/lib/services/backup/read";
import { db, type Tx } from "@/lib/services/db/client";
import { newId } from "@/lib/services/db/ids";
import { judgeHead } from "../audit/head";
import { endStep } from "../incidents/steps/step";
import { stopOpenCanaryRuns } from "../canary/end";
import { wayBack } from "../undo/finish";

const LONGEST_MS = 600_000;
const REASON =
  "It was still open in the backup that this console was restored from. What became of it afterwards is not known.";

/** How many of each were open in the backup. */
export type Closed = Record<
  "actions" | "undos" | "undoWindows" | "grants" | "codes" | "messages" | "trials" | "incidentSteps",
  number
>;

/** Not through `lockAction`, which would run out their timers and so record that nothing ran. */
async function endActions(tx: Tx, now: Date): Promise<number> {
  const open = await tx.action.findMany({
    where: { state: { in: ["held", "approved", "released"] } },
    select: { id: true },
    orderBy: { id: "asc" },
  });
  for (const where of open) {
    const action = await tx.action.findUniqueOrThrow({ where });
    await move({ tx, action, now }, action.state === "released" ? "lost" : "cancelled", {
      actor: SYSTEM,
      reason: REASON,
    });
  }
  // A record that is still on its host comes up for review again, as a new action.
  await tx.stagedWrite.updateMany({ where: { openKey: { not: null } }, data: { openKey: null } });
  await tx.companionJob.deleteMany({ where: { finishedAt: null } });
  return open.length;
}

async function endUndos(tx: Tx, now: Date): Promise<number> {
  const running = await tx.undo.findMany({ where: { endedAt: null }, include: { action: true } });
  for (const { id, action } of running) {
    const [endEventId, status] = [newId(), "failed"] as const;
    const { via, backTo } = await wayBack(tx, id);
    await move({ tx, action, now }, via, {
      id: endEventId,
      backTo,
      actor: SYSTEM,
      reason: REASON,
      facts: { undo: id, status },
    });
    await tx.undo.update({ where: { id }, data: { status, reason: REASON, endedAt: now, endEventId } });
  }
  return running.length;
}

async function endUndoWindows(tx: Tx, now: Date): Promise<number> {
  const windows = await tx.action.updateMany({
    where: { undoUntil: { gt: now }, sealedUndo: { not: null } },
    data: { undoUntil: now },
  });
  await tx.action.updateMany({
    where: { sealedUndo: { not: null } },
    data: { sealedUndo: null, dueAt: null },
  });
  return windows.count;
}

/** A later incident may have needed the settings that these would put back. */
async function endLifts(tx: Tx): Promise<number> {
  const steps = await tx.incidentStep.findMany({
    where: { lifts: true, status: "waiting" },
    include: { incident: true },
  });
  for (const step of steps) await endStep(tx, step.incident, step, "failed", REASON);
  return steps.length;
}

async function endCountedGrants(tx: Tx): Promise<number> {
  const grants = await tx.$queryRaw<{ id: string }[]>`
    UPDATE "Grant" SET "revokedAt" = now(), "revokedBy" = ${SYSTEM.name}
    WHERE "revokedAt" IS NULL AND "expiresAt" > now() AND uses < "maxUses" RETURNING id`;
  for (const { id } of grants)
    await recordEvent(tx, { type: "grant.revoked", actor: SYSTEM, facts: { grant: id } });
  return grants.length;
}

/** Whoever was removed since the backup is back, so nothing acts until `confirmAccess`. A person's freeze stays theirs. */
async function awaitConfirmation(tx: Tx, takenAt: string, now: Date): Promise<void> {
  await tx.session.deleteMany();
  await tx.instance.updateMany({ data: { restoredFrom: takenAt } });
  const { count } = await tx.instance.updateMany({ where: { frozenAt: null }, data: { frozenAt: now } });
  if (count > 0) await recordEvent(tx, { type: "freeze.set", actor: SYSTEM, facts: { cause: "restore" } });
}

/**
 * The console went on after its backup, so whatever could happen only once and was still open may have happened
 * since. This ends all of it and records the restore. Call it before any console starts on the database.
 */
export function closeWhatWasOpen({ header: { takenAt }, sha256 }: Backup): Promise<Closed> {
  return db().$transaction(
    async (tx) => {
      const [{ now }] = await tx.$queryRaw<[{ now: Date }]>`SELECT now()`;
      const waiting = { status: "pending" } as const;
      const closed: Closed = {
        messages: await tx.delivery.count({ where: waiting }),
        actions: await endActions(tx, now),
        undos: await endUndos(tx, now),
        undoWindows: await endUndoWindows(tx, now),
        grants: await endCountedGrants(tx),
        codes: await withdrawCodes(tx, { expiresAt: { gt: now } }),
        incidentSteps: await endLifts(tx),
        trials: await stopOpenCanaryRuns(tx, REASON),
      };
      await awaitConfirmation(tx, takenAt, now);
      // Last, so that nobody hears that a call was cancelled which they may have seen run.
      await tx.delivery.updateMany({ where: waiting, data: { status: "skipped" } });
      await recordEvent(tx, {
        type: "backup.restored",
        actor: OPERATOR,
        facts: { takenAt, sha256, ...closed },
        alert: {
          key: `restored ${now.toISOString()}`,
          message: `This console was restored from a backup of ${takenAt.slice(0, 16).replace("T", " ")} UTC. Repeat any later password change, policy change, quarantine or freeze.`,
        },
      });
      return closed;
    },
    { timeout: LONGEST_MS },
  );
}

/** Why the restored log will not seal, if the data folder or the witness file already shows that. Signs nothing. */
export async function whyLogStops(): Promise<string | undefined> {
  const head = await judgeHead(db(), await seenCheckpoints());
  return head.kind === "broken" ? head.message : undefined;
}
