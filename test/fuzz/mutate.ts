import fc from "fast-check";

const PUNCTUATION = [..."\"'`\\$(){}[]<>|&;:,#*?!=-~%@/. \t\n\r0"];
const WORDS = [
  ...["\0", "\x1b[2J", "\x7f", "\x85", "\u00a0", "\u200b", "\u2028", "\u202e", "\ufeff", "\ud83d", "İ", "😀"],
  ...[
    "\r\n",
    "\\u0000",
    "\\u001b",
    "\\ud800",
    "$(",
    "${",
    "$((",
    "<<E\n",
    "$'\\x1b'",
    "$&",
    "/*",
    "--",
    "../",
  ],
  ...["\n---\n", "&a ", "*a", "<<: *a\n", "!!binary ", "!!set ", "? ", "|\n", ">-\n", "- ", "\n  ", "\n§\n"],
  ...["__proto__", "constructor", "toString"],
];
const VALUES = [
  ...[
    "null",
    "true",
    "-1",
    "0.5",
    "1e999",
    "99999999999999999999",
    '""',
    '" "',
    "[]",
    "{}",
    "[null]",
    "[[]]",
  ],
  ...[
    '{"toString":1}',
    '[{"toString":1,"valueOf":1}]',
    '"__proto__"',
    '"constructor"',
    '"\\u001b[2J\\u202e"',
  ],
  ...["2026-02-30", "off", "&a [*a]", "&a {a: *a}", "!!set {a}", ".nan"],
];
/** Apart, since a match of a list or a mapping would hide the values inside it. */
const VALUE_SHAPES = [/"(?:[^"\\\n]|\\.){0,500}"|[\w.-]+/g, /\[[^[\]\n]{0,200}\]|\{[^{}\n]{0,200}\}/g];
const LONGEST = 128 * 1024;

interface Change {
  /** Where it starts, as a share of the text. */
  share: number;
  length: number;
  word: string;
  value: string;
  times: number;
  /** The share of those times that is used. */
  scale: number;
  other: string;
}

type Mutation = (text: string, at: number, change: Change) => string;

function splice(text: string, at: number, length: number, put: string): string {
  return text.slice(0, at) + put + text.slice(at + length);
}

function repeated(text: string, { times, scale }: Change): string {
  return text.repeat(Math.ceil(Math.floor(Math.min(times, LONGEST / (text.length || 1))) * scale));
}

const swapValue: Mutation = (text, _, { share, value }) => {
  const found = VALUE_SHAPES.flatMap((shape) => [...text.matchAll(shape)]).filter(
    ({ 0: old, index }) => text[index + old.length] !== ":",
  );
  const old = found[Math.floor(share * found.length)];
  return old ? splice(text, old.index, old[0].length, value) : text;
};

/** Changes the inside of a quoted text, and keeps it quoted. */
const fillString: Mutation = (text, at, change) => {
  const end = text.slice(at).search(/"[,}\]]/);
  return end < 0
    ? text
    : splice(text, at + end, 0, JSON.stringify(repeated(change.word, change)).slice(1, -1));
};

/** These keep the syntax, and so reach the code behind the parser. */
const GENTLE: Mutation[] = [swapValue, swapValue, fillString];

const ROUGH: Mutation[] = [
  (text, at, { length }) => splice(text, at, length, ""),
  (text, at, { word }) => splice(text, at, 0, word),
  (text, at, { word }) => splice(text, at, 1, word),
  ...GENTLE,
  (text, at) => text.slice(0, at),
  (text, at, change) => splice(text, at, 0, repeated(text.slice(at, at + change.length), change)),
  (text, at, change) => splice(text, at, 0, repeated(change.word, change)),
  (text, at, { length, other }) => splice(text, at, 0, other.slice(-length * 3)),
  (text, _, { share, length }) => {
    const lines = text.split("\n");
    const moved = lines[Math.floor(share * lines.length)]!;
    return lines.toSpliced(length % lines.length, length % 2, moved).join("\n");
  },
  (text, _, { length }) => (length % 2 ? `\ufeff${text}` : text.replaceAll("\n", "\r\n")),
];

/** Makes an input, or with a scale below 1 the same one with fewer repeats. */
export type Recipe = (scale?: number) => string;

/** A sample after one to four changes. `repeats` are the counts by which a piece may be repeated. */
export function mutated(samples: readonly string[], repeats: readonly number[]): fc.Arbitrary<Recipe> {
  const changesBy = (mutations: Mutation[], maxLength: number) =>
    fc.array(
      fc.record({
        mutation: fc.constantFrom(...mutations),
        share: fc.nat(9999).map((n) => n / 10_000),
        length: fc.integer({ min: 1, max: 24 }),
        word: fc.oneof(fc.constantFrom(...PUNCTUATION), fc.constantFrom(...WORDS)),
        value: fc.constantFrom(...VALUES),
        times: fc.constantFrom(...repeats),
        other: fc.constantFrom(...samples),
      }),
      { minLength: 1, maxLength },
    );
  return fc
    .tuple(
      fc.constantFrom(...samples),
      fc.oneof(changesBy(GENTLE, 2), changesBy(ROUGH, 1), changesBy(ROUGH, 4)),
    )
    .map(
      ([sample, changes]) =>
        (scale = 1) =>
          changes.reduce(
            (text, each) =>
              each.mutation(text, Math.floor(each.share * (text.length + 1)), { ...each, scale }),
            sample,
          ),
    );
}
