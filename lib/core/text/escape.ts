import { applyEdits, type Edit } from "./edits";

/** Beyond plain ASCII and the dot of a mask. */
const MAY_HIDE = /[^\t\n -~•]/;

const HIDDEN = String.raw`(?![\t\n])[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{DI}\p{NChar}\u2800]`;
const JOINING_LETTER = `[${[
  "Arab",
  "Syrc",
  "Deva",
  "Beng",
  "Guru",
  "Gujr",
  "Orya",
  "Taml",
  "Telu",
  "Knda",
  "Mlym",
  "Sinh",
]
  .map((script) => String.raw`\p{scx=${script}}`)
  .join("")}]`;
const REGIONAL_FLAGS = ["gbeng", "gbsct", "gbwls"].map((region) =>
  String.fromCodePoint(0x1f3f4, ...[...region].map((letter) => 0xe0000 + letter.charCodeAt(0)), 0xe007f),
);

/** Where an invisible character is part of how an emoji or a word is spelled. One at a time, so none can carry a message. */
const SPELLING = [
  ...REGIONAL_FLAGS,
  String.raw`(?<=\p{ExtPict})[\uFE0E\uFE0F]`,
  String.raw`(?<=[0-9#*])\uFE0F(?=\u20E3)`,
  String.raw`(?<=\p{ExtPict}[\uFE0F\p{EMod}]?)\u200D(?=\p{ExtPict})`,
  String.raw`(?<=${JOINING_LETTER})[\u200C\u200D](?=${JOINING_LETTER})`,
].join("|");

const HIDDEN_OR_SPELLING = new RegExp(String.raw`(?=[^\t\n -~])(?:${SPELLING}|(${HIDDEN}))`, "gu");

function markFor(character: string): string {
  return `⟨U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}⟩`;
}

/** The edits that `makeVisible` makes, for callers that follow offsets through them. */
export function visibleEdits(text: string): Edit[] {
  if (!MAY_HIDE.test(text)) return [];
  const edits: Edit[] = [];
  for (const { 1: hidden, index } of text.matchAll(HIDDEN_OR_SPELLING)) {
    if (hidden) edits.push({ start: index, end: index + hidden.length, text: markFor(hidden) });
  }
  return edits;
}

/** Shows control, bidirectional and invisible characters as marks such as ⟨U+202E⟩. Newlines and tabs stay. */
export function makeVisible(text: string): string {
  return applyEdits(text, visibleEdits(text));
}

/** Visible text on a single line of at most `max` code points, the last being "…" if it was cut. */
export function oneLine(text: string, max = 200): string {
  if (text.length <= max && !/[^ -~]|^ | $| {2}/.test(text)) return text;
  const line = text.replace(/(?:\r\n|[\t\n ])+/g, " ").replace(/^ | $/g, "");
  const visible = makeVisible(line.slice(0, 2 * max + 2));
  if (visible.length <= max) return visible;
  const points = [...visible];
  if (points.length <= max) return visible;
  if (max < 1) return "";
  // The cut may have parted a joiner from its emoji.
  return `${points
    .slice(0, max - 1)
    .join("")
    .replace(/(?:\p{Cf}|⟨[U+\dA-F]{0,8}| )+$/u, "")}…`;
}
