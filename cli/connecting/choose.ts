import { Refusal } from "@/lib/core/refusal";
import { askLine } from "../terminal";
import { say } from "./dialogue";

/** The items that an answer picks: `y` for all, `1 3` for only those, `-2` for all but that. Undefined if unclear. */
export function pickedBy<Item>(answer: string, items: Item[]): Item[] | undefined {
  if (/^y(?:es)?$/i.test(answer)) return items;
  if (/^(?:no?)?$/i.test(answer)) return [];
  const words = answer.split(/[\s,]+/).filter(Boolean);
  const leavesOut = answer.startsWith("-");
  const numbers = words.map((word) => Number((leavesOut ? /^-(\d+)$/ : /^(\d+)$/).exec(word)?.[1]));
  if (!numbers.every((number) => number >= 1 && number <= items.length)) return undefined;
  return items.filter((_, index) => numbers.includes(index + 1) !== leavesOut);
}

/** The one question. It is asked again after the diffs, or an answer that is unclear. */
export async function choose<Item>(items: Item[], showDiffs: () => void): Promise<Item[]> {
  const several = items.length > 1;
  const help = `Answer y to connect, d to see each change first${several ? ", 1 2 for only those, or -1 to leave one out" : ""}.`;
  say(help);
  for (;;) {
    const answer = (await askLine(`Connect ${several ? "them" : "it"}? [y/d/N] `)) ?? "";
    console.log();
    const picked = pickedBy(answer, items);
    if (picked?.length === 0) throw new Refusal("invalid", "Nothing was changed.");
    if (picked) return picked;
    if (/^d(?:iffs?)?$/i.test(answer)) showDiffs();
    else say(help);
  }
}
