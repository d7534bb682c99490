import { isGlob } from "../../policy/glob";
import { strip } from "../../text/python";
import { fnmatch } from "./fnmatch";

const PART = /'([^']*)'|"((?:\\[^]|[^"\\])*)"|\\([^]?)|\$\(|&&|\|\||[;&|<>`\n\r'"]/g;
const OPERATOR = /[;&|<>`$()\n\r]/;
const RUNS_ITS_ARGUMENT = /^(?:-[^-\s]*[ce]|--command|--eval)(?:=|$)/;

const NAMES: [parts: string[], name: string][] = [
  [["|"], "a pipe (|)"],
  [["<", ">"], "a redirection"],
  [["$(", "`"], "a command substitution"],
  [["\n", "\r"], "a line break"],
  [["'", '"'], "a quote that is never closed"],
];

/** What makes Hermes pass over every exact and glob entry for this command, if anything does. */
export function compoundCause(command: string): string | undefined {
  let hidesOperator = false;
  for (const [part, single, double, escaped] of command.matchAll(PART)) {
    const inner = single ?? double ?? escaped;
    if (inner === undefined)
      return NAMES.find(([parts]) => parts.includes(part))?.[1] ?? `the operator ${part}`;
    if (double && /[$`]/.test(double.replace(/\\[^]/g, ""))) return "an expansion inside double quotes";
    hidesOperator ||= OPERATOR.test(inner);
  }
  const option = hidesOperator && command.split(/[ \t]/).find((word) => RUNS_ITS_ARGUMENT.test(word));
  return option ? "a quoted operator beside an option such as -c or -e" : undefined;
}

/** Compares text only. Hermes first turns away a compound command. */
export function textMatcher(entry: string): (command: string) => boolean {
  const pattern = strip(entry);
  const glob = isGlob(pattern) ? fnmatch(pattern) : undefined;
  return (command) => command !== "" && (command === pattern || glob?.matches(command) === true);
}

export function matchesAsText(entry: string, command: string): boolean {
  const trimmed = strip(command);
  return !compoundCause(trimmed) && textMatcher(entry)(trimmed);
}

/** Small changes to a command, each with why the entry would have matched but for it. */
const NEAR_MISSES: [change: (command: string) => string, why: string][] = [
  [
    (command) => command.replace(/^(?:[a-z_]\w*=(?:'[^']*'|"[^"]*"|[^\s'"])*\s+)+/i, ""),
    "The leading assignment is part of the text, and the entry does not start with it.",
  ],
  [
    (command) => command.replace(/^(?:sudo|env|time|nohup|exec|command|nice|timeout \S+)\s+/, ""),
    "The wrapper in front is part of the text, and the entry does not start with it.",
  ],
  [
    (command) => command.replace(/^\S*\//, ""),
    "The program is given by its path, and the entry has only its name.",
  ],
  [(command) => command.replace(/\s+/g, " "), "The spacing differs, and every space counts."],
  [(command) => command.replace(/['"]/g, ""), "The quotes are part of the text, and the entry has none."],
  [(command) => `${command} `, "The entry needs a space and something more after this."],
];

/** Why an exact or glob entry nearly matches a command. Undefined when it is simply about something else. */
export function nearMiss(entry: string, command: string): string | undefined {
  const [pattern, trimmed] = [strip(entry), strip(command)];
  const matches = textMatcher(pattern);
  const cause = compoundCause(trimmed);
  if (cause) {
    const isAbout = [trimmed, ...trimmed.split(/\d?[;&|<>`\n]+|\$\(/)].some((part) => matches(strip(part)));
    return isAbout
      ? `The command has ${cause}, and Hermes then skips every exact and glob entry.`
      : undefined;
  }
  const near = NEAR_MISSES.find(([change]) => matches(change(trimmed)));
  if (near) return near[1];
  if (textMatcher(pattern.toLowerCase())(trimmed.toLowerCase()))
    return "The case differs. Allowlist entries are case-sensitive, though deny globs are not.";
  if (trimmed.startsWith(`${pattern} `)) return "The command goes on where the entry ends.";
  if (/\{.*,.*\}/.test(pattern) && pattern.split(" ")[0] === trimmed.split(" ")[0])
    return "Braces are plain characters in an entry, not a choice.";
  return undefined;
}
