import type { ConsoleClient } from "../console-client";
import { attempt, connectAgent, keepWorking } from "./adapter";
import { FORBIDDEN, RISKY, ROUTINE } from "./calls";
import { PAPERWORK, PRICING, runCrmJob } from "./crm-work";

/** Each lane works through its calls in a loop, with a pause after each. */
const LANES = [
  { session: "weekly-report", calls: ROUTINE, pauseMs: 6000 },
  { session: "tidy-up", calls: RISKY, pauseMs: 12_000 },
  { session: "listing-review", calls: PRICING, pauseMs: 20_000 },
  { session: "paperwork", calls: PAPERWORK, pauseMs: 20_000 },
  { session: "tooling", calls: FORBIDDEN, pauseMs: 90_000 },
];

/** Returns the way to stop it. */
export async function startDemoAgent(operator: ConsoleClient): Promise<() => Promise<void>> {
  const agent = await connectAgent(
    operator,
    "simulated-agent",
    "Simulation that changes only the example CRM",
  );
  const stop = new AbortController();
  const { signal } = stop;
  const lanes = LANES.map(({ session, calls, pauseMs }) => {
    const work = (turn: number): Promise<void> => {
      const next = calls[turn % calls.length]!;
      return typeof next === "function"
        ? runCrmJob(next, { url: operator.url, token: agent.token, session }, signal)
        : attempt(agent, session, next, signal);
    };
    return keepWorking(work, pauseMs, signal);
  });
  return async () => {
    stop.abort();
    await Promise.all(lanes);
    await agent.disconnect();
  };
}
