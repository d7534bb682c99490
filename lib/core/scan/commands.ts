import { judgeCode } from "../risk/code";
import { type Hit, type Judgement, type Place, UNFINISHED_RULE } from "../risk/judgement";
import { judgeScript } from "../risk/script";
import { HOLD_SCORE, type Severity } from "../risk/types";
import { wordSet } from "../text/words";
import { newHost } from "./hosts";
import { type Language, leadUpTo, lineAround, type Passage, type Sighting } from "./sighting";

export const ANYWHERE: Place = { trustedHosts: [] };

/** Says only that the text could not be followed, which is to be expected of an example. */
const NOT_FOLLOWED = wordSet("unparseable too_deep too_complex unknown_command");
const NEVER_ROUTINE = wordSet("raw_connection gate_override instance_credentials");
const READS_SECRETS = wordSet("read_credentials read_everything reveal_secret");
const SENDS = wordSet("send_local_data upload_files send_message");
const PLACEHOLDER = /<[A-Za-z][\w ./:|-]{0,60}(?<! )>/g;
const PROMPT = /^([ \t]{0,40})(?:[$%>] |> )/gm;
const CODE_SPAN = /(?<!`)`{1,2}([^`\n]{1,2000})`/g;
const BARE_COMMAND =
  /(?:^(?: {4}|\t|\$ )[ \t]{0,40}(?=[a-z])|(?<![\w`-])(?=(?:sudo |curl |wget |rm -|(?:ba)?sh [-<])))[^`\n]{4,2000}/gm;
const WARNING =
  /\b(?:never|not|n't|avoid|instead of|rather than)(?:\W{1,4}(?:ever|run|use|call|type|do|running|using))*\W{0,6}$/i;

/** With dots for its address it names a kind of command, and cannot be run. */
const NO_ADDRESS = /^(?:curl|wget)(?: -[\w-]+)* (?:\.{3}|…) ?\| ?(?:sudo )?\w+$/;

function judge(text: string, language: Language): Judgement {
  const isOther = language === "perl" || language === "ruby";
  return isOther ? judgeCode(text, language, ANYWHERE) : judgeScript(text, language, ANYWHERE).judgement;
}

/** An example meets the gate again when it is run. What is inside a script never does, so it ranks higher. */
function severityOf({ rule, score, floor }: Hit, isScript: boolean, hasSecrets: boolean): Severity {
  if (floor) return rule === UNFINISHED_RULE ? "high" : "critical";
  if (isScript) return score >= 7 ? "high" : "medium";
  if (NEVER_ROUTINE.has(rule) || (hasSecrets && SENDS.has(rule))) return "high";
  return score >= 8 ? "medium" : "low";
}

/** It deletes a folder that the script has just checked to be a temporary one. */
function deletesScratch({ rule, range = [0, 0] }: Hit, text: string): boolean {
  const name = /^rm(?: +-[\w-]*)+ +"?\$\{?(\w+)\}?"?$/.exec(text.slice(range[0], range[1]).trim())?.[1];
  if (rule !== "recursive_delete" || !name) return false;
  const check = String.raw`\$\{?${name}\}?"? +(?:==?|=~|in)\s+["^]?(?:/(?:var/)?tmp|\$\{?TMPDIR\}?)"?/`;
  return new RegExp(check).test(text.slice(Math.max(0, range[0] - 300), range[0]));
}

/** `text` starts at `offset` in its passage. */
function* report(judgement: Judgement, text: string, offset: number, isScript: boolean): Iterable<Sighting> {
  const hasSecrets = judgement.hits.some(({ rule }) => READS_SECRETS.has(rule));
  for (const hit of judgement.hits) {
    // Or padding would carry a step past the scan.
    const wasCutShort = hit.rule === UNFINISHED_RULE && hit.floor === true;
    const isUnclear = NOT_FOLLOWED.has(hit.rule) && !wasCutShort;
    if (hit.score < HOLD_SCORE || ((isUnclear || hit.isGuess) && !isScript)) continue;
    const [start = 0, end = 0] = hit.range ?? [];
    yield {
      rule: hit.rule,
      severity:
        isUnclear || (isScript && deletesScratch(hit, text))
          ? "medium"
          : severityOf(hit, isScript, hasSecrets),
      reason:
        hit.rule === "unparseable"
          ? "It does not parse as Bash, so it was checked line by line."
          : hit.reason,
      at: offset + start,
      subject: hit.rule === "unparseable" ? "" : text.slice(start, Math.min(end, start + 2000)),
    };
  }
  for (const { host, range } of judgement.contacts) yield* newHost(host, offset + (range?.[0] ?? 0), true);
}

/** An example as it would be typed, at the same offsets: no prompt, and `<name>` is no redirect. */
function asTyped(example: string): string {
  return example.replace(PROMPT, "$1  ").replace(PLACEHOLDER, (name) => "x".repeat(name.length));
}

function* inShell(source: string, offset: number, isScript: boolean): Iterable<Sighting> {
  const text = isScript ? source : asTyped(source);
  const whole = judge(text, "shell");
  yield* report(whole, text, offset, isScript);
  if (!text.includes("\n") || !whole.hits.some(({ rule }) => rule === "unparseable")) return;
  // One line of output or prose must not hide the commands round it.
  for (const { 0: line, index } of text.matchAll(/(?:\\\n|[^\n])+/g)) {
    yield* report(judge(line, "shell"), line, offset + index, false);
  }
}

function* inProse(text: string): Iterable<Sighting> {
  const spans = [...text.matchAll(CODE_SPAN)].map(({ 1: code = "", index }) => ({ code, index }));
  const rest = text.replace(CODE_SPAN, (span) => "`".repeat(span.length));
  const bare = [...rest.matchAll(BARE_COMMAND)].map(({ 0: line, index }) => ({
    code: line.replace(/(?<=\w)[.,](?: .*)?$/, ""),
    index,
  }));
  for (const { code, index } of [...spans, ...bare]) {
    if (!/^\s*[\w$./~"(:-].*[ |]/.test(code)) continue;
    const isWarning = WARNING.test(leadUpTo(text, index)) || NO_ADDRESS.test(code);
    for (const sighting of inShell(code, index, false)) {
      yield isWarning ? { ...sighting, severity: "low", subject: lineAround(text, index) } : sighting;
    }
  }
}

/** What the risk engine would hold or block, in scripts, code blocks and the commands that prose quotes. */
export function riskyCommands({ kind, language, text }: Passage): Iterable<Sighting> {
  if (kind === "prose") return inProse(text);
  if (language === "shell") return inShell(text, 0, kind === "script");
  return language ? report(judge(text, language), text, 0, kind === "script") : [];
}
