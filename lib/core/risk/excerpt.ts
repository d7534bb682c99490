// The lines of a script that a finding cites, with a little context.
import { type Citation, UNKNOWN } from "../shell/data";
import { applyEdits, rangeMover } from "../text/edits";
import { makeVisible } from "../text/escape";
import { inOrder, MASK, maskEdits, type Secret } from "../text/mask";
import { randomWords } from "./script-secrets";
import type { Excerpt } from "./types";

const CONTEXT_LINES = 2;
const MOST_CITED_LINES = 8;
const LONGEST = { cited: 500, context: 160 };
/** What stays of a long line before the step that is cited. */
const LEAD = 80;

const lineStart = (text: string, at: number): number => (at > 0 ? text.lastIndexOf("\n", at - 1) + 1 : 0);

function lineEnd(text: string, at: number): number {
  const end = text.indexOf("\n", at);
  return end < 0 ? text.length : end;
}

/** The end of the line, or of the last one that a backslash or an open bracket carries it on to. */
export function statementEnd(text: string, offset: number): number {
  let end = lineEnd(text, offset);
  for (let lines = 1; lines < MOST_CITED_LINES && end + 1 < text.length; lines++) {
    const statement = text.slice(offset, Math.min(end, offset + MOST_CITED_LINES * LONGEST.cited));
    if (text[end - 1] !== "\\" && statement.split("(").length <= statement.split(")").length) break;
    end = lineEnd(text, end + 1);
  }
  return end;
}

/** Cut only once it is masked, since half of a secret would not be recognised. */
function cut(line: string, longest: number, from = 0): string {
  const start = line.length > longest ? Math.max(0, from - LEAD) : 0;
  const end = start + longest;
  const part = line.slice(start, end).toWellFormed().replaceAll(UNKNOWN, MASK);
  return makeVisible(`${start > 0 ? "…" : ""}${part}${end < line.length ? "…" : ""}`);
}

/** `secrets` are those of the whole file. */
export function excerptAt({ file: { text, reduced }, offset }: Citation, secrets: Secret[]): Excerpt {
  const [first, last] = [lineStart(text, offset), statementEnd(text, offset)];
  let [from, to] = [first, last];
  // Of a reduced file the other lines are not as they were written.
  for (let count = 0; count < (reduced ? 0 : CONTEXT_LINES); count++) {
    from = lineStart(text, from - 1);
    if (to + 1 < text.length) to = lineEnd(text, to + 1);
  }

  const excerpt: Excerpt = { before: [], cited: [], after: [] };
  let start = from;
  for (const line of text.slice(from, to).split("\n")) {
    const part = start < first ? "before" : start <= last ? "cited" : "after";
    const own = secrets
      .filter((secret) => secret.end > start && secret.start < start + line.length)
      .map((secret) => ({ start: Math.max(0, secret.start - start), end: secret.end - start }));
    // No verdict rests on the context, so there whatever looks random is taken for a key.
    const masks = maskEdits(inOrder(part === "cited" ? own : [...own, ...randomWords(line)]));
    const [step] = start === first ? rangeMover(masks)([offset - first, offset - first]) : [0];
    excerpt[part].push(cut(applyEdits(line, masks), LONGEST[part === "cited" ? part : "context"], step));
    start += line.length + 1;
  }
  return excerpt;
}
