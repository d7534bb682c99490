import { extensionOf, isScript, languageNamed, scriptLanguage } from "./languages";
import type { Passage } from "./sighting";

const FENCE = /^[ \t>]{0,40}(?:(?:[-*+]|\d{1,3}\.) +)?(`{3,}(?!.*`)|~{3,})[ \t]*\{?\.?([\w-]*)/;
const UNLABELLED = /^(?:|text|txt|plain|plaintext)$/i;
const CODE_SPAN_OR_COMMENT = /`[^`\n]{1,500}`|<!--/g;

export function isMarkdown(path: string): boolean {
  return /^(?:md|markdown|mdx|txt|)$/.test(extensionOf(path));
}

/** Paragraphs and fenced blocks. A memory file's § parts paragraphs too. */
function splitMarkdown(lines: string[]): Passage[] {
  const passages: Passage[] = [];
  let from = 0;
  let fence: { mark: string; label: string } | undefined;
  const close = (end: number): void => {
    const text = lines.slice(from, end).join("\n");
    const language = fence && (UNLABELLED.test(fence.label) ? "shell" : languageNamed(fence.label));
    if (text) passages.push({ kind: fence ? "block" : "prose", language, text, line: from + 1 });
    from = end + 1;
  };
  for (const [index, line] of lines.entries()) {
    const [opening = "", mark, label = ""] = FENCE.exec(line) ?? [];
    const hasMore = line.slice(opening.length).trim() !== "";
    if (fence && mark?.startsWith(fence.mark) && !label && !hasMore) {
      close(index);
      fence = undefined;
    } else if (!fence && (mark || line === "§" || /^[ \t]*$/.test(line))) {
      // Whatever follows a fence's label is text like any other.
      close(mark && line.length > opening.length ? index + 1 : index);
      from = index + 1;
      fence = mark ? { mark, label } : undefined;
    }
  }
  close(lines.length);
  return passages;
}

/** A comment can run over many paragraphs, and one that is never closed hides all the rest. */
function commentsIn(prose: Passage[], text: string, lines: string[]): Passage[] {
  const starts = [0];
  for (const line of lines) starts.push(starts.at(-1)! + line.length + 1);
  const comments: Passage[] = [];
  let coveredTo = 0;
  for (const passage of prose) {
    let { line } = passage;
    for (const { 0: found, index } of passage.text.matchAll(CODE_SPAN_OR_COMMENT)) {
      const start = starts[passage.line - 1]! + index;
      if (found !== "<!--" || start < coveredTo) continue;
      while (starts[line]! <= start) line++;
      const end = text.indexOf("-->", start + 2);
      coveredTo = end < 0 ? text.length : end;
      comments.push({ kind: "comment", text: text.slice(start + found.length, coveredTo), line });
    }
  }
  return comments;
}

export function passagesOf(path: string, text: string): Passage[] {
  const script: Passage[] = isScript(path, text)
    ? [{ kind: "script", language: scriptLanguage(path, text), text, line: 1 }]
    : [];
  if (script.length > 0 && !/\.md$/i.test(path)) return script;
  const lines = text.split("\n");
  const passages = splitMarkdown(lines);
  if (!isMarkdown(path) || !text.includes("<!--")) return [...script, ...passages];
  const prose = passages.filter(({ kind }) => kind === "prose");
  return [...script, ...passages, ...commentsIn(prose, text, lines)];
}
