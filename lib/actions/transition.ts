import { nextState, type State, type Transition } from "@/lib/core/gate/lifecycle";
import { TIMES } from "@/lib/core/limits";
import type { Refusal } from "@/lib/core/refusal";
import { secondsAfter } from "@/lib/core/time";
import type { EventFacts, NewEvent } from "@/lib/services/audit/events";
import { eventArgument, recordEvent } from "@/lib/services/audit/record";
import { SYSTEM, type Actor } from "@/lib/services/auth/actor";
import { afterCommit, gateDb, transaction, type Tx } from "@/lib/services/db/client";
import type { Action } from "@/lib/services/db/generated/client";
import { isId } from "@/lib/services/db/ids";
import { announceChange } from "@/lib/services/outbox";
import { tellObservers } from "@/lib/services/telemetry/observers";
import { noSuchAction, type UnlockedRead } from "./wire";

/** An action whose row this transaction has locked, with the database's time at that moment. */
export interface Locked {
  tx: Tx;
  action: Action;
  now: Date;
}

interface Move {
  /** Of the audit event. */
  id?: string;
  actor: Actor;
  reason?: string;
  set?: Partial<
    Pick<
      Action,
      | "deciderKind"
      | "claimKey"
      | "endedAt"
      | "dueAt"
      | "sealedArgs"
      | "undoExtent"
      | "undoWhy"
      | "undoByTick"
      | "sealedUndo"
    >
  >;
  /** The state in which an undo found the action, for a move that leads back there. */
  backTo?: State;
  facts?: EventFacts;
  content?: object;
  alert?: NewEvent["alert"];
}

/** How long each state lasts, or for `rejected` how long it stops a repeat. */
const TIMERS: Partial<Record<State, number>> = {
  approved: TIMES.claim,
  released: TIMES.outcome,
  rejected: TIMES.rejectionMemory,
};

const NOTHING_TO_UNDO = new Set<State>(["rejected", "expired", "cancelled"]);

const WHEN_DUE: Partial<Record<State, { via: Transition; reason: string }>> = {
  held: { via: "expired", reason: "Nobody answered, so nothing ran." },
  approved: {
    via: "expired",
    reason: "It was approved, but the agent never came to run it, so nothing ran.",
  },
  released: { via: "lost", reason: "No outcome was reported within an hour." },
};

const CLOCK_SET_BACK = {
  via: "expired",
  reason: "The clock was set back while this waited, so its age is not known and nothing ran.",
} as const;

function whenDue({ state, dueAt }: Action, now: Date): (typeof WHEN_DUE)[State] {
  if (!dueAt) return undefined;
  if (dueAt <= now) return WHEN_DUE[state];
  const longest = state === "held" ? TIMES.hold : state === "approved" ? TIMES.claim : undefined;
  return longest && dueAt > secondsAfter(now, longest + TIMES.clockSlack) ? CLOCK_SET_BACK : undefined;
}

function dueAt({ kind, undoUntil, sealedUndo }: Action, state: State, now: Date): Date | null {
  // What an undo needs is dropped when the window closes, or when a late outcome is no longer likely.
  if (state === "settled" || state === "failed") return undoUntil;
  if (state === "unknown") return sealedUndo && secondsAfter(now, TIMES.outcome);
  // A write waits as long as it takes, for a person and then for its host.
  const timer = kind === "tool_call" || state === "released" ? TIMERS[state] : undefined;
  return timer === undefined ? null : secondsAfter(now, timer);
}

function planMove(
  action: Action,
  now: Date,
  via: Transition,
  { reason, set, backTo, facts, content, ...rest }: Move,
): { changes: Partial<Omit<Action, "undoAsShown">>; event: NewEvent; tell(): void } {
  const state = nextState(action.state, via, backTo);
  if (!state) throw new Error(`An action that is ${action.state} cannot be ${via}.`);
  const changes = {
    state,
    reason: reason ?? null,
    dueAt: dueAt(action, state, now),
    ...set,
    ...(action.state === "held" && { holdEndedAt: now, sealedArgs: null }),
    ...(action.state === "released" && { sealedArgs: null }),
    ...((via === "settled" || via === "failed") && { endedAt: now }),
    ...(NOTHING_TO_UNDO.has(state) && { sealedUndo: null }),
  };
  const event: NewEvent = {
    ...rest,
    type: `action.${via}`,
    actionId: action.id,
    facts: { from: action.state, to: state, ...facts },
    content: reason || content ? { reason, ...content } : undefined,
    quiet: action.kind === "tool_call" && action.verdict === "allow" && !action.undoUntil && !rest.alert,
  };
  const moved = { action: { ...action, ...changes }, from: action.state, via, at: now };
  return { changes, event, tell: () => tellObservers((observer) => observer.moved?.(moved)) };
}

/** Changes an action's state, always together with its audit event. */
export async function move(locked: Locked, via: Transition, how: Move): Promise<void> {
  const { tx, action, now } = locked;
  const { changes, event, tell } = planMove(action, now, via, how);
  const { count } = await tx.action.updateMany({
    where: { id: action.id, state: action.state },
    data: changes,
  });
  if (count !== 1) throw new Error(`Action ${action.id} changed while it was locked.`);
  await recordEvent(tx, event);
  await announceChange(tx, action, via);
  locked.action = { ...action, ...changes };
  afterCommit(tx, tell);
}

/**
 * `move` in one statement and with no lock, for the end of a call that nobody was asked about and that cannot be
 * undone. Gives what changed, or nothing if the action is no longer released.
 */
export async function endUnlocked(
  { action, now }: UnlockedRead,
  via: "settled" | "failed",
  how: Pick<Move, "actor" | "content">,
): Promise<Partial<Action> | undefined> {
  const { changes, event, tell } = planMove(action, now, via, how);
  // The state is compared as text, so that the plan cannot prefer its index to the id's.
  const written = await gateDb.$queryRaw<unknown[]>`
    WITH moved AS (
      UPDATE "Action" SET state = ${changes.state}::"State", reason = ${changes.reason}, "dueAt" = ${changes.dueAt}, "endedAt" = ${changes.endedAt}
      WHERE id = ${action.id}::uuid AND state::text = 'released' RETURNING id)
    SELECT record_event(${eventArgument(event)}::jsonb) FROM moved`;
  if (written.length === 0) return undefined;
  tell();
  return changes;
}

/** Locks an action and first runs out its timer if that is due, so that no caller depends on the sweep. */
export async function lockAction(tx: Tx, id: string): Promise<Locked | undefined> {
  if (!isId(id)) return undefined;
  // The clock is read outside the locking query, so that waiting for the lock cannot make it early.
  const [row] = await tx.$queryRaw<(Action & { now: Date })[]>`
    WITH locked AS MATERIALIZED (SELECT * FROM "Action" WHERE id = ${id}::uuid FOR UPDATE)
    SELECT locked.*, clock_timestamp() AS now FROM locked`;
  if (!row) return undefined;
  const { now, ...action } = row;
  const locked = { tx, action, now };
  const due = whenDue(action, now);
  if (due) await move(locked, due.via, { actor: SYSTEM, reason: due.reason });
  return locked;
}

export function withAction<T>(id: string, work: (locked: Locked) => Promise<T | Refusal>): Promise<T> {
  return transaction(async (tx) => {
    const locked = await lockAction(tx, id);
    return locked ? work(locked) : noSuchAction();
  });
}

/** Another agent's action does not exist, as far as this one can tell. Nor does a staged write, which is its host's. */
export function isOwnCall(agent: Actor, { agentId, kind }: Pick<Action, "agentId" | "kind">): boolean {
  return agentId === agent.id && kind === "tool_call";
}

export function withOwnAction<T>(
  agent: Actor,
  id: string,
  work: (locked: Locked) => Promise<T | Refusal>,
): Promise<T> {
  return withAction(id, async (locked) => (isOwnCall(agent, locked.action) ? work(locked) : noSuchAction()));
}
