import { narrowed, notUndoable, targetOf, type FileDraft, type UndoPlan } from "@/lib/actions/undo-plan";
import type { Proposal } from "@/lib/core/api/actions";
import { TIMES } from "@/lib/core/limits";
import type { Assessment, Call } from "@/lib/core/risk/types";
import { inertLine } from "@/lib/core/text/inert";
import { planFileUndo } from "@/lib/core/undo/plan";
import type { HostAddress } from "@/lib/jobs/companion-queue";
import { db } from "@/lib/services/db/client";
import type { Inspection } from "@/lib/services/targets/connector-inspection";
import type { HostHandle } from "@/lib/jobs/companion-target";

/** The companion that reports an agent's profile. */
export interface Companion extends HostAddress {
  online: boolean;
  /** The agent's adapter has just failed to start it. */
  cannotStart?: boolean;
}

interface Change {
  call: Call & Pick<Proposal, "endUnseen">;
  assessment: Assessment;
  inspection: Inspection | undefined;
  companion: Companion | null;
  seconds: number;
}

function endsUnseen({ endUnseen, tool, args }: Change["call"]): boolean {
  // What Claude Code and Gemini CLI call it.
  const inBackground = [args.run_in_background, args.is_background].some(
    (value) => value === true || value === "true",
  );
  return endUnseen === true || (tool === "terminal" && inBackground);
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
  if (endsUnseen(call))
    return notUndoable("The agent will not say when it ends, so what it changes cannot be read back.");
  return planOn(companion, { extent, why: inertLine(why), places, seconds });
}

function planOn(companion: Companion | null, draft: FileDraft): UndoPlan {
  const { places, seconds, ...label } = draft;
  if (!companion?.online) {
    const state = companion?.cannotStart ? "cannot start on the agent's machine" : "is offline";
    const cause = companion ? `The host companion ${state}` : "No host companion runs for this agent";
    return { ...notUndoable(`${cause}, so no snapshot can be taken.`), draft };
  }
  const handle: HostHandle = { hostId: companion.hostId, profileId: companion.profileId, places };
  return { ...label, kept: { subject: "files", handle, seconds }, draft };
}

/** For a call that has waited, during which a companion may have come or gone. */
export async function planAgain(agentId: string, draft: FileDraft): Promise<UndoPlan> {
  const [companion = null] = await db().$queryRaw<Companion[]>`
    SELECT h.id AS "hostId", p.id AS "profileId",
      coalesce(abs(extract(epoch FROM now() - h."lastSeenAt")) < ${TIMES.agentSilence}::int, false) AS online
    FROM "Profile" p JOIN "Host" h ON h.id = p."hostId" WHERE p."agentId" = ${agentId}::uuid
    ORDER BY h."lastSeenAt" DESC NULLS LAST LIMIT 1`;
  return planOn(companion, draft);
}

/** For a held call: asks the target whether the plan holds, so that the card promises no more than that. */
export async function survey(undoPlan: UndoPlan): Promise<UndoPlan & { filesDeleted?: number }> {
  const { kept } = undoPlan;
  if (!kept) return undoPlan;
  const found = await targetOf(kept).survey(kept.handle);
  if (!found.ok) return { ...notUndoable(found.why), draft: undoPlan.draft };
  const [place, ...others] = (kept.subject === "files" && (kept.handle as HostHandle).places) || [];
  const onlyDeletes =
    place && "does" in place && place.does?.kinds.join() === "delete" && others.length === 0;
  return { ...narrowed(undoPlan, found.leftOut), filesDeleted: onlyDeletes ? found.files : undefined };
}

/** It is whole if it left out nothing that it was asked to keep. */
export type Snapshot = UndoPlan & { isWhole?: boolean };

export async function takeSnapshot({ draft: _spent, ...undoPlan }: UndoPlan): Promise<Snapshot> {
  const { kept } = undoPlan;
  if (!kept) return undoPlan;
  const taken = await targetOf(kept).snapshot(kept.handle);
  if (!taken.ok) return notUndoable(taken.why);
  return {
    ...narrowed(undoPlan, taken.leftOut),
    kept: { ...kept, handle: taken.handle },
    isWhole: !taken.leftOut,
  };
}
