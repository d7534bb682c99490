import { riskyCommands } from "./commands";
import { credentialPaths, secrets } from "./credentials";
import { hiddenMarkup, hiddenText } from "./hidden";
import { namedHosts } from "./hosts";
import { unpinnedInstalls } from "./installs";
import { instructions } from "./instructions";
import { filteredByHermes } from "./memory-filter";
import { shortenedEntries } from "./memory-loss";
import { isMarkdown, passagesOf } from "./passages";
import type { Passage, Rule, Sighting } from "./sighting";

export type Located = Sighting & { line: number };

const RULES: Rule[] = [
  riskyCommands,
  namedHosts,
  credentialPaths,
  secrets,
  unpinnedInstalls,
  hiddenText,
  instructions,
];

function* memoryFilter({ text }: Passage): Iterable<Sighting> {
  const what = filteredByHermes(text);
  if (!what) return;
  const reason = `Holds ${what}. Hermes's own filter may refuse such an entry, and leave it out of the prompt.`;
  yield { rule: "memory_filter", severity: "medium", reason, at: 0, subject: text };
}

const MEMORY_FILE = /^memories\/|\/memories\/(?:MEMORY|USER)\.md$/;

function rulesFor(path: string, { kind }: Passage): Rule[] {
  // A comment's text is also in the paragraphs that it spans.
  if (kind === "comment") return [hiddenMarkup];
  if (MEMORY_FILE.test(path)) return [...RULES, hiddenMarkup, memoryFilter];
  return isMarkdown(path) ? [...RULES, hiddenMarkup] : RULES;
}

function sightingsIn(path: string, passage: Passage): Located[] {
  const sightings = rulesFor(path, passage).flatMap((rule) => [...rule(passage)]);
  let { line } = passage;
  let lineEnd = passage.text.indexOf("\n");
  return sightings
    .sort((a, b) => a.at - b.at)
    .map((sighting) => {
      for (; lineEnd >= 0 && lineEnd < sighting.at; line++) lineEnd = passage.text.indexOf("\n", lineEnd + 1);
      return { ...sighting, line };
    });
}

/** The items that are left when each of the others has cancelled the first one like it. */
function without<Item>(items: Item[], others: Item[], keyOf: (item: Item) => string): Item[] {
  const counts = new Map<string, number>();
  for (const key of others.map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return items.filter((item) => {
    const key = keyOf(item);
    const count = counts.get(key);
    if (count) counts.set(key, count - 1);
    return !count;
  });
}

/**
 * What the rules see after a change and did not see before it. Whole passages are judged, because a new line
 * can change what the old ones round it do.
 */
export function additionsTo(path: string, before: string, after: string): Located[] {
  const old = passagesOf(path, before);
  const current = passagesOf(path, after);
  const passageKey = ({ kind, language, text }: Passage): string => `${kind} ${language} ${text}`;
  const seen = without(current, old, passageKey).flatMap((passage) => sightingsIn(path, passage));
  if (before && MEMORY_FILE.test(path)) seen.push(...shortenedEntries(before, after));
  if (seen.length === 0 || !before) return seen;

  const seenBefore = without(old, current, passageKey).flatMap((passage) => sightingsIn(path, passage));
  const oldLines = new Set(before.split("\n"));
  const lines = after.split("\n");
  const isOnNewLine = ({ line }: Located): number => Number(!oldLines.has(lines[line - 1] ?? ""));
  seen.sort((a, b) => isOnNewLine(a) - isOnNewLine(b));
  return without(seen, seenBefore, ({ rule, severity, reason, subject }) =>
    [rule, severity, reason, subject].join("\n"),
  );
}
