import { type NamedStep, wordsOfStep } from "@/lib/core/incidents/steps";
import { pick } from "@/lib/core/pick";
import { isRefusal } from "@/lib/core/refusal";
import { inertLine } from "@/lib/core/text/inert";
import { OPERATOR, personActor, STRANGER, SYSTEM, type Actor } from "@/lib/services/auth/actor";
import { databaseNow, type Tx } from "@/lib/services/db/client";
import type { Incident, IncidentStep, IncidentStepStatus, Prisma } from "@/lib/services/db/generated/client";
import { newId } from "@/lib/services/db/ids";
import { recordFor } from "../incident";

export type PlannedStep = NamedStep & { profileId: string | null };

export const PENDING: IncidentStepStatus[] = ["waiting", "sent"];

export const isPending = ({ status }: IncidentStep): boolean => PENDING.includes(status);

export const subjectOf = (step: PlannedStep): Pick<PlannedStep, "kind" | "profileId" | "target"> =>
  pick(step, "kind", "profileId", "target");

export function isSameSubject(a: PlannedStep, b: PlannedStep): boolean {
  return a.kind === b.kind && a.profileId === b.profileId && a.target === b.target;
}

/** The step that takes this one back, once someone has asked for that. */
export function liftOf(step: IncidentStep, steps: IncidentStep[]): IncidentStep | undefined {
  return steps.find((other) => other.lifts && isSameSubject(other, step));
}

export async function updateStep(
  tx: Tx,
  { id }: IncidentStep,
  data: Prisma.IncidentStepUpdateInput,
): Promise<void> {
  await tx.incidentStep.update({ where: { id }, data, select: { id: true } });
}

/** Queues each step, anew if it has been tried before. */
export async function askFor(
  tx: Tx,
  actor: Actor,
  incident: Incident,
  planned: PlannedStep[],
): Promise<IncidentStep[]> {
  const personId = actor.kind === "person" ? actor.id : null;
  const fresh = {
    status: "waiting",
    note: null,
    actionId: null,
    personId,
    at: await databaseNow(tx),
  } as const;
  const asked: IncidentStep[] = [];
  for (const step of planned) {
    const key = { ...subjectOf(step), incidentId: incident.id, lifts: step.lifts };
    const { id } = (await tx.incidentStep.findFirst({ where: key })) ?? { id: newId() };
    const data = { ...fresh, label: step.label };
    asked.push(
      await tx.incidentStep.upsert({ where: { id }, create: { id, ...key, ...data }, update: data }),
    );
  }
  return asked;
}

export function aboutStep(step: IncidentStep): {
  facts: Record<string, string | boolean | null>;
  content: { title: string };
} {
  const { kind, lifts, profileId: profile, actionId: change } = step;
  return { facts: { step: kind, lifts, profile, change }, content: { title: wordsOfStep(step).title } };
}

export async function endStep(
  tx: Tx,
  incident: Incident,
  step: IncidentStep,
  status: "done" | "left" | "failed" | "manual",
  why?: string,
): Promise<void> {
  const note = inertLine(why) ?? null;
  await updateStep(tx, step, { status, note, requestId: null, at: await databaseNow(tx) });
  if (step.lifts && (status === "done" || status === "left")) {
    const where = { ...subjectOf(step), incidentId: incident.id, lifts: false };
    await tx.incidentStep.updateMany({ where, data: { sealedUndo: null } });
  }
  const { facts, content } = aboutStep(step);
  await recordFor(tx, incident, {
    type: "incident.step_ended",
    actor: SYSTEM,
    facts: { ...facts, status },
    content: { ...content, note },
  });
}

/** For a step that finds things as it would make them. */
export function endAsFound(tx: Tx, incident: Incident, step: IncidentStep): Promise<void> {
  return step.lifts
    ? endStep(tx, incident, step, "left", "Someone has changed it since, so it stays as they left it.")
    : endStep(tx, incident, step, "done", "It was already so.");
}

/** A refusal ends the steps: as manual if trying again cannot help. Refusals come before any write. */
export async function orEndSteps(
  tx: Tx,
  incident: Incident,
  steps: IncidentStep[],
  work: () => Promise<void>,
): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (!isRefusal(error)) throw error;
    const status = error.code === "conflict" || error.code === "forbidden" ? "failed" : "manual";
    for (const step of steps) await endStep(tx, incident, step, status, error.message);
  }
}

/** With the role that they have now, since a step can wait for a long time. */
export async function askerOf(tx: Tx, { personId }: IncidentStep): Promise<Actor> {
  if (!personId) return OPERATOR;
  const person = await tx.person.findUniqueOrThrow({ where: { id: personId } });
  return person.active ? personActor(person) : STRANGER;
}
