import { homedir } from "node:os";
import { notRun, refusalOf } from "@/lib/core/hooks/messages";
import { callIn, outcomeIn, type Payload } from "@/lib/core/hooks/payload";
import { promptReply, refusalReply, releaseReply } from "@/lib/core/hooks/reply";
import { LIMITS } from "@/lib/core/limits";
import { Refusal } from "@/lib/core/refusal";
import { type HookHome, readHookConnection } from "@/lib/host/hooks/home";
import { noteOpenCall, spendApproval, takeOpenCall } from "@/lib/host/hooks/open-calls";
import { whyPathMisleads } from "@/lib/host/hooks/plain-paths";
import { ConsoleClient, type ConsoleOptions, openConsole } from "../console-client";
import { causeOf } from "../terminal";
import { ask, persist } from "./ask";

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

async function decide(run: HookRun, payload: Payload): Promise<object | undefined> {
  const { home, holdSeconds, interrupt } = run;
  const call = callIn(home.agent, payload);
  const unclear = whyPathMisleads(home.agent, call);
  if (unclear) return refusalReply(home.agent, notRun(unclear, "Give the file's plain, absolute path."));
  const proposal = { ...call, home: homedir(), agentHome: home.path, holdSeconds };
  if (Buffer.byteLength(JSON.stringify(proposal)) > LIMITS.requestBytes) {
    throw new Refusal("too_large", "The call is over the limit of 2 MiB.");
  }
  const { action, isReleased } = await ask(consoleOf(run), proposal, interrupt);
  interrupt.throwIfAborted();
  if (!isReleased) return refusalReply(home.agent, refusalOf(action));

  const approver = action.decidedBy?.kind === "person" ? (action.decidedBy.name ?? "A person") : undefined;
  try {
    noteOpenCall(home.calls, call, action.id, approver !== undefined);
  } catch (error) {
    // The release is on the record, and its outcome will read as unknown.
    console.error(`Countersign will not learn how this call ends: ${causeOf(error)}`);
  }
  return releaseReply(home.agent, approver);
}

async function report(run: HookRun, payload: Payload): Promise<undefined> {
  const { agent, calls } = run.home;
  const call = callIn(agent, payload);
  const open = takeOpenCall(calls, call);
  if (!open) return;
  const client = consoleOf(run);
  const ran = { from: open.releasedAt.toISOString(), to: new Date().toISOString() };
  const outcome = { ...outcomeIn(agent, payload, call), ran };
  const signal = AbortSignal.timeout(REPORT_MS);
  await persist(
    () => client.request("POST", `/actions/${open.actionId}/outcome`, outcome, { signal }),
    signal,
    REPORT_TRIES,
  );
}

/** What to print for the agent, if anything. */
export async function answer(run: HookRun, payload: Payload): Promise<object | undefined> {
  if (payload.moment === "before") return decide(run, payload);
  if (payload.moment === "after") return report(run, payload);
  return spendApproval(run.home.calls, callIn(run.home.agent, payload)) ? promptReply() : undefined;
}
