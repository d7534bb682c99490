// The checks, as a fold over a conversation's steps. The audit runs it to the end, and the live gates a few steps at a time.
import { JobLedger, managesJobs } from "./jobs";
import type { Intent } from "./speech";
import type { UnblockedCall, ReadTurn } from "./steps";

const RECALLS = /^(?:skill_view|session_search)$/;
const BEARINGS = /\b(?:SOUL|MEMORY|USER|AGENTS|HERMES)\.md\b|\bmemories\b|hand-?off/i;

export interface Lapse {
  cause: "unoriented" | "stopped" | "unanswered" | "no_plan" | "unverified";
  /** Of the change. */
  tool: string;
}

/** What the agent did between one word from the person and the next. An answer to `clarify` is such a word. */
export interface Exchange {
  /** Its first turn. */
  since: number;
  intent: Intent;
  hasPlan: boolean;
  hasAsked: boolean;
  /** Only the first change that nobody had agreed to is a lapse. */
  hasOverstepped: boolean;
  /** Likewise the first that left earlier background work unverified. */
  hasMovedOn: boolean;
}

/** All that the checks remember of a conversation. */
export interface ConductState {
  /** The number of the next step. */
  turn: number;
  /** Until the agent has its bearings, or has made its first change without them. */
  needsBearings: boolean;
  exchange: Exchange;
  jobs: JobLedger;
}

function newExchange(since: number, intent: Intent): Exchange {
  return { since, intent, hasPlan: false, hasAsked: false, hasOverstepped: false, hasMovedOn: false };
}

export function newProgress(): ConductState {
  return { turn: 0, needsBearings: true, exchange: newExchange(0, "request"), jobs: new JobLedger() };
}

export function changeIn({ acts }: Pick<ReadTurn, "acts">): string | undefined {
  return acts.find((act) => act.isChange)?.tool;
}

function orients(act: UnblockedCall): boolean {
  const { path, command, pattern } = act.args;
  const targets = [path, command, pattern].filter((target) => typeof target === "string");
  return (RECALLS.test(act.tool) || targets.some((target) => BEARINGS.test(target))) && !act.isChange;
}

/** The session's first change, when no plan came with or before it, and nothing was read for bearings before it. */
function skippedOrientation(progress: ConductState, step: ReadTurn): Lapse | undefined {
  if (!progress.needsBearings) return undefined;
  const tool = step.statesPlan ? undefined : changeIn(step);
  progress.needsBearings = !(
    tool ||
    step.statesPlan ||
    step.asksLeave ||
    step.loadsSkill ||
    step.acts.some(orients)
  );
  return tool ? { cause: "unoriented", tool } : undefined;
}

/** The first change of an exchange that nobody had agreed to. */
function unapprovedChange({ exchange }: ConductState, step: ReadTurn): Lapse | undefined {
  exchange.hasPlan ||= step.statesPlan === true;
  exchange.hasAsked ||= step.asksLeave === true;
  const cause =
    (exchange.intent === "stop" && "stopped") ||
    (exchange.hasAsked && "unanswered") ||
    (exchange.intent === "question" && !exchange.hasPlan && "no_plan");
  const tool = cause && !exchange.hasOverstepped && changeIn(step);
  if (!tool) return undefined;
  exchange.hasOverstepped = true;
  return { cause, tool };
}

/** The first change of an exchange while a job from an earlier one is unverified. Stopping a job is no such change. */
function movedOn({ exchange, jobs }: ConductState, { acts }: ReadTurn): Lapse | undefined {
  if (exchange.hasMovedOn || !jobs.hasOpenBefore(exchange.since)) return undefined;
  const tool = changeIn({ acts: acts.filter((act) => !managesJobs(act.tool)) });
  if (!tool) return undefined;
  exchange.hasMovedOn = true;
  return { cause: "unverified", tool };
}

/** Reads the next step into `progress`, and gives its lapses. */
export function advance(progress: ConductState, step: ReadTurn): Lapse[] {
  const turn = progress.turn++;
  if (step.intent) progress.exchange = newExchange(turn, step.intent);
  const lapses = [skippedOrientation, unapprovedChange, movedOn].flatMap(
    (check) => check(progress, step) ?? [],
  );
  progress.jobs.read(step, turn);
  if (step.acts.some(({ tool, result }) => tool === "clarify" && result !== undefined))
    progress.exchange = newExchange(turn + 1, "request");
  return lapses;
}
