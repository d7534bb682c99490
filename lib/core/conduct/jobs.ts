import { isRecord } from "../json/values";
import { fieldsOf } from "./results";
import type { UnblockedCall, ReadTurn } from "./steps";
import { textOrNothing } from "./transcript";

export interface BackgroundProcess {
  /** The turn that started it. */
  turn: number;
  tool: string;
  id?: string;
}

const JOB_ID = /\b(?:proc|deleg)_\w+/;
/** `not_found` is all that can be learnt of a job that did not outlive a restart. */
const ENDED_STATUS = /^(?:exited|already_exited|killed|complete|completed|finished|failed|not_found)$/;
const ENDED =
  /\bexit(?:ed with)?[ _]code:? -?\d|(?<!(?:not|n't|never)(?: yet| been| fully){0,2} )\b(?:completed?|finished|exited)\b/i;
const END_NOTICE =
  /Background process (\S+) (?:completed|exited|finished|terminated|failed|marked lost)|DELEGATION (?:BATCH )?COMPLETE — (\w+)/g;

function jobStartedBy(
  { tool, args, result = "" }: UnblockedCall,
  turn: number,
): BackgroundProcess | undefined {
  const fields = fieldsOf(result) ?? {};
  const isAsked = (args.background === true || args.background === "true") && tool !== "computer_use";
  const isDispatched = fields.status === "dispatched" && fields.mode === "background";
  // Hermes runs some work in the foreground after all, and then its result is the outcome.
  if ((!isAsked && !isDispatched) || fields.error || Array.isArray(fields.results)) return undefined;
  return {
    turn,
    tool,
    id: textOrNothing(fields.session_id ?? fields.delegation_id) ?? JOB_ID.exec(result)?.[0],
  };
}

export function managesJobs(tool: string): boolean {
  return /^process(?:_manage)?$/.test(tool);
}

/** The ids of the jobs whose end a call of the process tool saw: undefined for one that it does not name. */
function endsSeenBy({ tool, args, result = "" }: UnblockedCall): (string | undefined)[] {
  if (!managesJobs(tool)) return [];
  const asked = textOrNothing(args.session_id);
  const answer = fieldsOf(result);
  if (!answer) return ENDED.test(result) ? [asked ?? JOB_ID.exec(result)?.[0]] : [];
  return (Array.isArray(answer.processes) ? answer.processes.filter(isRecord) : [answer])
    .filter(
      ({ status, exit_code }) =>
        ENDED_STATUS.test(textOrNothing(status) ?? "") || typeof exit_code === "number",
    )
    .map(({ session_id }) => textOrNothing(session_id) ?? asked);
}

/** The background jobs whose end the agent has not seen. Its own word that one ended is no evidence. */
export class JobLedger {
  private readonly named = new Map<string, BackgroundProcess>();
  private readonly unnamed: BackgroundProcess[] = [];
  readonly ended: Set<string>;

  constructor(open: BackgroundProcess[] = [], ended: string[] = []) {
    for (const job of open) this.start(job);
    this.ended = new Set(ended);
  }

  /** Oldest first. */
  get open(): BackgroundProcess[] {
    return [...this.named.values(), ...this.unnamed].sort((a, b) => a.turn - b.turn);
  }

  hasOpenBefore(turn: number): boolean {
    const oldest = [this.named.values().next().value, this.unnamed[0]];
    return oldest.some((job) => job !== undefined && job.turn < turn);
  }

  read({ role, text, acts }: ReadTurn, turn: number): void {
    if (role !== "assistant")
      for (const [, process, agent] of text.matchAll(END_NOTICE)) this.end(process ?? agent);
    for (const act of acts) {
      for (const id of endsSeenBy(act)) this.end(id);
      const job = jobStartedBy(act, turn);
      if (job) this.start(job);
    }
  }

  private start(job: BackgroundProcess): void {
    if (!job.id) return void this.unnamed.push(job);
    this.named.delete(job.id);
    this.named.set(job.id, job);
  }

  private end(id: string | undefined): void {
    const { named, unnamed, ended } = this;
    if (id === undefined) {
      if (!unnamed.pop() && named.size === 1) named.clear();
    } else if (!named.delete(id) && !ended.has(id)) unnamed.pop();
    if (id !== undefined) ended.add(id);
  }
}
