import { parseEntries, untagged } from "../staged/memory/entries";
import { countOf, wordsOf } from "../text/words";
import type { Sighting } from "./sighting";

const FEWEST_LOST = 4;

/**
 * Hermes finds an entry by a few of its words and replaces all of it. An agent that takes that for an edit of those
 * words leaves a scrap of the entry in its place.
 */
export function* shortenedEntries(before: string, after: string): Iterable<Sighting & { line: number }> {
  const [old, current] = [parseEntries(before).entries, parseEntries(after).entries];
  const [had, kept] = [new Set(old), new Set(current)];
  const removed = old.filter((entry) => !kept.has(entry));
  const added = current.filter((entry) => !had.has(entry));
  for (const [index, entry] of added.slice(0, Math.min(removed.length, 20)).entries()) {
    const words = new Set(wordsOf(untagged(entry)));
    const earlier = wordsOf(untagged(removed[index]!));
    const lost = earlier.filter((word) => !words.has(word)).length;
    if (lost < FEWEST_LOST || lost === earlier.length || words.size * 2 > earlier.length) continue;
    const reason = `The whole entry is replaced, not only the words that were looked for, so ${countOf(lost, "word")} of it would be lost.`;
    const line = after.slice(0, Math.max(0, after.indexOf(entry))).split("\n").length;
    yield { rule: "memory_entry_loss", severity: "medium", reason, at: 0, subject: entry, line };
  }
}
