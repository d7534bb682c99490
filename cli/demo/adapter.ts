import { setTimeout as sleep } from "node:timers/promises";
import type { NewToken } from "@/lib/core/api/access";
import type { WireAction } from "@/lib/core/api/actions";
import { ConsoleClient } from "../console-client";
import type { DemoCall } from "./calls";

const PLACE = { cwd: "/home/agent/brokerage", home: "/home/agent", backend: "local", context: "interactive" };
const RUNNING_MS = 1200;

export interface SimulatedAgent {
  client: ConsoleClient;
  token: string;
  disconnect(): Promise<unknown>;
}

export async function connectAgent(
  operator: ConsoleClient,
  name: string,
  adapter: string,
): Promise<SimulatedAgent> {
  const { token } = await operator.request<NewToken>("POST", "/tokens", { role: "agent", name });
  const client = new ConsoleClient(operator.url, token);
  await client.request("PATCH", "/agent", { adapter });
  return { client, token, disconnect: () => client.request("DELETE", "/agent/token").catch(() => undefined) };
}

/** Asks, waits, claims and reports as a real adapter does. It never runs the call itself. */
export async function attempt(
  { client }: SimulatedAgent,
  session: string,
  { tool, args, result, fails, effect }: DemoCall,
  signal: AbortSignal,
): Promise<void> {
  const call = (method: string, path: string, body?: unknown): Promise<WireAction> =>
    client.request(method, path, body, { signal });
  let action = await call("POST", "/actions", { tool, args, session, ...PLACE });
  while (action.state === "held") action = await call("GET", `/actions/${action.id}?wait=25`);
  if (action.state === "approved")
    await call("POST", `/actions/${action.id}/claim`, { tool, args, cwd: PLACE.cwd });
  else if (action.verdict !== "allow") return;
  await sleep(RUNNING_MS, undefined, { signal });
  effect?.();
  await call("POST", `/actions/${action.id}/outcome`, { status: fails ? "error" : "ok", result });
}

/** Takes turn after turn, with a pause after each, until it is stopped. */
export async function keepWorking(
  work: (turn: number) => Promise<void>,
  pauseMs: number,
  signal: AbortSignal,
): Promise<void> {
  for (let turn = 0; !signal.aborted; turn++) {
    // A refusal, such as after a visitor revoked the token, is part of the demo.
    await work(turn).catch(() => undefined);
    await sleep(pauseMs, undefined, { signal }).catch(() => undefined);
  }
}
