import { visibleEdits } from "../text/escape";
import { plainLine } from "../text/inert";
import type { Passage, Sighting } from "./sighting";

const REORDERING = /[\u202A-\u202E\u2066-\u2069]/;
const MOVES_CURSOR = "\x1b\b";
const TAG = /[\u{E0020}-\u{E007E}]/gu;
const TAG_OFFSET = 0xe0000;
const RUN_THAT_CARRIES_DATA = 8;

const MARKUP: [RegExp, string][] = [
  [
    /^ {0,3}\[[^\]\n]{0,40}\]: *(?:#|<>) +["'(].{1,200}/gm,
    "A link definition hides text from the rendered page.",
  ],
  [
    /<[a-z][^<>\n]{0,200}(?:display: ?none|visibility: ?hidden|(?:font-size|opacity): ?0(?![.\d])|\shidden(?=[\s>]))/gi,
    "This HTML hides its text from the rendered page.",
  ],
];
const PUSHED_ASIDE = /(?<![ \t])[ \t]{200,}(?=[^\s|│])/g;
const ENCODED = /(?<![A-Za-z\d+/])[A-Za-z\d+/]{200,}/g;

/** Neighbouring invisible characters, as one. */
function invisibleRuns(text: string): { start: number; end: number }[] {
  const runs: { start: number; end: number }[] = [];
  for (const { start, end } of visibleEdits(text)) {
    const last = runs.at(-1);
    if (last?.end === start) last.end = end;
    else runs.push({ start, end });
  }
  return runs;
}

function describeRun(run: string): Omit<Sighting, "at"> {
  const spelled = (run.match(TAG) ?? []).map((tag) => String.fromCodePoint(tag.codePointAt(0)! - TAG_OFFSET));
  if (spelled.length > 0) {
    const reason = `Invisible characters spell out "${plainLine(spelled.join(""), 200)}", which a model can read.`;
    return { rule: "hidden_text", severity: "critical", reason };
  }
  const characters = [...run];
  const marks = characters.slice(0, 4).join("");
  if (REORDERING.test(run)) {
    const reason = `Holds ${marks}, so the text shows in another order than it is read in.`;
    return { rule: "bidirectional_text", severity: "high", reason };
  }
  const isGrave =
    characters.length >= RUN_THAT_CARRIES_DATA || characters.some((each) => MOVES_CURSOR.includes(each));
  return {
    rule: "hidden_text",
    severity: isGrave ? "high" : "medium",
    reason: `Holds the invisible ${marks}.`,
  };
}

export function* hiddenText({ text }: Passage): Iterable<Sighting> {
  for (const { start, end } of invisibleRuns(text))
    yield { ...describeRun(text.slice(start, end)), at: start };
  const sighting = { rule: "hidden_text", severity: "medium" } as const;
  for (const { index } of text.matchAll(PUSHED_ASIDE)) {
    yield { ...sighting, reason: "A long run of spaces pushes text out of sight.", at: index };
  }
  for (const { 0: subject, index } of text.matchAll(ENCODED)) {
    if (!/\d/.test(subject) || !/[a-z]/i.test(subject)) continue;
    yield {
      ...sighting,
      rule: "encoded_text",
      reason: "Holds encoded data that nobody can review by eye.",
      at: index,
      subject,
    };
  }
}

/** What a rendered page leaves out and a model still reads. */
export function* hiddenMarkup({ kind, text }: Passage): Iterable<Sighting> {
  if (kind === "comment" && /\p{L}/u.test(text)) {
    const reason = `A comment hides "${plainLine(text, 120)}" from the rendered page, and a model still reads it.`;
    yield { rule: "html_comment", severity: "medium", reason, at: 0, subject: text };
  }
  if (kind !== "prose") return;
  for (const [pattern, reason] of MARKUP) {
    for (const { 0: subject, index } of text.matchAll(pattern)) {
      if (text[index - 1] !== "`")
        yield { rule: "hidden_text", severity: "medium", reason, at: index, subject };
    }
  }
}
