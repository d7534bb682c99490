import { secondsInSession } from "@/lib/actions/session-families";
import type { Locked } from "@/lib/actions/transition";
import {
  narrowed,
  notUndoable,
  targetOf,
  undoColumns,
  undoPlanOf,
  type UndoPlan,
} from "@/lib/actions/undo-plan";
import type { Kept as HostKept } from "@/lib/core/api/companion-jobs";
import { shownPath } from "@/lib/core/files/view";
import { TIMES } from "@/lib/core/limits";
import { secondsAfter } from "@/lib/core/time";
import { CHANGED_NOTHING, CHANGED_NOTHING_COVERED } from "@/lib/core/undo/labels";
import { describeLostWork, describeUndo, maskDifferences } from "@/lib/core/undo/show";
import { countByTick, isOnlyByTick, staying } from "@/lib/core/undo/ticks";
import type { Differences } from "@/lib/core/undo/types";
import { recordEvent } from "@/lib/services/audit/record";
import { SYSTEM } from "@/lib/services/auth/actor";
import type { Tx } from "@/lib/services/db/client";
import type { Action } from "@/lib/services/db/generated/client";
import { currentPolicy } from "@/lib/services/policies";
import type { HostHandle } from "@/lib/jobs/companion-target";
import type { Ending, LostWork } from "@/lib/services/targets/target";

/** A snapshot outlives its window by this much, so that a click in the last second still finds it. */
export const SLACK_SECONDS = 120;

const NOT_READ_BACK =
  "The host companion has not said what it changed. It is asked again for an hour, and the undo opens if it does.";

export type ReadBack = UndoPlan & { differences?: Differences; lostWork?: LostWork; isUnchanged?: boolean };

function withDifferences(undoPlan: UndoPlan, found: Differences): ReadBack {
  const kept = undoPlan.kept!;
  if (found.total === 0) {
    const why = undoPlan.extent === "full" ? CHANGED_NOTHING : `${CHANGED_NOTHING_COVERED} ${undoPlan.why}`;
    return { ...notUndoable(why), isUnchanged: true };
  }
  const differences = maskDifferences(kept.subject, found);
  const rawNames = staying(found)
    .map(({ name }): [string, string] => [shownPath(name), name])
    .filter(([shown, raw]) => shown !== raw);
  const restores = describeUndo(kept.subject, differences);
  return { ...undoPlan, kept: { ...kept, restores, ...(rawNames.length > 0 && { rawNames }) }, differences };
}

/** Asks the target what the action left. Without that there is nothing to check an undo against. */
export async function readBack(action: Action, ending: Ending): Promise<ReadBack> {
  const { kept: stored, ...label } = undoPlanOf(action);
  const { unread, ...kept } = stored!;
  const undoPlan = unread?.label ?? label;
  const keepSeconds = kept.seconds + SLACK_SECONDS;
  const sessionSeconds = kept.subject === "files" ? await secondsInSession(action) : undefined;
  const read = await targetOf(kept).readBack(kept.handle, { ...ending, keepSeconds, sessionSeconds });
  if (!read.ok && read.isSilent) {
    const { endedAt, secondsLate } = ending;
    const awaited = {
      label: { extent: undoPlan.extent, why: undoPlan.why },
      ending: { endedAt, secondsLate },
    };
    return { ...notUndoable(NOT_READ_BACK), kept: { ...kept, unread: awaited } };
  }
  if (!read.ok) return notUndoable(read.why);
  if (read.leftOut && read.differences.total === 0) return notUndoable(read.leftOut);
  const found = { ...narrowed(undoPlan, read.leftOut), kept: { ...kept, handle: read.handle } };
  return { ...withDifferences(found, read.differences), lostWork: read.lostWork };
}

/** How long the companion should keep the snapshot of a write that it makes itself. */
export async function keepSeconds(tx?: Tx): Promise<number> {
  return (await currentPolicy(tx)).policy.undoSeconds + SLACK_SECONDS;
}

/** The companion reads back its own writes, and says with the outcome what it kept. */
export async function keptByHost(tx: Tx, handle: HostHandle, told: HostKept | undefined): Promise<ReadBack> {
  if (!told || "whyNot" in told) return notUndoable(told?.whyNot ?? "The host companion kept no snapshot.");
  const seconds = (await currentPolicy(tx)).policy.undoSeconds;
  return withDifferences({ extent: "full", kept: { subject: "files", handle, seconds } }, told.differences);
}

/** Starts the undo window of an action that has just ended, or records why it has none. */
export async function openWindow(
  locked: Locked,
  { differences, lostWork, ...undoPlan }: ReadBack,
): Promise<void> {
  const { tx, action, now } = locked;
  if (undoPlan.kept?.unread) {
    const data = { ...undoColumns(action.id, undoPlan), dueAt: secondsAfter(now, TIMES.outcome) };
    await tx.action.updateMany({ where: { id: action.id }, data });
    return void (locked.action = { ...action, ...data });
  }
  const undoUntil = undoPlan.kept ? secondsAfter(now, undoPlan.kept.seconds) : null;
  const byTick = differences && countByTick(differences);
  const ticks = byTick ? { undoByTick: byTick, undoOnlyByTick: isOnlyByTick(differences) } : {};
  const data = { ...undoColumns(action.id, undoPlan), ...ticks, undoUntil, dueAt: undoUntil };
  // Whoever approved a call sees on its card what it did. Nobody is looking at one that was released.
  const isUnseen = action.kind === "tool_call" && action.verdict === "allow";
  const alert =
    isUnseen && lostWork
      ? { key: `lost work ${action.id}`, message: `“${action.headline}” ${describeLostWork(lostWork)}` }
      : undefined;
  await tx.action.updateMany({ where: { id: action.id }, data });
  await recordEvent(tx, {
    type: "action.read_back",
    actor: SYSTEM,
    actionId: action.id,
    facts: { extent: undoPlan.extent, undoUntil: undoUntil?.toISOString(), lostFiles: lostWork?.files },
    content: { differences, reason: undoPlan.why },
    alert,
    quiet: isUnseen && !alert,
  });
  locked.action = { ...action, ...data };
}
