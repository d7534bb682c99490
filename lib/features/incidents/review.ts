import { z } from "zod";
import type { Canary } from "@/lib/core/api/incidents";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { makeVisible } from "@/lib/core/text/escape";
import { inertLine } from "@/lib/core/text/inert";
import { maskText } from "@/lib/core/text/mask";
import { isOnline } from "@/lib/profiles/profile";
import { requireAbility, type Actor } from "@/lib/services/auth/actor";
import { databaseNow, type Tx } from "@/lib/services/db/client";
import { Prisma, type Incident } from "@/lib/services/db/generated/client";
import { sealJson } from "@/lib/services/keys";
import { assessmentOf } from "./assess";
import { keepEvidence } from "./evidence";
import { findIncident, recordFor, withOpenIncident } from "./incident";
import { findMounts } from "./mounts";
import { advanceIncident } from "./steps/advance";
import { recordLapses } from "./steps/lapses";
import { endStep, PENDING } from "./steps/step";
import { canaryRunFor } from "./canary-run";

const reviewSchema = z.object({
  id: z.uuid(),
  cause: z.string().trim().min(1, "must say what happened").max(4000),
  /** Left out, the recorded result stays. */
  canary: z
    .union([
      z.object({ trialId: z.uuid() }),
      z.object({ passed: z.boolean(), summary: z.string().trim().max(500) }),
    ])
    .nullish(),
});
export type Review = z.input<typeof reviewSchema>;

async function canaryOf(tx: Tx, incident: Incident, given: NonNullable<Review["canary"]>): Promise<Canary> {
  if (!("trialId" in given))
    return { passed: given.passed, summary: inertLine(given.summary), trialId: null };
  const run = await canaryRunFor(tx, incident);
  if (run?.id !== given.trialId)
    throw new Refusal("conflict", "That is no longer the skill’s latest canary run. Look again.");
  return { passed: run.passed, summary: run.summary, trialId: run.id };
}

export async function recordReview(actor: Actor, input: unknown): Promise<void> {
  requireAbility(actor, "secure");
  const review = parseOrRefuse(reviewSchema, input);
  await withOpenIncident(review.id, async (tx, incident) => {
    const cause = makeVisible(maskText(review.cause.replaceAll("\r\n", "\n")));
    const canary = review.canary && (await canaryOf(tx, incident, review.canary));
    await tx.incident.update({
      where: { id: incident.id },
      data: { cause, canary: canary === null ? Prisma.DbNull : canary },
    });
    await recordFor(tx, incident, {
      type: "incident.reviewed",
      actor,
      facts: { canaryPassed: canary?.passed, trial: canary?.trialId },
      content: { cause, canary: canary?.summary },
    });
  });
}

/** A host that never returns must not keep an incident open for ever. */
async function giveUpWaiting(tx: Tx, incident: Incident, now: Date): Promise<void> {
  for (const step of await tx.incidentStep.findMany({
    where: { incidentId: incident.id, status: { in: PENDING } },
  })) {
    const profile =
      step.profileId &&
      (await tx.profile.findUnique({ where: { id: step.profileId }, include: { host: true } }));
    if (!profile || isOnline(profile.host, now))
      throw new Refusal("conflict", "A step is still on its way. Close the incident when it has ended.");
    if (step.requestId) await tx.companionJob.deleteMany({ where: { id: step.requestId } });
    const fate = step.actionId ? "The change is still queued for it." : "The request was withdrawn.";
    await endStep(
      tx,
      incident,
      step,
      "manual",
      `The companion was offline when the incident was closed. ${fate}`,
    );
  }
}

/** Fixes the record. What has not been put back stays in place. */
export async function closeIncident(actor: Actor, input: unknown): Promise<void> {
  requireAbility(actor, "secure");
  const { id } = parseOrRefuse(z.object({ id: z.uuid() }), input);
  await advanceIncident(id);
  const assessment = await assessmentOf(await findIncident(id));
  await withOpenIncident(id, async (tx, incident) => {
    if (!incident.cause) throw new Refusal("invalid", "Record the cause first.");
    const closedAt = await databaseNow(tx);
    await giveUpWaiting(tx, incident, closedAt);
    await recordLapses(tx, incident);
    await keepEvidence(tx, incident, await findMounts(tx, incident));
    const sealedLast = sealJson({ v: 1, assessment }, id);
    await tx.incident.update({
      where: { id },
      data: { openKey: null, closedAt, closedBy: actor.name, sealedLast },
    });
    await recordFor(tx, incident, {
      type: "incident.closed",
      actor,
      facts: { sessions: assessment.sessions.length },
    });
  });
}
