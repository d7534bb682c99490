// Whether a change to cron/jobs.json is one that was asked for. Hermes fills in much of a job, so it is never all known.
import type { Settings } from "../hermes/config";
import { parseJobs } from "../incidents/jobs";
import { canonicalJson } from "../json/canonical";
import type { ToolArgs } from "../risk/types";
import { argumentText, fileText, matchOf } from "./text";

const PAUSE_FIELDS = ["enabled", "state", "paused_at", "paused_reason"];

interface JobChange {
  before?: Settings;
  after?: Settings;
}

function differs({ before = {}, after = {} }: JobChange, field: string): boolean {
  return canonicalJson(before[field] ?? null) !== canonicalJson(after[field] ?? null);
}

function changedFields(change: JobChange): string[] {
  return Object.keys({ ...change.before, ...change.after }).filter((field) => differs(change, field));
}

const isPause = (change: JobChange): boolean =>
  changedFields(change).every((field) => PAUSE_FIELDS.includes(field));

/** Undefined if a side does not read, or has two jobs with one id. */
function changedJobs(before: Uint8Array | null, after: Uint8Array | null): JobChange[] | undefined {
  const [had, has] = [before, after].map((bytes) => {
    const jobs = bytes ? parseJobs(bytes)?.jobs : [];
    const byId = new Map(jobs?.map((job) => [job.id, job]));
    return byId.size === jobs?.length ? byId : undefined;
  });
  if (!had || !has) return undefined;
  return [...new Set([...had.keys(), ...has.keys()])]
    .map((id) => ({ before: had.get(id), after: has.get(id) }))
    .filter((change) => changedFields(change).length > 0);
}

function hasPrompt({ prompt }: Settings, args: ToolArgs): boolean {
  const text = fileText(new TextEncoder().encode(typeof prompt === "string" ? prompt : "")) ?? "";
  return matchOf(text.trim(), argumentText(args.prompt)?.trim() ?? "") !== undefined;
}

function asksFor(args: ToolArgs, change: JobChange): boolean {
  const { before, after } = change;
  const action = String(args.action).trim().toLowerCase();
  if (!before) return action === "create" && hasPrompt(after!, args);
  const named = String(args.job_id).toLowerCase();
  if (![before.id, before.name].some((name) => String(name).toLowerCase() === named)) return false;
  if (!after) return action === "remove";
  return action === "update" ? !differs(change, "prompt") || hasPrompt(after, args) : isPause(change);
}

/** Each job that differs was named by a call, or made by one, and has the prompt that the call gave. */
export function areJobsAsked(
  before: Uint8Array | null,
  after: Uint8Array | null,
  calls: ToolArgs[],
): boolean {
  return changedJobs(before, after)?.every((change) => calls.some((args) => asksFor(args, change))) ?? false;
}

/** At most so many jobs have been paused or resumed, and nothing else differs. */
export function arePauses(before: Uint8Array | null, after: Uint8Array | null, count: number): boolean {
  const changes = changedJobs(before, after);
  return changes !== undefined && changes.length <= count && changes.every(isPause);
}
