import { isSettings } from "./config";

export const JOBS_FILE = "cron/jobs.json";

/** What the scheduler rewrites as jobs run. A field that is not named here counts as part of the job. */
const BOOKKEEPING =
  /^(?:last_\w+|failure_\w+|next_run_at|run_started_at|(?:run|fire)_claim|consecutive_errors|execution_id|latest_execution|monitor_state|(?:model|provider)_snapshot|state)$/;

function definitionOf(job: unknown): unknown {
  if (!isSettings(job)) return job;
  const kept = Object.fromEntries(Object.entries(job).filter(([key]) => !BOOKKEEPING.test(key)));
  if (isSettings(job.repeat)) kept.repeat = { ...job.repeat, completed: undefined };
  // Hermes itself switches off a job that has had its last run.
  if (job.state === "completed" && job.enabled === false) kept.enabled = true;
  return kept;
}

function withSortedKeys(_key: string, value: unknown): unknown {
  if (!isSettings(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** cron/jobs.json without the record of its runs. A file that is no list of jobs is given as it is. */
export function cronDefinitions(bytes: Uint8Array): Uint8Array {
  try {
    const file: unknown = JSON.parse(new TextDecoder().decode(bytes));
    const jobs = isSettings(file) ? file.jobs : file;
    if (!Array.isArray(jobs)) return bytes;
    return Buffer.from(`${JSON.stringify({ jobs: jobs.map(definitionOf) }, withSortedKeys, 2)}\n`);
  } catch {
    return bytes;
  }
}
