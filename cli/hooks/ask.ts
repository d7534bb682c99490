// Asking the console about one call: propose, wait while it is held, claim.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { HookCall } from "@/lib/core/agents/agent";
import type { WireAction } from "@/lib/core/api/actions";
import { isRefusal, Refusal } from "@/lib/core/refusal";
import type { Looked } from "../companion/protocol";
import type { ConsoleClient } from "../console-client";

/** A reviewing model may be asked before the console answers. */
const PROPOSE_MS = 30_000;
const PROPOSE_TRIES = 3;
const PAUSE_MS = 400;
/** The console's deadline passes this much before ours, so that it records the expiry itself. */
const GRACE_MS = 3000;
const WITHDRAW_MS = 2000;

/** How long after the longest hold `ask` is sure to have ended. */
export const WIND_UP_MS = GRACE_MS + 2 * WITHDRAW_MS;

type Proposal = HookCall & Looked & { holdSeconds: number };

export interface Answer {
  action: WireAction;
  isReleased: boolean;
}

const isOutage = (error: unknown): boolean =>
  isRefusal(error) && ["unavailable", "throttled"].includes(error.code);

/** Sends the same request until an answer comes: a console that restarts keeps its holds. */
export async function persist<T>(send: () => Promise<T>, signal: AbortSignal, tries = Infinity): Promise<T> {
  for (let tried = 1; ; tried++) {
    try {
      return await send();
    } catch (error) {
      if (!isOutage(error) || tried >= tries || signal.aborted) throw error;
      await sleep(PAUSE_MS);
      if (signal.aborted) throw error;
    }
  }
}

function checked(answer: unknown): WireAction {
  const { id, state } = (answer ?? {}) as Partial<WireAction>;
  if (typeof id === "string" && /^[\w-]+$/.test(id) && typeof state === "string") return answer as WireAction;
  throw new Refusal("invalid", "The console's answer is not an action.");
}

function post(
  client: ConsoleClient,
  path: string,
  body: object,
  signal: AbortSignal,
): () => Promise<WireAction> {
  const headers = { "idempotency-key": randomUUID() };
  return () => client.request("POST", path, body, { headers, signal }).then(checked);
}

/** A proposal in flight gets a moment more, since only its answer says what to withdraw. */
function propose(client: ConsoleClient, proposal: Proposal, stop: AbortSignal): Promise<WireAction> {
  const flight = new AbortController();
  const abortIn = (ms: number): void => void setTimeout(() => flight.abort(), ms).unref();
  abortIn(PROPOSE_MS);
  stop.addEventListener("abort", () => abortIn(WITHDRAW_MS));
  return persist(post(client, "/actions", proposal, flight.signal), flight.signal, PROPOSE_TRIES);
}

async function awaitDecision(
  client: ConsoleClient,
  held: WireAction,
  signal: AbortSignal,
): Promise<WireAction> {
  const poll = (): Promise<unknown> =>
    client.request("GET", `/actions/${held.id}?wait=25`, undefined, { signal });
  for (;;) {
    const action = checked(await persist(poll, signal));
    if (action.state !== "held") return action;
    // A console that is shutting down answers at once.
    await sleep(50);
  }
}

/** Throws when there is no answer, and then leaves nothing in anyone's Inbox. */
export async function ask(
  client: ConsoleClient,
  proposal: Proposal,
  lookAgain: () => Promise<Looked>,
  interrupt: AbortSignal,
): Promise<Answer> {
  const ending = new AbortController();
  const stop = ending.signal;
  setTimeout(() => ending.abort(), proposal.holdSeconds * 1000 + GRACE_MS).unref();
  interrupt.addEventListener("abort", () => ending.abort());

  let action = await propose(client, proposal, stop);
  if (action.state === "released") return { action, isReleased: action.verdict === "allow" };
  try {
    if (action.state === "held") action = await awaitDecision(client, action, stop);
    if (action.state !== "approved") return { action, isReleased: false };
    const { tool, args, cwd, backend } = proposal;
    const { evidence, evidenceFailed } = await lookAgain();
    const claim = { tool, args, cwd, backend, evidence, evidenceFailed };
    action = await persist(post(client, `/actions/${action.id}/claim`, claim, stop), stop);
    return { action, isReleased: action.state === "released" };
  } catch (error) {
    const signal = AbortSignal.timeout(WITHDRAW_MS);
    const withdrawn = await client
      .request("POST", `/actions/${action.id}/cancel`, {}, { signal })
      .catch(() => undefined);
    // With the console there to answer, time ran out on the people and not on the network.
    if (withdrawn && stop.aborted && action.state === "held") return { action, isReleased: false };
    // The claim was refused, and the action says why.
    if (withdrawn && isRefusal(error) && error.details.status === 409)
      return { action: checked(withdrawn), isReleased: false };
    throw error;
  }
}
