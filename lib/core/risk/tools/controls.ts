import { wordSet, wordsOf } from "../../text/words";
import { DELETES, PAYS } from "../verbs";
import type { ToolHit } from "./judgement";

/** A click on one of these leads somewhere or changes the view. */
const ONLY_SHOWS = wordSet("tab menu dropdown zone heading field input textbox checkbox sidebar policy help");
/** "Remove from cart", "Drop-down" and "Don't send" lose nothing. */
const HARMLESS = wordSet("filter filters cart basket down keep don not");
const ENDS = wordSet("cancel close terminate deactivate revoke reset disable");
const ENDED = wordSet(
  "account subscription order plan membership access key token database project server instance",
);
const COMPLETES = wordSet("place confirm complete submit");
const PURCHASE = wordSet("order purchase payment checkout transfer booking");

const hit = (does: string, score: number): ToolHit => ({
  rule: "destructive_control",
  reason: `The control's name says that it ${does}.`,
  score,
  irreversible: "What a page does cannot be taken back from here.",
});

/** What a button does, as far as its name says. */
export function controlHits(label: string): ToolHit[] {
  const words = wordsOf(label.slice(0, 300));
  const has = (vocabulary: ReadonlySet<string>): boolean => words.some((word) => vocabulary.has(word));
  if (has(ONLY_SHOWS) && !words.includes("button")) return [];
  if (has(HARMLESS)) return [];
  // "Cancel" in a dialog about deleting keeps the thing.
  if (has(DELETES)) return words[0] === "cancel" ? [] : [hit("deletes something", 7)];
  if (has(PAYS) || (has(COMPLETES) && has(PURCHASE))) return [hit("moves money", 8)];
  if (has(ENDS) && has(ENDED)) return [hit("ends or resets something", 6)];
  return words.some((word) => /^(?:send|publish|deploy|tweet)$/.test(word))
    ? [hit("sends or publishes something", 6)]
    : [];
}
