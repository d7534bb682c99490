import { differsFromReleased } from "@/lib/actions/approved-args";
import { noteDiscrepancy } from "@/lib/actions/discrepancy";
import { endUnlocked, isOwnCall, move, withAction, type Locked } from "@/lib/actions/transition";
import { notUndoable, undoColumns } from "@/lib/actions/undo-plan";
import { readUnlocked, noSuchAction, toWire, wireAction, type UnlockedRead } from "@/lib/actions/wire";
import { outcomeSchema, type Outcome, type WireAction } from "@/lib/core/api/actions";
import { canBeDispatched } from "@/lib/core/connectors/names";
import { resultValue } from "@/lib/core/connectors/results";
import { nextState, TRANSITIONS } from "@/lib/core/gate/lifecycle";
import { keptResult } from "@/lib/core/gate/result";
import { TIMES } from "@/lib/core/limits";
import { DEFAULT_POLICY } from "@/lib/core/policy";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { assess } from "@/lib/core/risk/assess";
import { isBrowserTool } from "@/lib/core/risk/tools/browser";
import type { ToolArgs } from "@/lib/core/risk/types";
import { canBeStaged, noteStaging } from "@/lib/profiles/staged-origin";
import { requireAgent, type Actor } from "@/lib/services/auth/actor";
import type { Action } from "@/lib/services/db/generated/client";
import type { Ending } from "@/lib/services/targets/target";
import { openWindow, readBack, type ReadBack } from "../undo/window";
import { followPage } from "./browser-page";

const OTHER_ARGUMENTS = "It ran with other arguments than those that the snapshot was taken for.";
const TOO_LATE = "Its outcome came too late to tell its changes from later ones.";
const END_NOT_TOLD = "It was started, and the agent does not say how it ended.";
const NEVER_RELEASED = new Set(["held", "blocked", "approved", "rejected", "expired", "cancelled"]);

export async function settleAction(agent: Actor, id: string, input: unknown): Promise<WireAction> {
  requireAgent(agent);
  const outcome = parseOrRefuse(outcomeSchema, input);
  const seen = await readUnlocked(id);
  if (!isOwnCall(agent, seen.action)) throw noSuchAction();
  if (endsPlainly(seen, outcome)) {
    const how = { actor: agent, content: keptResult(seen.action, outcome.result) };
    const changes = await endUnlocked(seen, outcome.status === "ok" ? "settled" : "failed", how);
    if (changes) return toWire({ ...seen.action, ...changes }, seen.shown);
  }
  await settle(agent, id, outcome);
  return wireAction(id);
}

/** Whether nothing follows from this outcome but the action's end, as for most calls. */
function endsPlainly({ action, now }: UnlockedRead, { status, args }: Outcome): boolean {
  const { state, verdict, dueAt, tool, undoExtent } = action;
  const isRunning = state === "released" && verdict === "allow" && dueAt !== null && dueAt > now;
  const isWatched = isBrowserTool(tool) || canBeStaged(tool) || (undoExtent ?? "none") !== "none";
  // A connector's tool may be dispatched at any moment, which only the lock would show.
  return isRunning && status !== "unknown" && !isWatched && args === undefined && !canBeDispatched(tool);
}

/** Settles a call that the console sent itself, from the connector's reply or from reading back. */
export function recordOutcome(actor: Actor, id: string, outcome: Outcome): Promise<void> {
  return settle(actor, id, outcome, true);
}

async function settle(actor: Actor, id: string, outcome: Outcome, dispatched = false): Promise<void> {
  const attempt = (read?: ReadBack): Promise<Unread | undefined> =>
    withAction(id, async (locked) => {
      // The agent saw only what the console passed on, which may have been "not known".
      if (!dispatched && (await locked.tx.dispatch.count({ where: { actionId: id } })) > 0) return undefined;
      return applyOutcome(actor, locked, outcome, { read, dispatched });
    });
  // Reading back waits on another machine, so it happens between two locks.
  const unread = await attempt();
  if (unread) await attempt(await readBack(unread.action, unread.ending));
}

interface Unread {
  action: Action;
  ending: Ending;
}

/** Of a call that the console did not send, only spans of time are compared: its caller has a clock of its own. */
function endingOf(
  { action: { state, dueAt }, now }: Locked,
  { result, ran }: Outcome,
  dispatched: boolean,
): Ending {
  if (dispatched && ran) return { result, secondsLate: Math.abs(Date.now() - Date.parse(ran.to)) / 1000 };
  const sinceRelease = TIMES.outcome - (state === "released" && dueAt ? (+dueAt - +now) / 1000 : 0);
  const running = ran ? (Date.parse(ran.to) - Date.parse(ran.from)) / 1000 : 0;
  return { result, endedAt: ran?.to, secondsLate: Math.abs(sinceRelease - running) };
}

/** The MCP endpoint's refusal to send a call is an ordinary result, so an adapter reports it as a success. */
function repeatsRefusal({ discrepancy }: Action, result: unknown): boolean {
  if (discrepancy === null) return false;
  const told = resultValue(result);
  return typeof told === "string" && told.includes(discrepancy);
}

/** Changes nothing, and returns what is to be read back, if the action can be undone and that has not been done. */
async function applyOutcome(
  actor: Actor,
  locked: Locked,
  outcome: Outcome,
  { read, dispatched }: { read?: ReadBack; dispatched: boolean },
): Promise<Unread | Refusal | undefined> {
  const { tx, action } = locked;
  const { state } = action;
  const { status, result, args } = outcome;
  const isOk = status === "ok" && !repeatsRefusal(action, result);
  const via = status === "unknown" ? "lost" : isOk ? "settled" : "failed";
  if (state === TRANSITIONS[via].to || state === "reversing" || state === "undone") return undefined;
  if (!nextState(state, via)) {
    if (!NEVER_RELEASED.has(state))
      return new Refusal("conflict", "This action already has another outcome.", { state });
    await noteDiscrepancy(actor, locked, "ran_unreleased", { status });
    return new Refusal("conflict", "This action was never released, so it can have no outcome.", { state });
  }
  const differed = args !== undefined && differsFromReleased(args, action.looseDigest);
  const noteDifference = async (): Promise<undefined> => {
    if (differed)
      await noteDiscrepancy(actor, locked, "arguments_differed", { result: maskedCall(action.tool, args) });
  };
  const content = keptResult(action, result);
  if (via === "lost") {
    // `endedAt` tells it from a call whose agent went silent, which is a gap in the record.
    await move(locked, via, { actor, content, reason: END_NOT_TOLD, set: { endedAt: locked.now } });
    return noteDifference();
  }
  const ended: ReadBack | undefined = differed && action.sealedUndo ? notUndoable(OTHER_ARGUMENTS) : read;
  if (action.sealedUndo && !ended) return { action, ending: endingOf(locked, outcome, dispatched) };

  if (ended?.isUnchanged && action.verdict === "allow") {
    // Most scripts end this way, so it is noted with the outcome and costs no record of its own.
    await move(locked, via, { actor, content, facts: { changed: 0 }, set: undoColumns(action.id, ended) });
  } else {
    await move(locked, via, { actor, content });
    if (ended) await openWindow(locked, ended);
    else if (action.undoExtent && action.undoExtent !== "none")
      await openWindow(locked, notUndoable(TOO_LATE));
  }
  await followPage(tx, action, args ?? {}, result);
  if (actor.kind === "agent") await noteStaging(actor, locked, result);
  return noteDifference();
}

function maskedCall(tool: string, args: ToolArgs): string {
  return assess({ tool, args }, DEFAULT_POLICY).display;
}
