// The checks' progress as text, which an adapter carries from call to call so that the console keeps nothing.
import { z } from "zod";
import { merged } from "../merged";
import { JobLedger } from "./jobs";
import { newProgress, type ConductState } from "./progress";
import { decoded } from "./transcript";

/** Of more, the oldest are forgotten, so that the state stays small however long the conversation. */
export const MOST_JOBS = 50;
/** Jobs' ids and tools come from results, and go into reminders and the record. */
const NAME = /^[\w.-]{1,80}$/;

const name = z.string().regex(NAME);
const turn = z.int().nonnegative();

const stateSchema = z.object({
  v: z.literal(1),
  turn,
  needsBearings: z.boolean(),
  exchange: z.object({
    since: turn,
    intent: z.enum(["question", "stop", "request"]),
    hasPlan: z.boolean(),
    hasAsked: z.boolean(),
    hasOverstepped: z.boolean(),
    hasMovedOn: z.boolean(),
  }),
  open: z.array(z.object({ turn, tool: name, id: name.optional() })).max(MOST_JOBS),
  ended: z.array(name).max(MOST_JOBS),
  warnedAt: turn.optional(),
});

export interface Carried extends ConductState {
  /** The reply that was last warned, so that its other calls are not. */
  warnedAt?: number;
}

export function plainJobs({ jobs }: ConductState): z.output<typeof stateSchema>["open"] {
  return jobs.open.slice(-MOST_JOBS).map(({ turn, tool, id }) => ({
    turn,
    tool: NAME.test(tool) ? tool : "unknown",
    id: id !== undefined && NAME.test(id) ? id : undefined,
  }));
}

export function packed(carried: Carried): string {
  const { jobs, ...rest } = carried;
  const ended = [...jobs.ended].filter((id) => NAME.test(id)).slice(-MOST_JOBS);
  const state: z.input<typeof stateSchema> = { v: 1, ...rest, open: plainJobs(carried), ended };
  return JSON.stringify(state);
}

/** Undefined for a state that this console did not write. No state is a conversation's start. */
export function unpacked(state: string | undefined): Carried | undefined {
  if (state === undefined) return newProgress();
  const { data } = stateSchema.safeParse(decoded(state));
  if (!data) return undefined;
  const { v: _version, open, ended, ...rest } = data;
  return merged(rest, { jobs: new JobLedger(open, ended) });
}
