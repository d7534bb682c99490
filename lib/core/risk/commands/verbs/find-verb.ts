import { wordSet } from "../../../text/words";
import { DELETES } from "../../verbs";
import type { Term } from "./command-line";
import {
  ACCESS_NOUNS,
  ALSO_NOUNS,
  ASKS_ABOUT,
  GRAVE_RULES,
  type Kind,
  KINDS,
  LIVE_NOUNS,
  MESSAGE_NOUNS,
  MONEY_NOUNS,
  NEEDS_MESSAGE,
  NEGATES,
  READS_A_THING,
  STORED_DATA,
  TAKES_ANY_WORD,
} from "./vocabulary";

export interface Verb {
  word: string;
  kind: Kind;
  /** The nouns before it and in its own term, in the singular. */
  subject: string[];
  /** The words of the next term, in the singular. */
  object: string[];
  /** How many operands come after it. */
  followers: number;
}

export const singular = (word: string): string =>
  word.replace(/(?<=..)ies$/, "y").replace(/(?<=..[^suia])s$|(?<=vm|db|schema|replica)s$/, "");

const VERB_FIRST =
  /^(delete|del|remove|rm|destroy|purge|drop|flush|wipe|reset|send|pay|publish|deploy|close|cancel|add|create|set|disable|grant|revoke)(.{2,})$/;
const VERB_LAST = /^(.{2,})(delete|purge|send)$|^(user|group)(del)$/;
const CONTENT_NOUNS = wordSet("note notebook book page folder event task item entry label");
const THINGS = [CONTENT_NOUNS, ACCESS_NOUNS, STORED_DATA, LIVE_NOUNS, MESSAGE_NOUNS, MONEY_NOUNS];

/** `dropdatabase` as two words. `dropbox`, `payload` and `undelete` stay whole. */
export function unglued(word: string): string[] {
  const [, verb, rest = ""] = VERB_FIRST.exec(word) ?? [];
  const isThing =
    THINGS.some((nouns) => nouns.has(singular(rest))) ||
    (verb === "send" && /^(?:to|many|raw|coin|file)/.test(rest));
  if (verb && isThing) return [verb, rest];
  return (/^(?:un|re)/.test(word) ? null : VERB_LAST.exec(word))?.slice(1).filter(Boolean) ?? [word];
}

const kindOf = (word = ""): Kind | undefined => KINDS.get(word);

/** The one word of a term that is its verb. */
function verbIn({ words: written, followers }: Term): string | undefined {
  const words = written.flatMap(unglued);
  const [start = "", end = ""] = [words[0], words.at(-1)];
  // `call-status` asks, where `set-status` and `delete-plan` act.
  const startsWithAct =
    /alter|create/.test(kindOf(start) ?? "") || (DELETES.has(start) && /^(?:plan|check|quote)$/.test(end));
  if (
    words.length > 1 &&
    ASKS_ABOUT.has(end) &&
    !(startsWithAct && !ALSO_NOUNS.has(start)) &&
    start !== "set"
  )
    return "check";
  // `on` switches something only as the last word.
  const [first, ...rest] = words.filter(
    (word, at) =>
      KINDS.has(word) &&
      !NEGATES.has(words[at - 1] ?? "") &&
      (word !== "on" || (followers === 0 && word === end)),
  );
  // `release-create` creates and `log-delete` deletes, but `list-deploy-keys` and `test_delete` do neither.
  if (!first || !ALSO_NOUNS.has(first) || first === "list" || TAKES_ANY_WORD.has(first)) return first;
  const decides = (word: string): boolean => {
    if (READS_A_THING.has(word)) return word === end;
    return GRAVE_RULES[kindOf(first)!]
      ? /^(?:create|cancel|delete|remove)$/.test(word)
      : !ALSO_NOUNS.has(word);
  };
  return rest.find(decides) ?? first;
}

/** Whether a read or a piece of local work is really a thing, as in `list delete 7` and `log drains delete 7`. */
function isThingActedOn(term: Term, word: string, next: Term, after: Term | undefined): boolean {
  const isCompound = term.words.length > 1 && !READS_A_THING.has(term.words[0]!) && kindOf(word) === "read";
  if (!ALSO_NOUNS.has(word) && !isCompound) return false;
  const nextWord = verbIn(next);
  if (!nextWord)
    return (
      word !== "test" && after?.words.length === 1 && DELETES.has(after.words[0]!) && after.followers > 0
    );
  // `search delete` looks for a word, and `test delete` picks a test.
  if (TAKES_ANY_WORD.has(word) && term.words.length === 1) return next.isJoined && word !== "test";
  return next.isJoined || (next.words.length === 1 && (!ALSO_NOUNS.has(nextWord) || next.followers > 0));
}

/** Whether a term that reads as a verb is the thing that a later one is about. */
function isThing(terms: Term[], at: number, word: string): boolean {
  const [term, next] = [terms[at]!, terms[at + 1]];
  if (!next) return false;
  if (/read|work/.test(kindOf(word)!)) return isThingActedOn(term, word, next, terms[at + 2]);
  const nextWord = verbIn(next);
  if (!nextWord) return false;
  const standsAlone = next.words.length === 1 || next.isJoined;
  if (!ALSO_NOUNS.has(word) && term.words[0] === word)
    return (
      standsAlone &&
      /^(?:list|ls|status|get|show|describe)$/.test(nextWord) &&
      (next.followers === 0 || term.words.length > 1)
    );
  // `deploy preview` may name a site, but `project deploy preview` does not.
  if (kindOf(nextWord) === "read")
    return (
      (READS_A_THING.has(nextWord) || at > 0 || next.isJoined) && (standsAlone || next.words[0] === nextWord)
    );
  if (kindOf(nextWord) === "work") return standsAlone && /^(?:new|init|draft|save|generate)$/.test(nextWord);
  // `send message` sends, and so does `message send`.
  return (
    !ALSO_NOUNS.has(nextWord) ||
    !GRAVE_RULES[kindOf(word)!] ||
    NEEDS_MESSAGE.has(word) ||
    kindOf(nextWord) === "alter"
  );
}

/** The first verb decides, so nothing after `search` or `test` is taken for one. */
export function findVerb(terms: Term[]): Verb | undefined {
  for (const [at, term] of terms.entries()) {
    const word = verbIn(term);
    if (!word || isThing(terms, at, word)) continue;
    const before = terms.slice(0, at).flatMap(({ words }) => words);
    const own = term.words.flatMap(unglued).filter((each) => each !== word);
    const subject = [...before.filter((each) => each !== "run" && each !== "call"), ...own].map(singular);
    const object = (terms[at + 1]?.words ?? []).map(singular);
    return { word, kind: kindOf(word)!, subject, object, followers: term.followers };
  }
  return undefined;
}
