import { type Benchmark, judge, median, printTable, printTimes } from "../measure";
import { call } from "./client";
import { callsPerSecond, readyHolds, release, timeDecision, timeEach, timeFlush } from "./probes";
import { caughtUp, type Site, withSites } from "./site";

const CONNECTIONS = 50;
const WARM_UP_ROUNDS = 5;
const ROUNDS = 10;
const CALLS_A_ROUND = 200;
const DECISIONS_A_ROUND = 20;
const LOAD_ROUNDS = 5;
const LOAD_SECONDS = 5;

type Times = Record<"health" | "flush" | "released" | "decision", number[]>;

async function timeOneAtATime(site: Site, rounds: number): Promise<Times> {
  const times: Times = { health: [], flush: [], released: [], decision: [] };
  for (let round = 0; round < rounds; round++) {
    times.health.push(...(await timeEach(CALLS_A_ROUND, () => call(site.health))));
    times.flush.push(timeFlush());
    times.released.push(...(await timeEach(CALLS_A_ROUND, () => release(site))));
    for (const held of await readyHolds(site, DECISIONS_A_ROUND))
      times.decision.push(await timeDecision(site, held));
    await caughtUp(site);
  }
  return times;
}

async function measureThroughput(site: Site): Promise<number[]> {
  const loads = [
    () => call(site.health),
    () => release(site),
    (connection: number) => release(site, site.agents[connection]),
  ];
  const rates = loads.map((): number[] => []);
  for (let round = 0; round < LOAD_ROUNDS; round++) {
    for (const [index, load] of loads.entries()) {
      rates[index]!.push(await callsPerSecond(CONNECTIONS, LOAD_SECONDS, load));
      await caughtUp(site);
    }
  }
  return rates.map(median);
}

export const gateSpeed: Benchmark = {
  name: "gate-speed",
  run: () =>
    withSites(async (open) => {
      const site = await open(CONNECTIONS);
      await timeOneAtATime(site, WARM_UP_ROUNDS);
      const { health, flush, released, decision } = await timeOneAtATime(site, ROUNDS);
      const [healthRate = NaN, oneAgent = NaN, fiftyAgents = NaN] = await measureThroughput(site);
      printTimes({
        "/api/health": health,
        "One disk flush": flush,
        "A released call": released,
        "A decision, to the waiting agent": decision,
      });
      printTable([
        [`Calls a second at ${CONNECTIONS} connections`, ""],
        ["/api/health", healthRate.toFixed(0)],
        ["Released, from one agent", oneAgent.toFixed(0)],
        ["Released, from fifty", fiftyAgents.toFixed(0)],
      ]);
      return judge([
        {
          name: "A released call less one flush / health",
          value: (median(released) - median(flush)) / median(health),
          atMost: 2.5,
        },
        { name: "Throughput from one agent / health", value: oneAgent / healthRate, atLeast: 0.5 },
        { name: "Throughput from fifty / health", value: fiftyAgents / healthRate, atLeast: 0.5 },
        { name: "A decision / health", value: median(decision) / median(health), atMost: 10 },
      ]);
    }),
};
