// What the live gates say of each lapse, to a person and to the model.
import type { Policy } from "../policy";
import type { Finding } from "../risk/types";
import { countOf } from "../text/words";
import type { BackgroundProcess } from "./jobs";
import type { Lapse } from "./progress";
import { type ConductRule, VIOLATIONS } from "./types";

/** `unread`: the adapter follows the conversation, but could not give it. */
export type Cause = Lapse["cause"] | "unread";

interface Wording {
  gate: keyof Policy["conduct"];
  rule: ConductRule;
  reason: string;
  advice: string;
}

const PLAN_GATE = { gate: "plan", rule: "ACTING_BEFORE_APPROVAL" } as const;

const LAPSES: Record<Lapse["cause"], Wording> = {
  no_plan: {
    ...PLAN_GATE,
    reason: "The agent was asked a question, and makes this change without having stated a plan.",
    advice:
      "The user asked a question. Before you change anything, say what you will do, starting with “Plan:”.",
  },
  stopped: {
    ...PLAN_GATE,
    reason: "The agent was told to stop, and makes this change anyway.",
    advice: "The user told you to stop. Change nothing more until they say so.",
  },
  unanswered: {
    ...PLAN_GATE,
    reason: "The agent asked whether to go ahead, and makes this change without waiting for the answer.",
    advice: "You asked whether to go ahead. Wait for the answer before you change anything.",
  },
  unoriented: {
    gate: "orientation",
    rule: "SESSION_START_ORIENTATION_SKIP",
    reason:
      "This is the session's first change, and the agent has neither stated a plan nor looked at its notes or past sessions.",
    advice:
      "Get your bearings before a session's first change: read the last handoff, a relevant skill or past sessions " +
      "(and SOUL.md and memory, unless they are in your prompt), or say what you will do, starting with “Plan:”.",
  },
  unverified: {
    gate: "background",
    rule: "BACKGROUND_WITHOUT_VERIFICATION",
    reason:
      "The agent started background work in an earlier turn, and makes this change without having seen it end.",
    advice: "Background work from an earlier turn is unverified. See how it ended before you change more.",
  },
};

const UNREAD: Finding = {
  rule: "conversation_unread",
  reason: "The conversation could not be read, so the checks that the policy sets to hold could not be made.",
  severity: "medium",
};

function settingOf(cause: Cause, { conduct }: Policy): Policy["conduct"]["plan"] {
  if (cause === "unread") return Object.values(conduct).includes("hold") ? "hold" : "off";
  const setting = conduct[LAPSES[cause].gate];
  // A running job is no lapse yet. Its warnings are the reminder at each turn and the record at the end.
  return cause === "unverified" && setting === "warn" ? "off" : setting;
}

export function findingsOf(causes: Cause[], policy: Policy): Record<"warn" | "hold", Finding[]> {
  const findings = (setting: "warn" | "hold"): Finding[] =>
    causes
      .filter((cause) => settingOf(cause, policy) === setting)
      .map((cause) => {
        if (cause === "unread") return UNREAD;
        const { rule, reason } = LAPSES[cause];
        return { rule, reason, severity: setting === "hold" ? VIOLATIONS[rule] : "low" };
      });
  return { warn: findings("warn"), hold: findings("hold") };
}

export function adviceOn(causes: Cause[], policy: Policy): string | undefined {
  const advice = (Object.keys(LAPSES) as Lapse["cause"][])
    .filter((cause) => causes.includes(cause) && settingOf(cause, policy) !== "off")
    .map((cause) => LAPSES[cause].advice);
  return advice.length > 0 ? `Countersign: ${advice.join(" ")}` : undefined;
}

export function namesOf(jobs: BackgroundProcess[]): string {
  return jobs.map(({ id, tool }) => id ?? `one started by ${tool}`).join(", ");
}

export function reminderOf(jobs: BackgroundProcess[]): string {
  return (
    `[Countersign: you have not seen the end of ${countOf(jobs.length, "background job")}: ${namesOf(jobs)}. ` +
    "Poll a command by its id with the process tool, and wait for a subagent's report. " +
    "Do so before you call the work done, and before this session ends or is compacted.]"
  );
}
