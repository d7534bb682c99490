import type { JobOutcome } from "@/lib/core/api/host";
import { nextState } from "@/lib/core/gate/lifecycle";
import type { FileChange } from "@/lib/core/staged/types";
import { recordEvent } from "@/lib/services/audit/record";
import type { HostActor } from "@/lib/services/auth/actor";
import type { StagedWrite } from "@/lib/services/db/generated/client";
import { inertLine } from "../gate/shown";
import { move, type Locked } from "../gate/transition";
import { addVersions } from "../versions/add";
import { releaseRecord } from "./record-key";

export function filesOf({ files }: Pick<StagedWrite, "files">): FileChange<string>[] {
  return files as unknown as FileChange<string>[];
}

/** Cancels a write that the host has not claimed, with its job. One that it has claimed waits for its outcome. */
export async function withdrawWrite(locked: Locked, host: HostActor, reason: string): Promise<void> {
  const { tx, action, now } = locked;
  const job = await tx.hostJob.findUnique({ where: { actionId: action.id } });
  const cancellable = nextState(action.state, "cancelled") !== undefined;
  if (cancellable) {
    await move(locked, "cancelled", { actor: host, reason });
    await tx.hostJob.updateMany({ where: { actionId: action.id }, data: { finishedAt: now } });
  }
  if (cancellable || job?.finishedAt) await releaseRecord(tx, action.id);
}

export async function finishApply(
  host: HostActor,
  locked: Locked,
  staged: StagedWrite,
  outcome: JobOutcome,
): Promise<void> {
  const { tx, action, now } = locked;
  const said = inertLine(outcome.reason) ?? "";
  await releaseRecord(tx, action.id);
  if (outcome.status === "done") {
    await move(locked, "settled", { actor: host });
    const changes = filesOf(staged).map((file) => ({
      ...file,
      source: "approved" as const,
      actionId: action.id,
    }));
    await addVersions(tx, staged.profileId, changes, now);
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
    const why =
      outcome.status === "stale"
        ? "The files changed after this was reviewed, so nothing was written."
        : "The files are as they were.";
    await move(locked, "failed", { actor: host, reason: `${why} ${said}`.trim() });
  }
}

/** A record that could not be removed stays bound to its rejection, so that it is not put up for review again. */
export async function finishDiscard(
  host: HostActor,
  { tx, action }: Locked,
  _staged: StagedWrite,
  outcome: JobOutcome,
): Promise<void> {
  const event = { actor: host, actionId: action.id };
  if (outcome.status === "done" || outcome.status === "stale") await releaseRecord(tx, action.id);
  if (outcome.status === "done") return recordEvent(tx, { ...event, type: "action.record_removed" });
  const message = `The record of the rejected write “${action.headline}” is still on ${host.name}, where Hermes could apply it.`;
  await recordEvent(tx, {
    ...event,
    type: "action.host_failed",
    content: { reason: `The record was not removed. ${inertLine(outcome.reason) ?? ""}`.trim() },
    alert: outcome.status === "stale" ? undefined : { key: `record left ${action.id}`, message },
  });
}
