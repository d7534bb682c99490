import { RE2JS } from "re2js";
import { type Data, isKnown, isSure, ORIGIN, UNKNOWN } from "../data";

const LONGEST = 1024;
const ESCAPED = /\\(.)/gs;
const GLOB_PIECE = /\\.|\[[!^]?\]?(?:\[:\w+:\]|[^\]])*\]|./gs;
const compiled = new Map<string, RE2JS | undefined>();

/** A script's own expression, matched in linear time. Nothing if it is one that cannot be. */
export function expressionOf(source: string, flags = 0): RE2JS | undefined {
  const key = `${flags} ${source}`;
  if (source.length > LONGEST) return undefined;
  if (compiled.size > 500) compiled.clear();
  if (!compiled.has(key)) {
    try {
      compiled.set(key, RE2JS.compile(source, flags));
    } catch {
      compiled.set(key, undefined);
    }
  }
  return compiled.get(key);
}

export const escaped = (text: string): string => text.replace(/[!-/:-@[-^`{-~]/g, "\\$&");

function fromGlob(piece: string): string {
  if (piece === "*") return ".*";
  if (piece === "?") return ".";
  return piece.length > 2 ? piece.replace(/^\[!/, "[^") : escaped(piece.at(-1)!);
}

/** Whether a shell pattern, in which a backslash quotes, matches the whole text. */
export function globFits(glob: string, text: string): boolean | undefined {
  if (!/[*?[(]/.test(glob)) return glob.replace(ESCAPED, "$1") === text;
  const [, start] = /^([\w=/.-]*)\*$/.exec(glob) ?? [];
  if (start !== undefined) return text.startsWith(start);
  if (/[?*+@!]\(/.test(glob) || glob.length > LONGEST) return undefined;
  return expressionOf(glob.replace(GLOB_PIECE, fromGlob), RE2JS.DOTALL)?.matches(text);
}

/** Nothing when it depends on what cannot be known. */
export function fitsPattern(pattern: Data, subject: Data): boolean | undefined {
  if (pattern.value === "*") return true;
  if (!isKnown(pattern.value) || (pattern.origin | subject.origin) & ORIGIN.guessed) return undefined;
  if (isSure(subject)) return globFits(pattern.value, subject.value);
  // The start of a word is often enough, as with `--out=$dir`.
  const known = subject.value.split(new RegExp(`[${UNKNOWN}*?[]`), 1)[0]!;
  const [, wanted = "", rest] = /^([\w=/.-]*)(.*)/s.exec(pattern.value)!;
  if (known.startsWith(wanted)) return rest === "*" ? true : undefined;
  return wanted.startsWith(known) ? undefined : false;
}

/** `${value#glob}` and its three kin. */
export function removePattern(value: string, operator: string, glob: string): string | undefined {
  const isPrefix = operator[0] === "#";
  for (let step = 0; step <= value.length; step++) {
    const length = operator.length === 1 ? step : value.length - step;
    const cut = isPrefix ? length : value.length - length;
    const fits = globFits(glob, isPrefix ? value.slice(0, cut) : value.slice(cut));
    if (fits === undefined) return undefined;
    if (fits) return isPrefix ? value.slice(cut) : value.slice(0, cut);
  }
  return value;
}
