import { setMaxListeners } from "node:events";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { WireAction, WireApproval } from "@/lib/core/api/actions";
import { TIMES } from "@/lib/core/limits";
import type { TestConsole } from "@/test/console";
import { query } from "@/test/postgres";
import { historyRows } from "../history-rows";
import { type Benchmark, judge, median, printTimes } from "../measure";
import { call } from "./client";
import { hold, readyHolds, release, timeDecision, timeEach } from "./probes";
import { caughtUp, type Site, withSites } from "./site";

const WAITERS = 1000;
const PAST_ACTIONS = Number(process.env.BENCH_RECORDS ?? 1_000_000);
const ROUNDS = 3;
const DECISIONS_A_ROUND = 150;
const CALLS_A_DECISION = 15;

type Times = Record<"released" | "decision", number[]>;

const progress = (step: string): void => console.error(`  ${step}…`);

/** The replicas then seal these events, as they would have over time. */
async function fill(databaseUrl: string): Promise<void> {
  await query(databaseUrl, historyRows(PAST_ACTIONS * 2));
}

/** Each agent holds a call and long-polls the first replica. Returns the way to send them all away. */
async function gatherCrowd(site: Site): Promise<() => Promise<void>> {
  const leaving = new AbortController();
  const { signal } = leaving;
  setMaxListeners(0, signal);
  const waiters: { url: string; token: string }[] = [];
  for (const token of site.agents)
    waiters.push({ url: `${site.agentApi}/actions/${await hold(site, token)}`, token });
  const polls = waiters.map(async ({ url, token }, index) => {
    // Agents come at different times, so their polls end evenly over time.
    let wait = (TIMES.longPoll * (index + 1)) / waiters.length;
    await sleep(index * 5);
    while ((await call<WireAction>(`${url}?wait=${wait}`, { token, signal })).state === "held")
      wait = TIMES.longPoll;
    throw new Error("An agent stopped waiting.");
  });
  const ended = Promise.allSettled(
    polls.map((poll) => poll.catch((error: Error) => error.name === "AbortError" || Promise.reject(error))),
  );
  await sleep(waiters.length * 5);
  await caughtUp(site);
  return async () => {
    leaving.abort();
    for (const end of await ended) if (end.status === "rejected") throw end.reason;
    for (const { url, token } of waiters) await call(`${url}/cancel`, { token, body: {} });
  };
}

async function timeRound(site: Site, holds: WireApproval[], times: Times): Promise<void> {
  for (const held of holds) {
    times.released.push(...(await timeEach(CALLS_A_DECISION, () => release(site))));
    times.decision.push(await timeDecision(site, held));
  }
}

function peakMegabytes({ pid }: TestConsole): number {
  return (Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) * 1024) / 1e6;
}

/** The other site's background work would otherwise slow this one, and flatter the ratio. */
async function whilePaused({ replicas }: Site, work: () => Promise<void>): Promise<void> {
  for (const { pid } of replicas) process.kill(pid, "SIGSTOP");
  try {
    await work();
  } finally {
    for (const { pid } of replicas) process.kill(pid, "SIGCONT");
  }
}

export const gateCrowded: Benchmark = {
  name: "gate-crowded",
  run: () =>
    withSites(async (open) => {
      const crowded = await open(WAITERS, fill);
      progress("Sealing the past actions' events");
      await caughtUp(crowded);
      await query(crowded.databaseUrl, "VACUUM ANALYZE");
      await query(crowded.databaseUrl, "CHECKPOINT");
      const idle = await open(1);
      for (const site of [idle, crowded])
        await timeRound(site, await readyHolds(site, DECISIONS_A_ROUND), { released: [], decision: [] });

      const alone: Times = { released: [], decision: [] };
      const inCrowd: Times = { released: [], decision: [] };
      for (let round = 0; round < ROUNDS; round++) {
        progress(`Round ${round + 1} of ${ROUNDS}`);
        await caughtUp(crowded);
        await whilePaused(crowded, async () =>
          timeRound(idle, await readyHolds(idle, DECISIONS_A_ROUND), alone),
        );
        await caughtUp(idle);
        await whilePaused(idle, async () => {
          const holds = await readyHolds(crowded, DECISIONS_A_ROUND);
          const dismiss = await gatherCrowd(crowded);
          await timeRound(crowded, holds, inCrowd);
          await dismiss();
        });
      }
      printTimes({
        "A released call, idle": alone.released,
        "A released call, crowded": inCrowd.released,
        "A decision, idle": alone.decision,
        "A decision, crowded": inCrowd.decision,
      });
      return judge([
        {
          name: "A released call, crowded / idle",
          value: median(inCrowd.released) / median(alone.released),
          atMost: 1.5,
        },
        {
          name: "A decision, crowded / idle",
          value: median(inCrowd.decision) / median(alone.decision),
          atMost: 1.5,
        },
        {
          name: "A replica's peak, MB",
          value: Math.max(...crowded.replicas.map(peakMegabytes)),
          atMost: 500,
        },
      ]);
    }),
};
