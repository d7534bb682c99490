import { packed } from "@/lib/core/conduct/carried";
import { caughtUp, judgeConduct } from "@/lib/core/conduct/live";
import { agent, result, user, WRITE } from "@/lib/core/conduct/messages.test-helper";
import { DEFAULT_POLICY } from "@/lib/core/policy";
import { type Benchmark, median, milliseconds, printTable } from "./measure";

const EXCHANGES = [10, 10_000];
const RUNS = 5000;
const TARGET_GROWTH = 1.5;

const LAST_REPLY = [agent("Plan: write the notes, then the summary.", WRITE), result({ success: true })];

function judgeAfter(exchanges: number): () => unknown {
  const messages = Array.from({ length: exchanges }, () => [user("Why is it late?"), ...LAST_REPLY]).flat();
  const state = packed(caughtUp({ state: undefined, messages }, DEFAULT_POLICY)!);
  const conversation = { state, messages: LAST_REPLY, reply: "The notes are written. Next is the summary." };
  const call = { tool: WRITE[0], args: { ...WRITE[1] }, isChange: true };
  return () =>
    judgeConduct(conversation, call, DEFAULT_POLICY, "agent").answer({ verdict: "allow", reason: null });
}

export const liveGates: Benchmark = {
  name: "live-gates",
  run() {
    const judges = EXCHANGES.map(judgeAfter);
    const runs = Array.from({ length: RUNS }, () => judges.map(milliseconds));
    const times = judges.map((_, index) => median(runs.map((run) => run[index]!)));
    const ratio = times[1]! / times[0]!;
    printTable([
      ["", ...EXCHANGES.map((count) => `After ${count} exchanges`), `Ratio (at most ${TARGET_GROWTH})`],
      ["The gates' part of a call", ...times.map((ms) => `${ms.toFixed(3)} ms`), ratio.toFixed(2)],
    ]);
    return ratio <= TARGET_GROWTH;
  },
};
