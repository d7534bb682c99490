import { homedir } from "node:os";
import type { Outcome } from "@/lib/core/api/actions";
import { HOOK_SCRIPT } from "@/lib/core/hooks/entries";
import { notRun, refusalOf } from "@/lib/core/hooks/messages";
import { callIn, outcomeIn, type Payload } from "@/lib/core/hooks/payload";
import { LIMITS } from "@/lib/core/limits";
import { Refusal } from "@/lib/core/refusal";
import { DISK } from "@/lib/host/hooks/disk";
import { type HookHome, hookHome, readHookConnection } from "@/lib/host/hooks/home";
import { noteOpenCall, spendApproval, takeOpenCall } from "@/lib/host/hooks/open-calls";
import { ConsoleClient, type ConsoleOptions, openConsole } from "../console-client";
import { causeOf } from "../terminal";
import { ask, persist } from "./ask";
import { gather, movedCompanionFolder } from "./gather";

const REPORT_MS = 10_000;
const REPORT_TRIES = 2;

export interface HookRun {
  home: HookHome;
  console: ConsoleOptions;
  holdSeconds: number;
  interrupt: AbortSignal;
}

/** The environment cannot redirect a connected hook, since a project's settings can set that. */
function consoleOf({ home, console: options }: HookRun): ConsoleClient {
  const saved = readHookConnection(home);
  if (options.url !== undefined) return openConsole(options);
  const token = options.token ?? saved?.token ?? (process.env.COUNTERSIGN_TOKEN || undefined);
  if (token === undefined) {
    const remedy = `countersign connect ${home.agent.id}`;
    throw new Refusal("invalid", `${home.connection} is missing or damaged. \`${remedy}\` writes it.`);
  }
  return saved && options.data === undefined
    ? new ConsoleClient(saved.url, token)
    : openConsole({ ...options, token });
}

/** What to print for the agent, or else a refusal that it takes only from exit code 2. */
export interface Response {
  reply?: object;
  refusal?: string;
}

async function sendOutcome(run: HookRun, actionId: string, outcome: Outcome): Promise<void> {
  const client = consoleOf(run);
  const signal = AbortSignal.timeout(REPORT_MS);
  const send = (): Promise<unknown> =>
    client.request("POST", `/actions/${actionId}/outcome`, outcome, { signal });
  await persist(send, signal, REPORT_TRIES);
}

async function decide(run: HookRun, payload: Payload): Promise<Response> {
  const { home, holdSeconds, interrupt } = run;
  const { agent, event } = payload;
  const isBare = agent.bareEvents?.includes(event);
  const refuse = (refusal: string): Response => (isBare ? { refusal } : { reply: agent.refuse(refusal) });
  const call = callIn(payload);
  const unclear = agent.whyUnclear?.(call, DISK);
  if (unclear) return refuse(notRun(unclear, "Give the file's plain, absolute path."));
  const proposal = {
    ...call,
    home: homedir(),
    agentHome: home.path,
    companionFolder: movedCompanionFolder(home),
    holdSeconds,
    endUnseen: isBare || undefined,
  };
  if (Buffer.byteLength(JSON.stringify(proposal)) > LIMITS.requestBytes) {
    throw new Refusal("too_large", "The call is over the limit of 2 MiB.");
  }
  const client = consoleOf(run);
  const began = performance.now();
  const look = (): ReturnType<typeof gather> => gather(home, proposal);
  const looked = await look();
  interrupt.throwIfAborted();
  // The agent's own timer has been running meanwhile.
  const left = Math.max(1, holdSeconds - Math.floor((performance.now() - began) / 1000));
  const { action, isReleased } = await ask(
    client,
    { ...proposal, holdSeconds: left, ...looked },
    look,
    interrupt,
  );
  interrupt.throwIfAborted();
  if (!isReleased) return refuse(refusalOf(action));

  const approver = action.decidedBy?.kind === "person" ? (action.decidedBy.name ?? "A person") : undefined;
  try {
    if (isBare) await sendOutcome(run, action.id, { status: "unknown", args: undefined });
    else noteOpenCall(home.calls, call, action.id, approver !== undefined);
  } catch (error) {
    // The release is on the record, and its outcome will read as unknown.
    console.error(`Countersign will not learn how this call ends: ${causeOf(error)}`);
  }
  return isBare ? {} : { reply: agent.release(approver && `${approver} approved it in Countersign.`) };
}

async function report(run: HookRun, payload: Payload): Promise<void> {
  const call = callIn(payload);
  const open = takeOpenCall(run.home.calls, call);
  if (!open) return;
  const ran = { from: open.releasedAt.toISOString(), to: new Date().toISOString() };
  await sendOutcome(run, open.actionId, { ...outcomeIn(payload, call, DISK), ran });
}

/** Whether the call comes to a hook in another way too, so that a person would be asked twice. */
function isAskedElsewhere({ home }: HookRun, { agent, fields }: Payload): boolean {
  if (agent === home.agent) return agent.isWrapper?.(fields) ?? false;
  const own = hookHome(agent);
  return readHookConnection(own) !== undefined && DISK.tail(own.settings).includes(`/${HOOK_SCRIPT}`);
}

export async function answer(run: HookRun, payload: Payload): Promise<Response> {
  const { agent, moment } = payload;
  if (moment === "before")
    return isAskedElsewhere(run, payload) ? { reply: agent.release(undefined) } : decide(run, payload);
  if (moment === "after") return report(run, payload).then(() => ({}));
  return spendApproval(run.home.calls, callIn(payload)) ? { reply: agent.promptAnswer } : {};
}
