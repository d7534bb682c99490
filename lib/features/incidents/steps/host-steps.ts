import { jobBodySchema, type JobAnswer, type JobBody } from "@/lib/core/api/companion-jobs";
import { parseOrRefuse } from "@/lib/core/refusal";
import { inertLine } from "@/lib/core/text/inert";
import { requireAbility } from "@/lib/services/auth/actor";
import type { Tx } from "@/lib/services/db/client";
import type { Incident, IncidentStep } from "@/lib/services/db/generated/client";
import { newId } from "@/lib/services/db/ids";
import { queueJob } from "@/lib/jobs/companion-queue";
import { sealJson, unsealJson } from "@/lib/services/keys";
import { undoFor } from "./lift";
import { entriesOf, findMounts } from "../mounts";
import { askerOf, endStep, orEndSteps, updateStep } from "./step";

/** Whose pause or lock it is, which after a handover is the other incident. */
interface HostUndo {
  holder: string;
}

async function bodyOf(tx: Tx, incident: Incident, step: IncidentStep, holder: string): Promise<JobBody> {
  const { kind, lifts, target } = step;
  if (kind === "pause_job")
    return { kind: lifts ? "resume_job" : kind, jobId: target, mark: `Countersign incident ${holder}` };
  if (kind === "lock_folder") return { kind: lifts ? "unlock_folder" : kind, skillFolder: target, holder };
  return {
    kind: "find_loads",
    skills: entriesOf(await findMounts(tx, incident))
      .map((entry) => entry.slice(0, 1024))
      .slice(0, 100),
  };
}

/** The job waits for the companion for as long as that takes. */
export async function sendRequest(tx: Tx, incident: Incident, step: IncidentStep): Promise<void> {
  const undo = step.lifts ? await undoFor<HostUndo>(tx, incident, step) : { holder: incident.id };
  if (!undo) return;
  await orEndSteps(tx, incident, [step], async () => {
    requireAbility(await askerOf(tx, step), "secure");
    const body = parseOrRefuse(jobBodySchema, await bodyOf(tx, incident, step, undo.holder));
    const { id: profileId, hostId } = await tx.profile.findUniqueOrThrow({ where: { id: step.profileId! } });
    const id = newId();
    await queueJob(tx, { hostId, profileId }, { id, body });
    await updateStep(tx, step, { status: "sent", requestId: id });
  });
}

export async function collectAnswer(
  tx: Tx,
  incident: Incident,
  step: IncidentStep,
  id: string,
): Promise<void> {
  const job = await tx.companionJob.findUnique({ where: { id } });
  if (!job) return endStep(tx, incident, step, "failed", "The request to the companion was lost.");
  if (!job.sealedAnswer) return;
  await tx.companionJob.delete({ where: { id } });
  const answer = unsealJson<JobAnswer<"pause_job" | "find_loads">>(job.sealedAnswer, id);
  if (answer.status !== "done")
    return endStep(tx, incident, step, answer.status === "refused" ? "manual" : "failed", answer.reason);

  if ("loads" in answer) {
    const loads = answer.loads.map((load) => ({ ...load, session: inertLine(load.session) }));
    await updateStep(tx, step, { sealedData: sealJson(loads, step.id) });
    return endStep(tx, incident, step, "done", answer.note);
  }
  if (step.lifts) return endStep(tx, incident, step, answer.changed ? "done" : "left", answer.note);
  if (answer.changed) await updateStep(tx, step, { sealedUndo: sealJson({ holder: incident.id }, step.id) });
  await endStep(tx, incident, step, answer.ineffective ? "manual" : "done", answer.note);
}
