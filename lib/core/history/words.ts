const SEARCHED_CHARACTERS = 20_000;
const LONGEST_WORD = 64;

const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}`;
const WORD = new RegExp(String.raw`[${UNSPACED}]|(?:(?![${UNSPACED}])[\p{L}\p{N}\p{M}])+`, "gu");

/**
 * What a text is found by, and what a search asks for: its words, without case or accents, and each pair of
 * words that touch, so that `L-204` finds that listing and not `ls -l 204`.
 */
export function searchWords(text: string): string[] {
  const plain = text
    .slice(0, SEARCHED_CHARACTERS)
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase()
    .replace(/(?<=\d),(?=\d{3}\b)/g, "");
  const words = new Set<string>();
  let previous: { word: string; end: number } | undefined;
  for (const { 0: whole, index } of plain.matchAll(WORD)) {
    const word = whole.slice(0, LONGEST_WORD).toWellFormed();
    words.add(word);
    if (previous && /^\S?$/.test(plain.slice(previous.end, index))) words.add(`${previous.word} ${word}`);
    previous = { word, end: index + whole.length };
  }
  return [...words];
}
