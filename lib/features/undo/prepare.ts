import { narrowed, notUndoable, targetOf, type UndoPlan } from "@/lib/actions/undo-plan";
import type { Assessment, Call } from "@/lib/core/risk/types";
import { inertLine } from "@/lib/core/text/inert";
import { planFileUndo } from "@/lib/core/undo/plan";
import type { HostAddress } from "@/lib/jobs/companion-queue";
import type { Inspection } from "@/lib/services/targets/connector-inspection";
import type { HostHandle } from "@/lib/jobs/companion-target";

/** The companion that reports an agent's profile. */
export interface Companion extends HostAddress {
  online: boolean;
}

interface Change {
  call: Call;
  assessment: Assessment;
  inspection: Inspection | undefined;
  companion: Companion | null;
  seconds: number;
}

/** What could be undone of a change, before its target has been asked. */
export function planUndo({ call, assessment, inspection, companion, seconds }: Change): UndoPlan {
  if (seconds === 0) return notUndoable("The policy gives no time to undo.");
  if (inspection?.undo) {
    const { extent, why, handle } = inspection.undo;
    return handle
      ? { extent, why: inertLine(why), kept: { subject: "record", handle, seconds } }
      : notUndoable(why);
  }
  if (inspection) return notUndoable(assessment.irreversible ?? "The policy names no way to undo this tool.");

  const { extent, places, ...plan } = planFileUndo(call, assessment);
  // It may quote a path that holds a copy of a secret.
  const why = plan.why && (assessment.maskCopies?.(plan.why) ?? plan.why);
  if (extent === "none") return notUndoable(why);
  if (!companion) return notUndoable("No host companion runs for this agent, so no snapshot can be taken.");
  if (!companion.online) return notUndoable("The host companion is offline, so no snapshot can be taken.");
  const handle: HostHandle = { hostId: companion.hostId, profileId: companion.profileId, places };
  return { extent, why: inertLine(why), kept: { subject: "files", handle, seconds } };
}

/** For a held call: asks the target whether the plan holds, so that the card promises no more than that. */
export async function survey(undoPlan: UndoPlan): Promise<UndoPlan & { filesDeleted?: number }> {
  const { kept } = undoPlan;
  if (!kept) return undoPlan;
  const found = await targetOf(kept).survey(kept.handle);
  if (!found.ok) return notUndoable(found.why);
  const [place, ...others] = (kept.subject === "files" && (kept.handle as HostHandle).places) || [];
  const onlyDeletes =
    place && "does" in place && place.does?.kinds.join() === "delete" && others.length === 0;
  return { ...narrowed(undoPlan, found.leftOut), filesDeleted: onlyDeletes ? found.files : undefined };
}

export async function takeSnapshot(undoPlan: UndoPlan): Promise<UndoPlan> {
  const { kept } = undoPlan;
  if (!kept) return undoPlan;
  const taken = await targetOf(kept).snapshot(kept.handle);
  if (!taken.ok) return notUndoable(taken.why);
  return { ...narrowed(undoPlan, taken.leftOut), kept: { ...kept, handle: taken.handle } };
}
