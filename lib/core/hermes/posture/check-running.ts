import { countOf, inWords } from "../../text/words";
import { always, type Baseline, BASELINE_LIMITS } from "./baselines";
import type { Concern } from "./check";
import type { SelfReport } from "./facts";
import { shown } from "./shown";

/** What only a console knows of an agent that it enrolled. */
export interface Running extends SelfReport {
  daysSilent: number;
  /** The change to the gate, such as "it was connected", after which no real call has come. */
  unprovedSince?: string;
}

const DOCTOR = {
  step: "Restart Hermes and ask it to list a folder. If no call shows here, run this on the agent’s machine.",
  command: "countersign doctor",
};

function checkSilence({ daysSilent, unprovedSince }: Running, baseline: Baseline): Concern[] {
  const part = { rule: "gate_silent", fix: DOCTOR };
  if (unprovedSince) {
    const cause = `No real call has come through it since ${unprovedSince}. A running Hermes keeps the plugins and hooks that it started with.`;
    return [{ ...part, weights: always("high"), title: "The gate is not proved", cause }];
  }
  if (daysSilent < BASELINE_LIMITS[baseline].silentDays) return [];
  const cause = `No call has come for ${countOf(Math.floor(daysSilent), "day")}. The agent is idle, or runs without the gate.`;
  return [{ ...part, weights: ["low", "medium", "medium"], title: "The gate has gone silent", cause }];
}

/** A gate that is known not to load is silent for that reason, which has its own finding. */
export function checkRunning(running: Running, baseline: Baseline, mayLoad: boolean): Concern[] {
  const concerns: (Concern | false | null)[] = [
    running.yolo && {
      rule: "yolo",
      weights: ["medium", "high", "high"],
      title: "Hermes last ran in YOLO mode",
      cause: "The gate still decides each call, but Hermes’s own prompts are off behind it.",
      fix: {
        step: "Start Hermes without --yolo or -z, and with HERMES_YOLO_MODE unset. In a chat, /yolo turns it off again.",
      },
      bypass: true,
    },
    Boolean(running.otherHooks?.length) && {
      rule: "other_hooks",
      weights: always("high"),
      title: "Other hooks can change a call",
      cause: `After the console has released a call, it can still be changed by ${inWords((running.otherHooks ?? []).map(shown))}.`,
      fix: {
        step: "Take each plugin out of plugins.enabled, and each shell hook out of hooks.pre_tool_call, then restart Hermes.",
      },
      bypass: true,
    },
    running.reachesDataFolder && {
      rule: "reads_console_keys",
      weights: ["medium", "high", "critical"],
      title: "The agent’s OS user can read the console’s keys",
      cause:
        "It can reach the console’s data folder. The gate stops its mistakes, but not a program that sets out to approve itself.",
      fix: {
        step: "Run the console as another OS user, with a data folder of mode 0700, or on another machine. Then restart Hermes.",
      },
      bypass: true,
    },
  ];
  return [...(mayLoad ? checkSilence(running, baseline) : []), ...concerns.filter((concern) => !!concern)];
}
