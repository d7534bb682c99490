import { join } from "node:path";
import type { JobAnswer, JobBody } from "@/lib/core/api/companion-jobs";
import { cronDefinitions, JOBS_FILE } from "@/lib/core/hermes/cron";
import {
  canRun,
  hermesTime,
  JOB_HAS_ENDED,
  parseJobs,
  pausedFields,
  resumedFields,
} from "@/lib/core/incidents/jobs";
import { Refusal } from "@/lib/core/refusal";
import { sha256 } from "@/lib/core/sha256";
import type { Bounds } from "../companion/bounds";
import { locateSingle } from "../companion/reported";
import type { HermesHome } from "../hermes/home";
import type { WriteContext } from "../jobs/writer";
import { withLocks } from "../commit/locks";

const LOCK = "cron/.jobs.lock";
const LARGEST = 32 * 2 ** 20;

type Body = Extract<JobBody, { kind: "pause_job" | "resume_job" }>;
type Answer = JobAnswer<Body["kind"]>;

const left = (note: string): Answer => ({ status: "done", changed: false, note });

function rewrite(bounds: Bounds, file: string, { kind, jobId, mark }: Body): Answer {
  const before = bounds.read(file, LARGEST);
  const parsed = before ? parseJobs(before) : { data: {}, jobs: [] };
  if (!parsed) throw new Refusal("invalid", `${JOBS_FILE} is not a JSON list of jobs, so it was left alone.`);
  const job = parsed.jobs.find(({ id }) => String(id) === jobId);
  if (!job) return left("The job no longer exists.");

  const isOurs = !canRun(job) && job.paused_reason === mark;
  const now = new Date();
  if (kind === "pause_job") {
    // The same job comes again if its answer was lost.
    if (isOurs) return { status: "done", changed: true };
    if (!canRun(job)) return left(job.state === "completed" ? JOB_HAS_ENDED : "It was already paused.");
    Object.assign(job, pausedFields(mark, now));
  } else {
    if (canRun(job)) return left("It has already been resumed.");
    if (!isOurs) return left("Someone else has paused it since, so it stays paused.");
    Object.assign(job, resumedFields(job, now));
  }

  const text = JSON.stringify({ ...parsed.data, updated_at: hermesTime(now) }, null, 2);
  bounds.write(file, text);
  const after = bounds.read(file, LARGEST);
  if (after?.toString() !== text) throw new Refusal("conflict", `${JOBS_FILE} did not read back as written.`);
  return { status: "done", changed: true, jobsFile: sha256(cronDefinitions(after)) };
}

/** Pauses or resumes one job, under the lock that Hermes takes to rewrite its jobs. */
export function switchJob(
  { bounds, lockSeconds }: WriteContext,
  profile: HermesHome,
  body: Body,
): Promise<Answer> {
  const file = locateSingle(bounds, profile, JOBS_FILE);
  const lock = bounds.locateContent(join(profile.path, LOCK));
  return withLocks(bounds, profile, [lock], () => rewrite(bounds, file, body), lockSeconds);
}
