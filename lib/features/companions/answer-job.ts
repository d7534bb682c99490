import { lockAction, type Locked } from "@/lib/actions/transition";
import { JOB_ANSWERS, type JobAnswer, type JobKind } from "@/lib/core/api/companion-jobs";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { takenJob } from "@/lib/jobs/companion-queue";
import { lockProfile } from "@/lib/profiles/profile";
import { requireHost, type Actor, type HostActor } from "@/lib/services/auth/actor";
import { transaction, type Tx } from "@/lib/services/db/client";
import type { CompanionJob } from "@/lib/services/db/generated/client";
import { privateTopic, signal } from "@/lib/services/db/signals";
import { sealJson } from "@/lib/services/keys";
import { endCanaryRun } from "../canary/end";
import { finishChange } from "../changes/finish";
import { finishApply, finishDiscard } from "../staged/finish";
import { keepJobsVersion, keepRestoredVersions } from "../versions/from-answers";

/** Nobody waits in a call for a job that has no deadline, so its answer wakes whatever follows it up. */
export const LASTING_JOB_ANSWERED = privateTopic("lasting job answered");

type Recorder<Kind extends JobKind> = (
  tx: Tx,
  host: HostActor,
  job: CompanionJob,
  answer: JobAnswer<Kind>,
) => Promise<unknown>;

/** What is recorded together with an answer, while the profile is locked. */
const RECORDERS: { [Kind in JobKind]?: Recorder<Kind> } = {
  apply: async (tx, host, job, answer) => finishApply(host, await claimedAction(tx, job), job, answer),
  discard: async (tx, host, job, answer) => finishDiscard(host, await claimedAction(tx, job), answer),
  write: async (tx, host, job, answer) => finishChange(host, await claimedAction(tx, job), job, answer),
  canary: (tx, host, { id }, answer) => endCanaryRun(tx, host, id, answer),
  restore: keepRestoredVersions,
  pause_job: (tx, _host, { profileId }, answer) => keepJobsVersion(tx, profileId, answer),
  resume_job: (tx, _host, { profileId }, answer) => keepJobsVersion(tx, profileId, answer),
};

async function claimedAction(tx: Tx, { actionId }: CompanionJob): Promise<Locked> {
  const locked = (await lockAction(tx, actionId!))!;
  if (locked.action.state === "approved") throw new Refusal("conflict", "This job has not been claimed.");
  return locked;
}

/** Only the first answer counts, so a companion may send it again. */
export async function answerJob(host: Actor, id: string, input: unknown): Promise<{ answered: true }> {
  requireHost(host);
  const job = await takenJob(host.id, id);
  const kind = job.kind as JobKind;
  const answer = parseOrRefuse(JOB_ANSWERS[kind], input);
  const record = RECORDERS[kind] as Recorder<JobKind> | undefined;
  // An action's job keeps no answer: the action has the outcome, and raw values last only as long as its undo.
  const sealedAnswer = job.actionId ? null : sealJson(answer, id);
  await transaction(async (tx) => {
    if (record) await lockProfile(tx, job.profileId);
    const finished = await tx.$executeRaw`
      UPDATE "CompanionJob" SET "finishedAt" = now(), "sealedAnswer" = ${sealedAnswer}
      WHERE id = ${id}::uuid AND "finishedAt" IS NULL`;
    if (finished === 0) return;
    await record?.(tx, host, job, answer);
    await signal(tx, privateTopic(id));
    if (!job.expiresAt) await signal(tx, LASTING_JOB_ANSWERED);
  });
  return { answered: true };
}
