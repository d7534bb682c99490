import { groupDigits } from "../../text/words";
import type { EntryKind } from "../../api/allowlist";
import type { CallContext } from "../../risk/types";
import { strip } from "../../text/python";
import { type HermesConfig, isSettings, listAt } from "../config";
import { deniedSpelling, denyGlobs, overMatches, underMatches } from "./deny";
import { ALLOWLIST_PATH, DENY_PATH, entriesOf, readList } from "./lists";
import { shownCommand } from "./probes";
import { kindOf, shownEntry } from "./rate";
import { classesNamedBy, classesOf, type RuleClass } from "./rule-keys";
import type { Homes } from "./spellings";
import { compoundCause, matchesAsText, nearMiss } from "./text-match";

interface Match {
  matches: boolean;
  /** Absent where it is simply about another command. */
  why?: string;
}

export interface EntryMatch extends Match {
  entry: string;
  kind: EntryKind;
}

export interface DenyMatch extends Match {
  glob: string;
  flag?: "too_much" | "too_little";
}

/** What Hermes's own lists make of a command. Every text in it is masked and inert. */
export interface Explanation {
  /** A deny glob wins over any entry. */
  outcome: "denied" | "approved" | "unlisted";
  /** The class that Hermes would put the command in, by our reading. */
  ruleKey?: string;
  entries: EntryMatch[];
  deny: DenyMatch[];
  /** Why the file as a whole may not act as its lines say. */
  caveats: string[];
}

const KEYS_WITH_NOBODY_THERE: Partial<Record<CallContext, string>> = {
  cron: " A scheduled job gets rule keys when the gateway runs it, and always in later versions of Hermes.",
  single_query: " Hermes 0.20 ignores rule keys in a single query, and later versions apply them.",
};

function byKey(named: RuleClass[], found: RuleClass[], context: CallContext): Match {
  const reading = (each: RuleClass): string => `By our reading this key covers ${each.covers}`;
  const [first] = found;
  if (first && named.includes(first)) {
    const why = `${reading(first)}, and the command is in that class.${KEYS_WITH_NOBODY_THERE[context] ?? ""}`;
    return { matches: context !== "single_query", why };
  }
  const later = named.find((each) => found.includes(each));
  if (later)
    return {
      matches: false,
      why: `${reading(later)}, but only a command's first class counts: “${first!.key}”.`,
    };
  const rest =
    named[0]!.signs.length > 0 ? "and the command is not in that class" : "which is not tested here";
  return { matches: false, why: `${reading(named[0]!)}, ${rest}.` };
}

function byText(entry: string, command: string): Match {
  if (!matchesAsText(entry, command)) return { matches: false, why: nearMiss(entry, command) };
  if (strip(entry) === strip(command)) return { matches: true, why: "It is the same text." };
  const isStretched = strip(command).split(/\s+/).length > strip(entry).split(/\s+/).length;
  return {
    matches: true,
    why: isStretched ? "Its * takes in several words here: it crosses spaces and slashes." : "The glob fits.",
  };
}

function byDenyGlob(glob: string, command: string, homes: Homes): Omit<DenyMatch, "glob"> {
  const spelling = deniedSpelling(glob, command, homes);
  if (spelling === undefined) {
    if (underMatches(glob, command, homes))
      return {
        matches: false,
        flag: "too_little",
        why: "The command does what this glob is meant to stop, spelled another way.",
      };
    if (deniedSpelling(`*${strip(glob)}*`, command, homes) === undefined) return { matches: false };
    return {
      matches: false,
      flag: "too_little",
      why: "A glob must match the whole command, and this one fits only a part.",
    };
  }
  if (overMatches(glob, command, homes))
    return {
      matches: true,
      flag: "too_much",
      why: "It matches only inside a longer word, and the command looks harmless.",
    };
  const isAsWritten = strip(spelling) === strip(command);
  return {
    matches: true,
    why: isAsWritten
      ? "The glob fits, whatever the case."
      : "It fits a plainer spelling of the command, or a script inside it.",
  };
}

function caveatsOf(config: HermesConfig, command: string, limit: number): string[] {
  const isString = (path: string[]): boolean => typeof readList(config, path).value === "string";
  const cause = compoundCause(strip(command));
  return [
    ...[ALLOWLIST_PATH, DENY_PATH]
      .filter(isString)
      .map(
        (path) => `${path.join(".")} is a string, which Hermes misreads. This is what it would do as a list.`,
      ),
    ...(listAt(config.settings, ALLOWLIST_PATH).some((item) => isSettings(item) || Array.isArray(item))
      ? ["command_allowlist has an item that is not a string, so Hermes may ignore all of it."]
      : []),
    ...(Math.max(entriesOf(config).length, denyGlobs(config).length) > limit
      ? [
          `Only the first ${groupDigits(limit)} items of each list were tried. A later one may approve or deny it.`,
        ]
      : []),
    ...(cause ? [`The command has ${cause}, so only a rule key can approve it.`] : []),
  ];
}

export function explainCommand(
  config: HermesConfig,
  command: string,
  { context, ...homes }: Homes & { context: CallContext },
  limit = Infinity,
): Explanation {
  const found = classesOf(command, homes);
  const entries = entriesOf(config)
    .slice(0, limit)
    .map((text): EntryMatch => {
      const named = classesNamedBy(text);
      const asKey = named.length > 0 && !matchesAsText(text, command);
      return {
        entry: shownEntry(text),
        kind: kindOf(text),
        ...(asKey ? byKey(named, found, context) : byText(text, command)),
      };
    });
  const deny = denyGlobs(config)
    .slice(0, limit)
    .map(({ text }): DenyMatch => ({ glob: shownCommand(text), ...byDenyGlob(text, command, homes) }));
  const some = (list: Match[]): boolean => list.some(({ matches }) => matches);
  return {
    outcome: some(deny) ? "denied" : some(entries) ? "approved" : "unlisted",
    ruleKey: found[0]?.key,
    entries,
    deny,
    caveats: caveatsOf(config, command, limit),
  };
}
