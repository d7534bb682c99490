const WORD = /\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+|\p{N}+|\p{Lo}+/gu;

/** The lower-case words of a name in snake, kebab, dotted or camel case. */
export function wordsOf(name: string): string[] {
  return (name.match(WORD) ?? []).map((word) => word.toLowerCase());
}

/** A set of words written as one spaced string, which keeps long vocabularies readable. */
export function wordSet(words: string): ReadonlySet<string> {
  return new Set(words.trim().split(/\s+/));
}

/** Made on first use, since that takes as long as all the rest of starting the hook. */
let grouping: Intl.NumberFormat | undefined;

/** 430000 as "430,000". */
export function groupDigits(value: number | bigint): string {
  // Intl's first use takes 5 MB of memory.
  if (Number.isSafeInteger(value)) return String(value).replace(/\B(?=(?:\d{3})+$)/g, ",");
  return (grouping ??= new Intl.NumberFormat("en-US", { maximumFractionDigits: 20 })).format(value);
}

/** "1 file", "2 files". */
export function countOf(count: number, noun: string): string {
  return `${groupDigits(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** "a", "a and b", "a, b, c and 2 more". */
export function inWords(names: readonly string[], conjunction = "and"): string {
  const shown = names.slice(0, 3);
  if (names.length > 3) shown.push(`${groupDigits(names.length - 3)} more`);
  return shown.length > 1
    ? `${shown.slice(0, -1).join(", ")} ${conjunction} ${shown.at(-1)}`
    : (shown[0] ?? "");
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
