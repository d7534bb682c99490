const SEQUENCE = /^\{(-?\d+|[a-zA-Z])\.\.(-?\d+|[a-zA-Z])(?:\.\.-?\d+)?\}$/;

const MOST_NUMBERS = 12;

/** Of a long or padded run, the ends and a number that is not known stand for all. */
function numbers(first: string, last: string): string[] {
  const [low, high] = [Number(first), Number(last)];
  if (high - low < MOST_NUMBERS && low <= high && !/^-?0\d/.test(first))
    return Array.from({ length: high - low + 1 }, (_, step) => String(low + step));
  return [first, "$((n))", last];
}

/** The alternatives of one `{a,b}` or `{a..c}`, still as shell text. Inner braces are left for a later pass. */
export function braceAlternatives(text: string): string[] {
  const [, first, last] = SEQUENCE.exec(text) ?? [];
  if (first && last) {
    if (/\d/.test(first + last)) return numbers(first, last);
    const [low, high] = [first.charCodeAt(0), last.charCodeAt(0)].sort((a, b) => a - b) as [number, number];
    const letters = Array.from({ length: high - low + 1 }, (_, step) => String.fromCharCode(low + step));
    return letters.filter((letter) => /[a-z]/i.test(letter));
  }
  const alternatives: string[] = [];
  let [start, depth, quote] = [1, 0, ""];
  for (let index = 1; index < text.length - 1; index++) {
    const char = text[index]!;
    if (char === "\\" && quote !== "'") index++;
    else if (quote) quote = char === quote ? "" : quote;
    else if ("'\"`".includes(char)) quote = char;
    else if (char === "{" || char === "(") depth++;
    else if (char === "}" || char === ")") depth--;
    else if (char === "," && depth === 0) {
      alternatives.push(text.slice(start, index));
      start = index + 1;
    }
  }
  alternatives.push(text.slice(start, -1));
  return alternatives;
}
