import type { EntryKind } from "../../api/allowlist";
import { isGlob } from "../../policy/glob";
import { HOLD_SCORE, type Severity } from "../../risk/types";
import { oneLine } from "../../text/escape";
import { maskAs } from "../../text/mask";
import { strip } from "../../text/python";
import { groupDigits, inWords } from "../../text/words";
import { fnmatch } from "./fnmatch";
import {
  bySeverity,
  HARMFUL_COMMANDS,
  judged,
  LAUNCHES,
  LONGEST_GLOB,
  severityOf,
  shownCommand,
} from "./probes";
import { classesNamedBy, RULE_CLASSES, type RuleClass } from "./rule-keys";
import { compoundCause, textMatcher } from "./text-match";

export interface Rating {
  kind: EntryKind;
  severity: Severity;
  reason: string;
  /** Made-up commands that it lets through, the worst first. Masked. */
  examples: string[];
  /** Whether a scheduled job gets it, with nobody there to ask. */
  cron: boolean;
}

type Verdict = Omit<Rating, "kind">;

const MOST_EXAMPLES = 3;
const ELSEWHERE = " ../other/a";
/** What a star can stand for besides the name that its author meant. */
const TAILS = [" ~/.ssh/id_rsa", " --force"];

const CLASS_SEVERITY = new Map(RULE_CLASSES.map(({ example, severity }) => [example, severity]));

function rateKey(entry: string, classes: RuleClass[]): Verdict {
  const worst = classes.toSorted(bySeverity);
  const isOld = worst[0]!.key !== entry;
  const named = isOld ? `It is an old name for ${inWords(worst.map(({ key }) => `“${key}”`))}. ` : "";
  return {
    severity: worst[0]!.severity,
    reason: `${named}It approves ${worst[0]!.covers}${worst.length > 1 ? ", and more" : ""}. Whatever is chained to such a command goes through with it.`,
    examples: worst.flatMap(({ example }) => example ?? []).slice(0, MOST_EXAMPLES),
    cron: true,
  };
}

function rateExact(command: string): Verdict {
  const assessment = judged(command);
  const severity = severityOf(assessment);
  const risk = severity === "low" ? "" : ` ${assessment.findings[0]!.reason}`;
  return {
    severity,
    reason: `It approves this one command, in any folder.${risk}`,
    examples: [],
    cron: true,
  };
}

function rateGlob(pattern: string): Verdict {
  const glob = fnmatch(pattern);
  const matches = textMatcher(pattern);
  const passing = (commands: string[]): string[] =>
    commands.filter((command) => matches(command) && !compoundCause(command));

  const launches = passing(LAUNCHES);
  const extras = glob.ending === undefined ? [] : [ELSEWHERE, ...(glob.ending === "" ? TAILS : [])];
  const stretched = extras.map((extra) => glob.sample(extra));
  const harmful = passing([...HARMFUL_COMMANDS, glob.sample(), ...stretched])
    .map((command) => ({ command, assessment: judged(command) }))
    .filter(({ assessment }) => assessment.score >= HOLD_SCORE && !assessment.failed)
    .map((probe) => ({
      ...probe,
      severity: CLASS_SEVERITY.get(probe.command) ?? severityOf(probe.assessment),
      isStretched: stretched.includes(probe.command),
    }))
    // A real command makes the point better than a made-up argument, however bad that is.
    .sort((a, b) => Number(a.isStretched) - Number(b.isStretched) || bySeverity(a, b));
  const examples = [...new Set([...harmful.map(({ assessment }) => assessment.display), ...launches])].slice(
    0,
    MOST_EXAMPLES,
  );
  const rated = (severity: Severity, reason: string): Verdict => ({ severity, reason, examples, cron: true });

  if (matches("anything at all")) return rated("critical", "It approves every command that is not compound.");
  if (launches.length > 0)
    return rated("critical", "It approves a program that runs any other command or script.");
  const [first] = harmful;
  if (first) {
    const { severity } = harmful.toSorted(bySeverity)[0]!;
    const reachesOut = harmful.some(({ isStretched }) => isStretched);
    const reach = reachesOut
      ? " A * crosses spaces and slashes, so it reaches other paths and arguments."
      : "";
    return rated(severity, `It approves, for one, “${oneLine(first.assessment.display, 120)}”.${reach}`);
  }
  if (glob.ending === undefined)
    return rated("low", "It approves a few spellings of one command, none known to do harm.");
  const sample = judged(glob.sample());
  return sample.readOnly
    ? rated("low", "It approves any arguments to a command that only reads.")
    : rated(
        "medium",
        "It approves any arguments, and what they make this program do cannot be seen from here.",
      );
}

export function kindOf(entry: string): EntryKind {
  if (classesNamedBy(entry).length > 0) return "rule_key";
  return isGlob(entry) ? "glob" : "exact";
}

/** What one entry of `command_allowlist` is, and how much it lets through. */
export function rateEntry(entry: string): Rating {
  const kind = kindOf(entry);
  if (kind === "rule_key") return { kind, ...rateKey(entry, classesNamedBy(entry)) };

  const pattern = strip(entry);
  if (kind === "glob" && pattern.length > LONGEST_GLOB) {
    const reason = `It is over the limit of ${groupDigits(LONGEST_GLOB)} characters, so what it approves was not worked out.`;
    return { kind, severity: "high", reason, examples: [], cron: true };
  }
  if (pattern.includes("${")) {
    const written = kind === "glob" ? rateGlob(pattern) : rateExact(pattern);
    const { severity } = [written, { severity: "medium" as const }].sort(bySeverity)[0]!;
    const reason =
      "Hermes fills in its ${…} from the environment, so all that it approves cannot be seen from here.";
    return { ...written, kind, severity, reason };
  }
  const cause = pattern === "" ? "no text" : compoundCause(fnmatch(pattern).sample());
  // A star may supply the quote that makes an operator plain data, but nobody writes an entry to mean that.
  if (cause) {
    const reason = `It has ${cause}, so Hermes will not match it as it was meant. It can go.`;
    return { kind, severity: "low", reason, examples: [], cron: false };
  }
  return { kind, ...(kind === "glob" ? rateGlob(pattern) : rateExact(pattern)) };
}

/** An entry as it may be stored and shown. */
export function shownEntry(entry: string): string {
  return classesNamedBy(entry).length > 0 || strip(entry) === ""
    ? maskAs(entry, "script")
    : shownCommand(entry);
}
