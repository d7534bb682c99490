import type { StagedRecord } from "@/lib/core/api/companion-jobs";
import type { Tx } from "@/lib/services/db/client";
import type { StagedWrite } from "@/lib/services/db/generated/client";
import { keyedHash, sealJson, unsealJson } from "@/lib/services/keys";

/** A record that was rewritten is another record, and needs a decision of its own. */
export function recordKey(
  profileId: string,
  { subsystem, id, recordHash }: Omit<StagedRecord, "changeDigest">,
): string {
  return keyedHash("digest", JSON.stringify([profileId, subsystem, id, recordHash]));
}

/** From here on, this action no longer stands for the record. If the record is still there, it gets a new one. */
export async function releaseRecord(tx: Tx, actionId: string): Promise<void> {
  await tx.stagedWrite.update({ where: { actionId }, data: { openKey: null }, select: { actionId: true } });
}

export function sealJobDetails(actionId: string, details: StagedRecord): Uint8Array<ArrayBuffer> {
  return sealJson(details, actionId);
}

export function openJobDetails({
  actionId,
  sealedJob,
}: Pick<StagedWrite, "actionId" | "sealedJob">): StagedRecord {
  return unsealJson<StagedRecord>(sealedJob, actionId);
}
