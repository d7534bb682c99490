import { move, type Locked } from "@/lib/actions/transition";
import type { JobOutcome } from "@/lib/core/api/companion-jobs";
import { nextState } from "@/lib/core/gate/lifecycle";
import type { FileChange } from "@/lib/core/staged/types";
import { inertLine } from "@/lib/core/text/inert";
import { addVersions } from "@/lib/profiles/add-version";
import { recordEvent } from "@/lib/services/audit/record";
import type { HostActor } from "@/lib/services/auth/actor";
import type { CompanionJob, StagedWrite } from "@/lib/services/db/generated/client";
import { keptByHost, openWindow } from "../undo/window";
import { releaseRecord } from "./record-key";

const ALREADY_GONE =
  "It was rejected, but its record was already gone from the host. If Hermes applied it, Versions shows that.";

export function filesOf({ files }: Pick<StagedWrite, "files">): FileChange<string>[] {
  return files as unknown as FileChange<string>[];
}

/** Cancels a write that the companion has not claimed, with its job. One that it has claimed waits for its outcome. */
export async function withdrawWrite(locked: Locked, host: HostActor, reason: string): Promise<void> {
  const { tx, action, now } = locked;
  const job = await tx.companionJob.findUnique({ where: { actionId: action.id } });
  const cancellable = nextState(action.state, "cancelled") !== undefined;
  if (cancellable) {
    await move(locked, "cancelled", { actor: host, reason });
    await tx.companionJob.updateMany({ where: { actionId: action.id }, data: { finishedAt: now } });
  }
  if (cancellable || job?.finishedAt) await releaseRecord(tx, action.id);
}

export async function finishApply(
  host: HostActor,
  locked: Locked,
  { id, profileId }: CompanionJob,
  outcome: JobOutcome,
): Promise<void> {
  const { tx, action, now } = locked;
  const said = inertLine(outcome.reason) ?? "";
  await releaseRecord(tx, action.id);
  if (outcome.status === "done") {
    await move(locked, "settled", { actor: host });
    const staged = await tx.stagedWrite.findUniqueOrThrow({ where: { actionId: action.id } });
    const changes = filesOf(staged).map((file) => ({
      ...file,
      source: "approved" as const,
      actionId: action.id,
    }));
    await addVersions(tx, profileId, changes, now, action.holdEndedAt);
    await openWindow(
      locked,
      await keptByHost(tx, { hostId: host.id, profileId, snapshotId: id }, outcome.kept),
    );
  } else if (outcome.status === "unknown") {
    const reason = `The host could neither finish this write nor take it back. ${said}`.trim();
    const alert = {
      key: `unfinished ${action.id}`,
      message: `“${action.headline}” may be partly applied. Check its files.`,
    };
    if (action.state === "released") await move(locked, "lost", { actor: host, reason, alert });
    else
      await recordEvent(tx, {
        type: "action.host_failed",
        actor: host,
        actionId: action.id,
        content: { reason },
        alert,
      });
  } else {
    await move(locked, "failed", { actor: host, reason: said || "Nothing was changed." });
  }
}

/** A record that is still there is put up for review again, which is also the way to retry. */
export async function finishDiscard(
  host: HostActor,
  { tx, action }: Locked,
  outcome: JobOutcome,
): Promise<void> {
  const event = { actor: host, actionId: action.id };
  await releaseRecord(tx, action.id);
  if (outcome.status === "done") return recordEvent(tx, { ...event, type: "action.record_removed" });
  const gone = outcome.status === "gone";
  if (gone) await tx.action.updateMany({ where: { id: action.id }, data: { discrepancy: ALREADY_GONE } });
  await recordEvent(tx, {
    ...event,
    type: "action.host_failed",
    content: {
      reason: gone
        ? ALREADY_GONE
        : `The record is up for review again. ${inertLine(outcome.reason) ?? ""}`.trim(),
    },
  });
}
