import { restartSchema } from "@/lib/core/api/audit";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { plainLine } from "@/lib/core/text/inert";
import { recordEvent } from "@/lib/services/audit/record";
import { seenCheckpoints, supersede } from "@/lib/services/audit/seen";
import { logKey } from "@/lib/services/audit/signer";
import { requireAbility, type Actor } from "@/lib/services/auth/actor";
import { db } from "@/lib/services/db/client";
import { listFindings } from "./findings";
import { judgeHead, readHead } from "./head";
import { lockSealer, startLog } from "./seal";

const QUEUEING_MS = 60_000;

/**
 * The way on after a restore or tampering. The events as they now stand go into a tree with another name and
 * another key, so that nothing is ever signed against what the old one's checkpoints say.
 */
export async function restartLog(actor: Actor, input: unknown): Promise<string> {
  requireAbility(actor, "manage");
  const reason = plainLine(parseOrRefuse(restartSchema, input).reason, 1000);
  const before = await readHead();
  const old = before.kind === "broken" ? before.log : before.kind === "sound" ? before.checkpoint.log : 1;
  if (before.kind !== "broken" && (await listFindings(old)).length === 0)
    throw new Refusal("conflict", "Nothing is known to be wrong with the log, so it goes on as it is.");

  const seen = await seenCheckpoints();
  const started = await db().$transaction(
    async (tx) => {
      await lockSealer(tx);
      const head = await judgeHead(tx, seen);
      if (head.kind === "sound" && head.checkpoint.log !== old)
        throw new Refusal("conflict", "Someone else has just started a new log.");
      const [{ log }] = await tx.$queryRaw<[{ log: number }]>`
        SELECT greatest(${old}::int, (SELECT max(number) FROM "AuditLog"), (SELECT max(log) FROM "AuditLeaf"),
          (SELECT max(log) FROM "AuditCheckpoint"), (SELECT max(log) FROM "AuditFinding")) + 1 AS log`;
      const [{ inherited }] = await tx.$queryRaw<[{ inherited: number }]>`
        WITH queued AS (
          INSERT INTO "AuditPending" (serial, "eventId") SELECT serial, id FROM "AuditEvent" ON CONFLICT DO NOTHING)
        SELECT count(*)::float8 AS inherited FROM "AuditEvent"`;
      await recordEvent(tx, {
        type: "audit.restarted",
        actor,
        facts: { log, inherited, key: logKey(log, 1).text },
        content: { reason },
        alert: {
          key: "audit.restarted",
          message: `${actor.name} started a new audit log, with a new key: “${reason}”`,
        },
      });
      return startLog(tx, log, inherited);
    },
    { timeout: QUEUEING_MS },
  );
  await supersede(seen, started);
  return logKey(started.log, started.generation).text;
}
