import { lockAction, move, type Locked } from "@/lib/actions/transition";
import { jobOutcomeSchema, type Job } from "@/lib/core/api/host";
import { TIMES } from "@/lib/core/limits";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { lockProfile, noteHostSeen } from "@/lib/profiles/profile";
import { requireHost, type Actor, type HostActor } from "@/lib/services/auth/actor";
import { db, transaction } from "@/lib/services/db/client";
import type { HostJob, StagedWrite } from "@/lib/services/db/generated/client";
import { isId } from "@/lib/services/db/ids";
import type { Page } from "@/lib/services/db/pages";
import { waitFor, type Wait } from "@/lib/services/db/wait";
import { currentPolicy } from "@/lib/services/policies";
import { finishApply, finishDiscard } from "../staged/finish";
import { openJobDetails } from "../staged/record-key";
import { keepSeconds, keptByHost, openWindow } from "../undo/window";

const JOBS_AT_ONCE = 100;

/** Every job without an outcome, so that a companion which crashed is given its job again. */
export async function listJobs(host: Actor, wait: Wait): Promise<Page<Job>> {
  requireHost(host);
  const jobs = await waitFor({ ...wait, seconds: Math.min(wait.seconds, TIMES.longPoll) }, async () => {
    await noteHostSeen(host);
    const value = await db().hostJob.findMany({
      where: { hostId: host.id, finishedAt: null },
      select: {
        id: true,
        kind: true,
        action: { select: { staged: { select: { actionId: true, sealedJob: true, profile: true } } } },
      },
      orderBy: { id: "asc" },
      take: JOBS_AT_ONCE,
    });
    return { value, done: value.length > 0 };
  });
  const canUndo = jobs.length > 0 && (await currentPolicy()).policy.undoSeconds > 0;
  const keep = canUndo ? await keepSeconds() : undefined;
  const items = jobs.map(({ id, kind, action: { staged } }) => ({
    jobId: id,
    kind,
    home: staged!.profile.home,
    keepSeconds: keep,
    ...openJobDetails(staged!),
  }));
  return { items, next: null };
}

export async function claimJob(host: Actor, id: string): Promise<{ claimed: true }> {
  requireHost(host);
  return withOwnJob(host, id, async (locked, job) => {
    if (job.finishedAt) return new Refusal("conflict", "This job is finished or was withdrawn.");
    if (locked.action.state === "approved")
      await move(locked, "claimed", { actor: host, facts: { digest: locked.action.digest } });
    return { claimed: true };
  });
}

export async function finishJob(host: Actor, id: string, input: unknown): Promise<{ finished: true }> {
  requireHost(host);
  const outcome = parseOrRefuse(jobOutcomeSchema, input);
  return withOwnJob(host, id, async (locked, job, staged) => {
    if (job.finishedAt) return { finished: true };
    if (locked.action.state === "approved") return new Refusal("conflict", "This job has not been claimed.");
    await (job.kind === "apply" ? finishApply : finishDiscard)(host, locked, staged, outcome);
    if (job.kind === "apply" && outcome.status === "done") {
      const handle = { hostId: host.id, profileId: staged.profileId, snapshotId: id };
      await openWindow(locked, await keptByHost(locked.tx, handle, outcome.kept));
    }
    await locked.tx.hostJob.update({ where: { id }, data: { finishedAt: locked.now } });
    return { finished: true };
  });
}

async function withOwnJob<T>(
  host: HostActor,
  id: string,
  work: (locked: Locked, job: HostJob, staged: StagedWrite) => Promise<T | Refusal>,
): Promise<T> {
  const staged = isId(id)
    ? await db().stagedWrite.findFirst({ where: { action: { job: { id, hostId: host.id } } } })
    : null;
  if (!staged) throw new Refusal("not_found", "This host has no such job.");
  return transaction(async (tx) => {
    await lockProfile(tx, staged.profileId);
    const locked = (await lockAction(tx, staged.actionId))!;
    return work(locked, await tx.hostJob.findUniqueOrThrow({ where: { id } }), staged);
  });
}
