import { z } from "zod";
import { isQuarantine } from "@/lib/core/incidents/steps";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { requireAbility, type Actor } from "@/lib/services/auth/actor";
import type { Tx } from "@/lib/services/db/client";
import type { Incident, IncidentStep } from "@/lib/services/db/generated/client";
import { advanceIncident } from "./steps/advance";
import { keepEvidence } from "./evidence";
import { recordFor, withOpenIncident } from "./incident";
import { recordLapses } from "./steps/lapses";
import { findMounts } from "./mounts";
import { planQuarantine, searchesOf } from "./plan";
import { aboutStep, askFor, isPending, isSameSubject, liftOf, type PlannedStep } from "./steps/step";

const incidentSchema = z.object({ id: z.uuid() });

/** Works on the steps as they truly stand, and then sends what was asked for. */
async function withSteps(
  id: string,
  work: (tx: Tx, incident: Incident, steps: IncidentStep[]) => Promise<void>,
): Promise<void> {
  await withOpenIncident(id, async (tx, incident) => {
    await recordLapses(tx, incident);
    await work(tx, incident, await tx.incidentStep.findMany({ where: { incidentId: id } }));
  });
  await advanceIncident(id);
}

async function askOnRecord(tx: Tx, actor: Actor, incident: Incident, planned: PlannedStep[]): Promise<void> {
  for (const step of await askFor(tx, actor, incident, planned))
    await recordFor(tx, incident, { type: "incident.step_asked", actor, ...aboutStep(step) });
}

function stepIn(steps: IncidentStep[], id: string): IncidentStep {
  const step = steps.find((each) => each.id === id);
  if (!step) throw new Refusal("not_found", "The incident has no such step.");
  return step;
}

/** Keeps the evidence, then asks for every step that is not in place or on its way. */
export async function quarantineSkill(actor: Actor, input: unknown): Promise<void> {
  requireAbility(actor, "secure");
  await withSteps(parseOrRefuse(incidentSchema, input).id, async (tx, incident, steps) => {
    const lifts = steps.filter((step) => step.lifts);
    if (lifts.some(isPending))
      throw new Refusal("conflict", "A step is still being put back. Try again when it is done.");
    const mounts = await findMounts(tx, incident);
    await keepEvidence(tx, incident, mounts);
    const standing = steps.filter(
      (step) =>
        isPending(step) || (isQuarantine(step.kind) && step.status === "done" && !liftOf(step, steps)),
    );
    const lifted = steps.filter((step) => !step.lifts && liftOf(step, steps));
    const wanted = [...(await planQuarantine(tx, mounts)).steps, ...lifted].filter(
      (step) => !standing.some((other) => isSameSubject(other, step)),
    );
    if (wanted.length === 0) return;
    await tx.incidentStep.deleteMany({ where: { incidentId: incident.id, lifts: true } });
    const searches = searchesOf(mounts).filter(
      (step) => !standing.some((other) => isSameSubject(other, step)),
    );
    await askFor(tx, actor, incident, [...wanted, ...searches]);
    await recordFor(tx, incident, { type: "incident.quarantined", actor, facts: { steps: wanted.length } });
  });
}

/** Tries a step again. One that has been done by hand meanwhile is found in place. */
export async function retryStep(actor: Actor, input: unknown): Promise<void> {
  requireAbility(actor, "secure");
  const { id, stepId } = parseOrRefuse(incidentSchema.extend({ stepId: z.uuid() }), input);
  await withSteps(id, async (tx, incident, steps) => {
    const step = stepIn(steps, stepId);
    if (step.kind === "roll_back")
      throw new Refusal("invalid", "Pick the version again, to see what would change now.");
    const isOpen =
      step.status === "failed" ||
      step.status === "manual" ||
      (step.kind === "find_loads" && !isPending(step));
    if (!isOpen || (!step.lifts && liftOf(step, steps)))
      throw new Refusal("conflict", "This step needs no other try.");
    await askOnRecord(tx, actor, incident, [step]);
  });
}

/** Takes steps of the quarantine back, as far as this incident changed them. A job goes alone. */
export async function liftSteps(actor: Actor, input: unknown): Promise<void> {
  requireAbility(actor, "secure");
  const schema = incidentSchema.extend({ stepIds: z.array(z.uuid()).min(1, "must name a step").max(1000) });
  const { id, stepIds } = parseOrRefuse(schema, input);
  await withSteps(id, async (tx, incident, steps) => {
    const chosen = [...new Set(stepIds)].map((stepId) => stepIn(steps, stepId));
    if (chosen.some(({ kind, lifts }) => lifts || !isQuarantine(kind)))
      throw new Refusal("invalid", "Only a step of the quarantine can be put back.");
    const resuming = steps.filter((step) => step.kind === "pause_job" && step.lifts && isPending(step));
    if (chosen.some(({ kind }) => kind === "pause_job") && chosen.length + resuming.length > 1)
      throw new Refusal("conflict", "Jobs are resumed one at a time.");
    const lifts = chosen.filter((step) => !liftOf(step, steps)).map((step) => ({ ...step, lifts: true }));
    await askOnRecord(tx, actor, incident, lifts);
  });
}
