import { homedir } from "node:os";
import { checkCommand } from "cc-safety-net/api";
import { DEFAULT_POLICY } from "@/lib/core/policy";
import { assess } from "@/lib/core/risk/assess";
import { HELD_COMMANDS, RELEASED_COMMANDS } from "./commands";
import { type Benchmark, median, milliseconds, printTable } from "./measure";

const TARGET_RATIO = 0.1;
const WARM_UP_ROUNDS = 150;
const ROUNDS = 50;

const COMMANDS = [...RELEASED_COMMANDS, ...HELD_COMMANDS];

export const verdictSpeed: Benchmark = {
  name: "verdict-speed",
  run() {
    const [cwd, home] = [process.cwd(), homedir()];
    const ours: number[] = [];
    const theirs: number[] = [];
    for (let round = 0; round < WARM_UP_ROUNDS + ROUNDS; round++) {
      if (round === WARM_UP_ROUNDS) ours.length = theirs.length = 0;
      for (const command of COMMANDS) {
        ours.push(
          milliseconds(() => assess({ tool: "terminal", args: { command }, cwd, home }, DEFAULT_POLICY)),
        );
      }
      for (const command of COMMANDS) theirs.push(milliseconds(() => checkCommand({ command, cwd })));
    }
    const ratio = median(ours) / median(theirs);
    printTable([
      ["Countersign assess, median", `${(median(ours) * 1000).toFixed(0)} µs`],
      ["cc-safety-net checkCommand, median", `${(median(theirs) * 1000).toFixed(0)} µs`],
      [`Ratio (target: at most ${TARGET_RATIO})`, ratio.toFixed(3)],
    ]);
    return ratio <= TARGET_RATIO;
  },
};
