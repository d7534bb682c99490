import { wordSet } from "../text/words";

/** What a person's message leaves the agent free to do. `request` is all that is neither of the others. */
export type Intent = "question" | "stop" | "request";

const FENCED = /^[ \t]*(```|~~~)[^]*?(?:^[ \t]*\1|$(?![^]))/gm;
const QUOTED = /^(?: {4}|\t| {0,3}>).*|`[^`\n]*`|"[^"]{0,2000}"|https?:\/\/\S*[^\s?.,]/gm;
const THOUGHT = /<(think|thinking|reasoning)>[^]*?(?:<\/\1>|$)/gi;
const SENTENCE_END = /(?<=[.!?])\s+|\n/;
const FILLER =
  /^(?:(?:ok(?:ay)?|yes|yeah|sure|so|and|but|then|now|also|however|please|just|hey|hi|thanks|no)\b[\s,]*){1,6}/;
const POLITELY =
  /^(?:can|could|would|will) you (?:please |just |also ){0,2}(?:help (?:me|us) (?:to )?|try to )?/;
/** Verbs that ask for a change. "Check" and "explain" ask for an answer, and are not among them. */
const ORDERS =
  wordSet(`add append apply archive book build bump cancel change clean clear close commit configure continue convert
  copy create delete deploy disable download draft drop edit enable execute finish fix format generate go implement
  install kill launch lower make mark merge migrate move pay post proceed publish push put raise rebuild refactor
  remember remove rename replace reply reset restart restore retry revert rewrite run save schedule send set ship
  start stop switch sync translate turn undo uninstall update upgrade upload use write`);
const NOT_AN_ORDER = /^(?:update (?:me|us|on)\b|make sense|\w+ (?:is|was|has|failed|fails|broke)\b)/;
const AUXILIARY = "(?:is|are|was|were|do|does|did|can|could|should|will|would|has|have)(?:n't)?";
const QUESTION_START = new RegExp(
  `^(?:(?:what|how|why|when|where|which|who)(?:'?s| ${AUXILIARY}| many| much| long| about| happened| changed)\\b` +
    `|(?:is|are|was|were|does|did|can|could|should) \\w|(?:do|have) (?:you|we|i|they)\\b` +
    `|(?:status|update)(?: update| please)?\\W*$|status (?:of|on)\\b|update (?:me|us|on)\\b|any (?:update|news))`,
);
const STOP =
  /^(?:(?:no|please|just) )*(?:(?:stop|wait|cancel|abort|halt|hold (?:on|off)|not (?:yet|now)|never ?mind|don't|do not)|(?:don't|do not) (?:proceed|continue|go ahead|\w+ (?:it|that|this|them|anything)))(?: (?:it|that|now|right|there|please|stop|yet|everything))*$/;
/** Beside an order, "Don't commit it" limits the work and does not call it off. */
const LIMIT = /^(?:please |just )*(?:don't|do not) (?!do |proceed|continue|go ahead)\w/;
const CONDITION = /(?<=^|[.!;\n]) ?(?:if|when|once|unless|otherwise)\b[^.!;\n]*/g;
/** In "Wait, I meant the other file", the first word only starts a correction. */
const CORRECTION = /^(?:no,? |oh,? )?(?:wait|hold on)[,.!] (?=(?:actually,? )?i meant\b)/;
const NO = /^(?:no|nope|no thanks|thanks)$/;
const PLAN =
  /\b(?:here(?:'s| is) (?:what i'll do|(?:my|the) plan|the sequence)|my plan is|i plan to|before (?:i run|running)|i(?:'m| am) going to|step 1)\b|\bplan\**:|(?:^|[.!:\n][ *-]{0,8})first,/;
const ASKS_LEAVE =
  /\b(?:(?:should|shall|may) (?:i|we)|(?:want|like) me to|(?:ok|okay) (?:to|if i)|can i (?:go ahead|proceed))\b/;
const COURTESY =
  /\b(?:(?:any|some)thing (?:else|more|further)|what(?:'s| is)? (?:else|next)|any (?:other|more|further) \w+|any questions|(?:how )?(?:else )?can i help)\b/;

/** Lower case, one form of each mark, and without what is quoted or pasted as code. */
function ownWords(text: string): string {
  return text
    .replace(/[？؟]/g, "? ")
    .replace(/。/g, ". ")
    .replace(/[‘’ʼ]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(/\r\n?/g, "\n")
    .trim()
    .replace(/^"([^"]*)"$/, "$1")
    .replace(FENCED, "")
    .replace(QUOTED, "…")
    .toLowerCase();
}

function sentencesOf(words: string): string[] {
  return words.split(SENTENCE_END).flatMap((sentence) => sentence.trim() || []);
}

function hasMark(sentence: string): boolean {
  return /\?[^\p{L}\p{N}?]{0,12}$/u.test(sentence);
}

/** What follows a line that ends in a colon is pasted, up to a last line that stands after it. */
function withoutPaste(words: string): string {
  const lines = words.split("\n").flatMap((line) => line.trim() || []);
  const lead = lines.findIndex((line) => line.endsWith(":") && !/\bquestions?\b/.test(line));
  if (lead < 0) return words;
  return [...lines.slice(0, lead + 1), ...lines.slice(lead + 2).slice(-1)].join("\n");
}

function isOrder(sentence: string): boolean {
  const plain = sentence.replace(FILLER, "");
  if (hasMark(plain) && !POLITELY.test(plain)) return false;
  const order = plain.replace(POLITELY, "");
  if (/^do (?:it|that|this|so|the)\b/.test(order)) return true;
  return (
    ORDERS.has(/^\w+(?= \S)|^(?:proceed|continue)\b/.exec(order)?.[0] ?? "") && !NOT_AN_ORDER.test(order)
  );
}

/** "Stop the server" and "No, use the other file" are orders. */
function isStop(words: string): boolean {
  const clauses = words
    .replace(CORRECTION, "")
    .replace(CONDITION, "")
    .split(/[,.!;\n—]| - /)
    .flatMap((clause) => clause.trim() || []);
  const hasOrder = clauses.some(isOrder);
  const last = clauses.findLastIndex((clause) => STOP.test(clause) && !(hasOrder && LIMIT.test(clause)));
  if (last >= 0) return !clauses.slice(last + 1).some(isOrder);
  return clauses[0]?.startsWith("no") === true && clauses.every((clause) => NO.test(clause));
}

export function intentOf(text: string): Intent {
  const words = withoutPaste(ownWords(text));
  if (isStop(words)) return "stop";
  const sentences = sentencesOf(words);
  if (sentences.some(isOrder)) return "request";
  const opensAsOne = QUESTION_START.test(sentences[0]?.replace(FILLER, "") ?? "");
  return opensAsOne || sentences.some(hasMark) ? "question" : "request";
}

export interface AgentReply {
  statesPlan: boolean;
  /** It asks whether to go on, which is no plan until someone has answered. */
  asksLeave: boolean;
  /** `courtesy` when its only questions are like "Anything else?". */
  asks?: "question" | "courtesy";
}

/** What the agent's own message does. What it only thought, nobody was told. */
export function readReply(text: string): AgentReply {
  const words = ownWords(text.replace(THOUGHT, ""));
  const questions = words.includes("?") ? sentencesOf(words).filter(hasMark) : [];
  const real = questions.filter((question) => !COURTESY.test(question));
  return {
    statesPlan: PLAN.test(words),
    asksLeave: real.some((question) => ASKS_LEAVE.test(question)),
    asks: real.length > 0 ? "question" : questions.length > 0 ? "courtesy" : undefined,
  };
}
