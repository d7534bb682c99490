import { randomUUID } from "node:crypto";
import { closeSync, fdatasyncSync, mkdtempSync, openSync, rmSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { WireAction, WireApproval } from "@/lib/core/api/actions";
import { RELEASED_COMMANDS } from "../commands";
import { median, milliseconds } from "../measure";
import { call } from "./client";
import type { Site } from "./site";

const WAL_PAGE = Buffer.alloc(8192, 1);
const POLL_REACHES_CONSOLE_MS = 25;

let proposed = 0;

function propose({ agentApi }: Pick<Site, "agentApi">, token: string, command: string): Promise<WireAction> {
  const body = {
    tool: "terminal",
    args: { command },
    session: `session-${proposed >> 6}`,
    callId: `call-${proposed++}`,
    cwd: "/home/dev/shop",
    home: "/home/dev",
    context: "interactive",
  };
  return call(`${agentApi}/actions`, { token, body, key: randomUUID() });
}

export async function release(
  site: Pick<Site, "agentApi" | "agents">,
  token = site.agents[0]!,
): Promise<void> {
  const { state, reason } = await propose(
    site,
    token,
    RELEASED_COMMANDS[proposed % RELEASED_COMMANDS.length]!,
  );
  if (state !== "released") throw new Error(`A call was ${state}, not released. ${reason}`);
}

export async function hold(site: Site, token = site.agents[0]!): Promise<string> {
  const { id, state } = await propose(site, token, `rm -rf build-${proposed}`);
  if (state !== "held") throw new Error(`A call was ${state}, not held.`);
  return id;
}

/** Holds that are ready to be decided. Make them first, since only the oldest 200 are listed at once. */
export async function readyHolds(site: Site, count: number): Promise<WireApproval[]> {
  for (let made = 0; made < count; made++) await hold(site);
  return (await call<{ items: WireApproval[] }>(`${site.peopleApi}/approvals`, { token: site.approver }))
    .items;
}

/** From sending the approval to one replica, until the agent that waits on the other has its answer. */
export async function timeDecision(site: Site, { id, nonce }: WireApproval): Promise<number> {
  const waiting = call<WireAction>(`${site.agentApi}/actions/${id}?wait=25`, { token: site.agents[0] });
  await sleep(POLL_REACHES_CONSOLE_MS);
  const started = performance.now();
  const [took] = await Promise.all([
    waiting.then(({ state }) => {
      if (state !== "approved") throw new Error(`The agent was told ${state}.`);
      return performance.now() - started;
    }),
    call(`${site.peopleApi}/approvals/${id}`, { token: site.approver, body: { decision: "approve", nonce } }),
  ]);
  await call(`${site.agentApi}/actions/${id}/cancel`, { token: site.agents[0], body: {} });
  return took;
}

export async function timeEach(count: number, work: () => Promise<unknown>): Promise<number[]> {
  const times: number[] = [];
  while (times.length < count) {
    const started = performance.now();
    await work();
    times.push(performance.now() - started);
  }
  return times;
}

export async function callsPerSecond(
  connections: number,
  seconds: number,
  work: (connection: number) => Promise<unknown>,
): Promise<number> {
  const started = performance.now();
  let done = 0;
  await Promise.all(
    Array.from({ length: connections }, async (_, connection) => {
      for (; performance.now() - started < seconds * 1000; done++) await work(connection);
    }),
  );
  return (done * 1000) / (performance.now() - started);
}

/** Rewrites one page and waits for the disk, as a commit does, where the database lies. */
export function timeFlush(): number {
  const folder = mkdtempSync(join(tmpdir(), "countersign-flush-"));
  const file = openSync(join(folder, "page"), "w");
  const flush = (): void => {
    writeSync(file, WAL_PAGE, 0, WAL_PAGE.length, 0);
    fdatasyncSync(file);
  };
  const time = median(Array.from({ length: 50 }, () => milliseconds(flush)));
  closeSync(file);
  rmSync(folder, { recursive: true });
  return time;
}
