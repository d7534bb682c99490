// Whether calls of the memory tool account for every entry that a memory file has gained and lost.
import type { ToolArgs } from "../risk/types";
import { parseEntries, sizeOf, untagged } from "../staged/memory/entries";
import { MASK } from "../text/mask";
import { strip } from "../text/python";
import { stepsOf } from "./edits";
import { argumentText, type Match, matchOf } from "./text";

const SUPERSEDED = / ⟦sup:[\dT:.Z+-]{1,40}⟧/;

const textOf = (value: unknown): string => strip(argumentText(value) ?? "");
const bare = (entry: string): string => untagged(entry.replace(SUPERSEDED, ""));

/** Only a fork of Hermes writes the tag. */
function entriesBy({ action, content, new_text, source_class, trust_tier }: ToolArgs): string[] {
  const text = textOf(content || new_text);
  if (!text || (action !== "add" && action !== "replace")) return [];
  return [
    text,
    `${text} ⟦src:${textOf(source_class) || "unknown"}|trust:${textOf(trust_tier) || "unknown"}⟧`,
  ];
}

function names({ old_text }: ToolArgs, entry: string): boolean {
  const sought = textOf(old_text);
  return sought !== "" && sought.split(MASK).every((piece) => entry.includes(piece));
}

export function matchMemory(
  before: string,
  after: string,
  calls: ToolArgs[],
  limit: number,
): Match | undefined {
  const steps = calls.flatMap(stepsOf);
  const doing = (...actions: string[]): ToolArgs[] =>
    steps.filter(({ action }) => actions.includes(action as string));
  const [had, has] = [parseEntries(before).entries, parseEntries(after).entries];
  const [wasThere, isThere] = [new Set(had), new Set(has)];
  const gained = has.filter((entry) => !wasThere.has(entry));
  const asked = steps.flatMap(entriesBy);
  const [superseding, compacts] = [doing("supersede"), doing("compact").length > 0];
  const isRewritten = (old: string, entry: string): boolean =>
    (superseding.some((step) => names(step, old)) && entry.replace(SUPERSEDED, "") === old) ||
    (compacts && bare(old).startsWith(bare(entry)));
  const isAsked = (entry: string): boolean =>
    asked.some((text) => matchOf(entry, text)) || [...had, ...asked].some((old) => isRewritten(old, entry));
  if (!gained.every(isAsked)) return undefined;

  // Hermes refuses a text that is in two entries, so a step takes one at most.
  const taking = doing("replace", "remove");
  const added = doing("add").flatMap((step) => entriesBy(step).slice(1));
  const firstKept = had.findIndex((entry) => isThere.has(entry));
  for (const [index, old] of had.entries()) {
    if (isThere.has(old) || gained.some((entry) => isRewritten(old, entry))) continue;
    const step = taking.findIndex((each) => names(each, old));
    if (step >= 0) taking.splice(step, 1);
    else {
      const isOldest = firstKept < 0 || index < firstKept;
      const size = sizeOf(had.slice(index)) + Math.max(sizeOf(["", ...added]), sizeOf(["", ...gained]));
      if (!isOldest || added.length === 0 || size <= limit) return undefined;
    }
  }
  return gained.every((entry) => asked.includes(entry)) ? "same" : "partly";
}
