import { inertLine } from "@/lib/core/text/inert";
import type { Tx } from "@/lib/services/db/client";
import type { Incident, IncidentStep } from "@/lib/services/db/generated/client";
import { sealJson, unsealJson } from "@/lib/services/keys";
import { endStep, isPending, subjectOf, updateStep } from "./step";

/** Another incident's step that needs the same thing. One that was closed with it in place, meanwhile, meant it to stay. */
async function otherNeed(
  tx: Tx,
  incident: Incident,
  step: IncidentStep,
): Promise<(IncidentStep & { incident: Incident }) | undefined> {
  const others = await tx.incidentStep.findMany({
    where: {
      ...subjectOf(step),
      incidentId: { not: incident.id },
      incident: { OR: [{ closedAt: null }, { closedAt: { gt: incident.createdAt } }] },
    },
    include: { incident: true },
    orderBy: { incident: { closedAt: { sort: "desc", nulls: "first" } } },
  });
  const lifted = others.filter(({ lifts }) => lifts).map(({ incidentId }) => incidentId);
  return others.find(({ incidentId }) => !lifted.includes(incidentId));
}

/**
 * How to take a step back, if that is this incident's to do, and to do now. Otherwise the lift has ended, or waits
 * for the step itself to end.
 */
export async function undoFor<Undo>(
  tx: Tx,
  incident: Incident,
  lift: IncidentStep,
): Promise<Undo | undefined> {
  const step = await tx.incidentStep.findFirstOrThrow({
    where: { ...subjectOf(lift), incidentId: incident.id, lifts: false },
  });
  if (isPending(step)) return undefined;
  if (!step.sealedUndo) {
    await endStep(tx, incident, lift, "left", "This incident did not change it, so it stays as it is.");
    return undefined;
  }
  const undo = unsealJson<Undo>(step.sealedUndo, step.id);
  // A folder holds many skills, so the companion counts who needs it.
  const other = step.kind === "lock_folder" ? undefined : await otherNeed(tx, incident, step);
  if (!other) return undo;
  if (!other.sealedUndo) await updateStep(tx, other, { sealedUndo: sealJson(undo, other.id) });
  await endStep(
    tx,
    incident,
    lift,
    "left",
    `It stays, because the incident for ${inertLine(other.incident.skill)} needs it too.`,
  );
  return undefined;
}
