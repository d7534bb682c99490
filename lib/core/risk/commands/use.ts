import type { ProgramRule } from "../../policy";
import { type Arg, baseName, derive, isKnown } from "../../shell/data";
import { programName } from "../../shell/step";
import { recordOf, UNFAMILIAR } from "../programs";
import { HOLD_SCORE } from "../types";
import { Call } from "./call";
import { rulesMatching } from "./catalogue";
import { matchesPattern, type Pattern } from "./patterns";
import type { Rule } from "./rule";
import { RULES } from "./rules";
import { deedByVerbs } from "./verbs";
import { type ScriptText, startedBy, textOf } from "./verbs/scripts";
import { subjectOf } from "./wording";

const SYSTEM_PROGRAM = /^(?:\/usr(?:\/local)?|\/opt\/homebrew)?\/s?bin\/[^/]+$/;

/** It is the program that its name says, not some file of that name. */
export const isInstalled = ({ value }: Arg): boolean => !value.includes("/") || SYSTEM_PROGRAM.test(value);

const GUESSES = Object.fromEntries(
  Object.entries(RULES).map(([name, rule]) => [name, { ...rule, isGuess: true } as const]),
);

const HELD_BY_POLICY = 7;

const policyRule = (score: number): Rule => ({
  id: "policy_program",
  score,
  title: "Run",
  reason: "Your policy asks for approval of commands like this one.",
});

/** The score that the policy's entry gives to this use, if it speaks of it. 0 is a read. */
function scoreIn(
  { holds, releases, reads, score }: ProgramRule,
  call: Call,
  verb?: string,
): number | undefined {
  const fits = (patterns: Pattern[], generous = false): boolean =>
    patterns.some((pattern) => matchesPattern(pattern, call, generous));
  if (fits(holds, true)) return Math.max(score ?? 0, HELD_BY_POLICY);
  // In `--profile status users delete`, the first word may be the option's value.
  const isInDoubt =
    verb !== undefined && call.operands.slice(0, 1).some((first) => call.options.isDoubtful(first));
  const lifting = (patterns: Pattern[]): Pattern[] =>
    patterns.filter(
      ({ words }) => !isInDoubt || words.some((word) => typeof word === "object" && word.exact.has(verb)),
    );
  if (fits(lifting(releases))) return 2;
  return fits(lifting(reads)) ? 0 : score;
}

/** `replaced` is a rule that the disk has already answered. Returns whether the policy calls it a read. */
export function judgeWords(call: Call, text?: ScriptText, replaced?: string): boolean {
  const { program, step } = call;
  const { ledger } = call.inspector;
  if (!call.record.holds && !call.record.verbs && !ledger.place.programs?.length) return false;
  // Both are worked out whatever the policy says, since the agent's machine does not know the policy.
  const matched = rulesMatching(call);
  const deed = matched.length > 0 || step.launches ? undefined : deedByVerbs(call, text);

  const entry = ledger.place.programs?.find(({ matches }) => matches(program));
  const score = entry && scoreIn(entry, call, deed?.word);
  const isLifted = score !== undefined && score < HOLD_SCORE;
  for (const rule of matched)
    if (rule.id !== replaced && (!isLifted || rule.floor || rule.selfChange))
      ledger.raise(rule, step.range, () => subjectOf(call, rule.title));
  // That `list` reads says nothing of `list --delete`.
  if (deed && (!isLifted || (score === 0 && deed.word.startsWith("-")))) {
    const rule = GUESSES[deed.rule]!;
    const lead = `The command says “${deed.word}”.`;
    ledger.raise(rule, step.range, () => ({ ...subjectOf(call, rule.title), lead, aside: lead }));
  }
  if (score !== undefined && !isLifted) {
    const rule = policyRule(score);
    ledger.raise(rule, step.range, () => ({
      headline: subjectOf(call, rule.title).headline.replace("Run: ", "Run "),
    }));
  }

  const isNews =
    call.record === UNFAMILIAR && !entry && !step.launches && (text === undefined || text === "unseen");
  if (isNews && isKnown(program) && /^[\w@][\w.+@-]{0,63}$/.test(program)) ledger.unfamiliar.add(program);
  return score === 0;
}

/**
 * Judges what a program is asked to do, by its record, its verbs and the policy, and the same for a script that it
 * starts. Returns whether the policy calls it a read.
 */
export function judgeUse(call: Call, replaced?: string): boolean {
  const { step, record, inspector } = call;
  const isRead = judgeWords(
    call,
    record.verbs && !isInstalled(step.name) ? textOf(step.name, call) : undefined,
    replaced,
  );
  const started = startedBy(call);
  if (!started) return isRead;
  const { name, args, isFile, hasRecord } = started;
  const program = programName(name.value);
  const own = { ...step, program, name: derive(name, baseName(name.value)), args, launches: false };
  const inner = new Call(own, hasRecord ? recordOf(program) : UNFAMILIAR, inspector);
  const text =
    call.delegates === undefined ? isFile && textOf(name, call) : call.delegates ? "delegates" : "read";
  return judgeWords(inner, text || undefined) || isRead;
}
