const WORD = /\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+|\p{N}+|\p{Lo}+/gu;

/** The lower-case words of a name in snake, kebab, dotted or camel case. */
export function wordsOf(name: string): string[] {
  return (name.match(WORD) ?? []).map((word) => word.toLowerCase());
}

/** A set of words written as one spaced string, which keeps long vocabularies readable. */
export function wordSet(words: string): ReadonlySet<string> {
  return new Set(words.trim().split(/\s+/));
}

const GROUPED = new Intl.NumberFormat("en-US", { maximumFractionDigits: 20 });

/** 430000 as "430,000". */
export function groupDigits(value: number | bigint): string {
  return GROUPED.format(value);
}

/** "1 file", "2 files". */
export function countOf(count: number, noun: string): string {
  return `${groupDigits(count)} ${noun}${count === 1 ? "" : "s"}`;
}
