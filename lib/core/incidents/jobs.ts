// Hermes's cron jobs: which of them use a skill, and a job as Hermes leaves it when it pauses or resumes one.
import { scalarText, isSettings, type Settings } from "../hermes/config";
import { Refusal } from "../refusal";
import { isInSkill, refersToSkill } from "../risk/quarantine";
import { isTruthy } from "../text/python";

export interface JobsFile {
  /** The whole file, of which `jobs` are parts. */
  data: Settings;
  jobs: Settings[];
}

/** Hermes also reads a bare list, and writes it back as a mapping. */
export function parseJobs(bytes: Uint8Array): JobsFile | undefined {
  try {
    const parsed: unknown = JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
    const data = isSettings(parsed) ? parsed : { jobs: parsed };
    return Array.isArray(data.jobs) ? { data, jobs: data.jobs.filter(isSettings) } : undefined;
  } catch {
    return undefined;
  }
}

/** A job that has had its last run is reported like one that can run, so only the host can tell. */
export const JOB_HAS_ENDED = "It has had its last run.";

export function canRun({ enabled = true, state, paused_at }: Settings): boolean {
  return isTruthy(enabled) && state !== "paused" && !isTruthy(paused_at);
}

/** `entries` are the skill's names and shared folders. A job's script runs without loading anything. */
export function usesSkill(job: Settings, entries: string[]): boolean {
  const texts = (...values: unknown[]): string[] => values.flat().filter((each) => typeof each === "string");
  return entries.some(
    (entry) =>
      texts(job.skills ?? job.skill).some((reference) => refersToSkill(reference, entry)) ||
      texts(job.script, job.monitor_script, job.workdir).some((path) => isInSkill(path, entry)),
  );
}

export const hermesTime = (at: Date): string => at.toISOString().replace("Z", "000+00:00");

export function pausedFields(reason: string, now: Date): Settings {
  return { enabled: false, state: "paused", paused_at: hermesTime(now), paused_reason: reason };
}

/** With no `next_run_at`, the scheduler works it out from now, and so makes up no run that was missed. */
export function resumedFields({ schedule }: Settings, now: Date): Settings {
  const runAt = isSettings(schedule) && schedule.kind === "once" ? scalarText(schedule.run_at) : null;
  if (runAt !== null && !(Date.parse(runAt) > now.getTime()))
    throw new Refusal("invalid", "It was to run once, at a time that has passed. Give it a new time.");
  return {
    enabled: true,
    state: "scheduled",
    paused_at: null,
    paused_reason: null,
    failure_streak: 0,
    failure_backoff_skips: null,
    next_run_at: runAt,
  };
}
