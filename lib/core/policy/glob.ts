export type Matcher = (text: string) => boolean;

const PIECE = /\[(!?)(\]?[^\]]*)\]|[^]/gu;

function literal(character: string): string {
  return `\\u{${(character.codePointAt(0) ?? 0).toString(16)}}`;
}

function characterClass(members: string, negated: boolean): string {
  const source = members.replace(/([^])-([^])|[^]/gu, (single, low?: string, high?: string) => {
    if (low === undefined || high === undefined) return literal(single);
    return (low.codePointAt(0) ?? 0) <= (high.codePointAt(0) ?? 0) ? `${literal(low)}-${literal(high)}` : "";
  });
  return `[${negated ? "^" : ""}${source}]`;
}

/** The stretches between a glob's stars, each as a regular expression of fixed length. */
function stretchesOf(glob: string): string[] {
  const stretches = [""];
  for (const { 0: piece, 1: negated, 2: members } of glob.matchAll(PIECE)) {
    if (piece === "*") stretches.push("");
    else if (piece === "?") stretches[stretches.length - 1] += "[^]";
    else if (members) stretches[stretches.length - 1] += characterClass(members, negated === "!");
    else stretches[stretches.length - 1] += [...piece].map(literal).join("");
  }
  return stretches;
}

/**
 * Case-insensitive fnmatch: `*`, `?`, `[a-z]` and `[!a-z]`, with `*` crossing spaces, slashes and lines.
 * Taking the first place where each stretch fits is always right, so it never backtracks.
 */
export function compileGlob(glob: string): Matcher {
  const steps = stretchesOf(glob).flatMap((source, index, all) => {
    const isLast = index === all.length - 1;
    if (source === "" && all.length > 1) return [];
    return [new RegExp(isLast ? `${source}$` : source, index === 0 ? "iuy" : "iug")];
  });
  return (text) => {
    let from = 0;
    for (const step of steps) {
      step.lastIndex = from;
      if (!step.test(text)) return false;
      from = step.lastIndex;
    }
    return true;
  };
}

export function isGlob(text: string): boolean {
  return /[*?[]/.test(text);
}

/** A glob that matches this text and nothing else. */
export function escapeGlob(text: string): string {
  return text.replace(/[*?[]/g, "[$&]");
}
