import type { Severity } from "../../risk/types";
import type { HermesConfig } from "../config";
import { always, type Baseline, BASELINES } from "./baselines";
import type { Concern, Subject } from "./check";
import { checkGate, explainConnect, type Explained, gateFault } from "./check-gate";
import { checkHooks } from "./check-hooks";
import { checkRunning, type Running } from "./check-running";
import { checkSettings } from "./check-settings";
import { checkSurroundings } from "./check-surroundings";
import type { HostFacts } from "./facts";
import { lineOf } from "./nodes";
import type { ReadConfig } from "./read-config";

const WORST_FIRST: Severity[] = ["critical", "high", "medium", "low"];

export interface PostureFinding extends Pick<Concern, "rule" | "title" | "cause" | "fix"> {
  /** Names it within one version of the config. */
  id: string;
  severity: Severity;
  line?: number;
}

export interface PostureAssessment {
  findings: PostureFinding[];
  explained: Explained[];
  /** Whatever the baseline makes of them. */
  bypasses: Pick<Concern, "title" | "cause">[];
}

interface Known {
  /** Undefined when no companion has sent it. */
  read: ReadConfig | undefined;
  facts: HostFacts;
  baseline: Baseline;
  running?: Running;
}

/** A config that lists the plugin proves nothing until the host has seen the plugin itself. */
function isGated({ settings, facts }: Pick<Subject, "settings" | "facts">): boolean {
  return facts.plugin === "installed" && !gateFault(settings, facts);
}

function unreadable(problem: string): Concern {
  return {
    rule: "config_unreadable",
    weights: always("critical"),
    title: "Hermes cannot read its config",
    cause: `${problem} Hermes then starts with its defaults: no gate, no deny rules and no write gates.`,
    fix: {
      step: "Mend the file on the agent’s machine, then restart Hermes. A value that starts with * or holds a colon needs quotes. The console edits nothing until the file reads.",
    },
    bypass: true,
  };
}

const WITHHELD: Concern = {
  rule: "config_withheld",
  weights: always("high"),
  title: "The console cannot see this profile’s config",
  cause: "config.yaml is over 1 MiB, or lies outside the companion’s folders, so nothing in it is checked.",
  fix: {
    step: "Shorten the file. If it is a link, start the companion with --allow and the folder it leads to.",
  },
};

function weigh(
  concerns: Concern[],
  baseline: Baseline,
  config?: HermesConfig,
): Omit<PostureAssessment, "explained"> {
  const findings = concerns.flatMap(({ rule, about, weights, title, cause, fix, at }) => {
    const severity = weights[BASELINES.indexOf(baseline)];
    if (!severity) return [];
    const line = config && at && lineOf(config, at);
    return { id: about ? `${rule} ${about}` : rule, rule, severity, title, cause, fix, line };
  });
  return {
    findings: findings.sort((a, b) => WORST_FIRST.indexOf(a.severity) - WORST_FIRST.indexOf(b.severity)),
    bypasses: concerns.filter(({ bypass }) => bypass).map(({ title, cause }) => ({ title, cause })),
  };
}

/** Everything that is unsafe about one agent under a baseline, worst first. */
export function assessPosture({ read, facts, baseline, running }: Known): PostureAssessment {
  const whileRunning = (mayLoad: boolean): Concern[] =>
    running ? checkRunning(running, baseline, mayLoad) : [];
  if (!read || facts.configWithheld) {
    const concerns = [...(facts.configWithheld ? [WITHHELD] : []), ...whileRunning(true)];
    return { ...weigh(concerns, baseline), explained: [] };
  }
  if ("problem" in read) {
    return { ...weigh([unreadable(read.problem), ...whileRunning(false)], baseline), explained: [] };
  }
  const { settings } = read.config;
  const subject = { settings, facts, baseline, gated: isGated({ settings, facts }) };
  const concerns = [
    ...checkGate(subject, running !== undefined),
    ...whileRunning(!gateFault(settings, facts)),
    ...checkSettings(subject),
    ...checkHooks(subject),
    ...checkSurroundings(subject),
  ];
  return { ...weigh(concerns, baseline, read.config), explained: explainConnect(subject) };
}
