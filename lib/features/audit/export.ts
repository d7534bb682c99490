import { canExport } from "@/lib/core/api/audit-roles";
import { Refusal } from "@/lib/core/refusal";
import type { NewEvent } from "@/lib/services/audit/events";
import { recordEvent } from "@/lib/services/audit/record";
import type { OwnCheckpoint } from "@/lib/services/audit/signer";
import type { Actor } from "@/lib/services/auth/actor";
import { db } from "@/lib/services/db/client";
import { requeueNewest } from "./check-queue";
import { currentCheckpoint, sealEverything } from "./seal";

const PAGE = 2000;

export function requireExporter(actor: Actor): void {
  if (actor.kind === "operator" || (actor.kind === "person" && canExport(actor.role))) return;
  throw new Refusal(
    "forbidden",
    "Only a person with the role auditor, security or admin can export the log or History.",
  );
}

/** Records a download, and returns a checkpoint that covers it and all that came before. */
export async function recordAndSeal(event: NewEvent): Promise<OwnCheckpoint> {
  const { log } = await currentCheckpoint();
  await recordEvent(db(), event);
  await requeueNewest(log);
  return sealEverything();
}

/** Gives what the database holds, right or wrong: naming a bad record is the verifier's job. */
async function* exportText({ log, size, note }: OwnCheckpoint): AsyncGenerator<string> {
  for (let start = 0; start < size; start += PAGE) {
    const records = await db().$queryRaw<{ index: number; entry: string | null; leaf: string }[]>`
      SELECT index::float8, (SELECT entry FROM "AuditEvent" WHERE id = "eventId"),
        encode(substr(hashes, 1, 32), 'base64') AS leaf
      FROM "AuditLeaf" l WHERE log = ${log} AND index >= ${start} AND index < ${Math.min(size, start + PAGE)}
      ORDER BY l.index`;
    yield records.map((record) => (record.entry === null ? "" : `${JSON.stringify(record)}\n`)).join("");
  }
  yield `${JSON.stringify({ checkpoint: note })}\n`;
}

export interface LogExport {
  records: number;
  /** JSON Lines, a page at a time. Nothing is read until it is asked for, and no connection is held between. */
  text: AsyncGenerator<string>;
}

export async function exportLog(actor: Actor): Promise<LogExport> {
  requireExporter(actor);
  const checkpoint = await recordAndSeal({ type: "audit.exported", actor });
  return { records: checkpoint.size, text: exportText(checkpoint) };
}
