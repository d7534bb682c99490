const EVERY_BIT = 0o7777;
const WHO: Record<string, number> = { u: 0o4700, g: 0o2070, o: 0o1007, a: EVERY_BIT };
const WHAT: Record<string, number> = { r: 0o444, w: 0o222, x: 0o111, X: 0o111, s: 0o6000, t: 0o1000 };

/** `u`, `g` and `o` after an operator copy bits, which may be any. */
const bitsOf = (letters: string, table: Record<string, number>): number =>
  [...letters].reduce((bits, letter) => bits | (table[letter] ?? EVERY_BIT), 0);

/** The bits that chmod can set and clear with this mode, whatever the file and the umask. */
export function modeBits(mode: string): { sets: number; clears: number } {
  if (/^[0-7]+$/.test(mode)) {
    const sets = parseInt(mode, 8) & EVERY_BIT;
    return { sets, clears: EVERY_BIT & ~sets };
  }
  let [sets, clears] = [0, 0];
  for (const clause of mode.split(",")) {
    const who = bitsOf(/^[ugoa]+/.exec(clause)?.[0] ?? "a", WHO);
    for (const [, operator, letters = ""] of clause.matchAll(/([-+=])([^-+=]*)/g)) {
      const bits = who & bitsOf(letters, WHAT);
      if (operator !== "-") sets |= bits;
      if (operator !== "+") clears |= operator === "=" ? who : bits;
    }
  }
  return { sets, clears };
}
