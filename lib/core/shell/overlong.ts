// A syntax tree takes some 400 bytes a step, so a text with far too many must be known before all of it is parsed.
import { forEachChild, type ParsedScript, type SyntaxNode } from "unbash";
import { EFFORT_LIMIT } from "./machine";
import { parseShell } from "./parse";

const WORD = 1.5;
const PLAIN_STEP = 2 + WORD;
/** What a walk spends on a node, beside its words and whatever they expand to. A test holds these to it. */
const EFFORT: Partial<Record<SyntaxNode["type"], number>> = {
  Assignment: 2.5,
  Redirect: 2.5,
  TestCommand: 2,
  ArithmeticCommand: 2,
  Command: 1,
  CompoundList: 1,
  Function: 1,
  Subshell: 1,
  BraceGroup: 1,
};
/** Nothing takes more for its length than `a;`. */
const SHORTEST_OVERLONG = (EFFORT_LIMIT / PLAIN_STEP) * "a;".length;
/** A start that is just too short would be parsed for nothing. */
const ENOUGH = EFFORT_LIMIT * 1.05;
const SUBSTITUTION = /[(`]/;

/** Where the text would have enough words and steps, if none of it were quoted. */
function glance(text: string): number {
  let effort = 0;
  let inStep = false;
  let inWord = false;
  for (let index = 0; index < text.length; index++) {
    const char = text[index];
    if (char === " " || char === "\t") inWord = false;
    else if (char === ";" || char === "\n" || char === "&" || char === "|") inStep = inWord = false;
    else if (!inWord) {
      if (effort > ENOUGH) return index;
      effort += inStep ? WORD : PLAIN_STEP;
      inStep = inWord = true;
    }
  }
  return Infinity;
}

/** The effort of the words and steps as they are written. */
export function writtenEffort(script: ParsedScript): number {
  let effort = 0;
  // The parser reads a substitution again at each level.
  let rereading = 3 * script.end;
  const pending: SyntaxNode[] = [script];
  const visit = (node: SyntaxNode): void => {
    // A walk may pass over the default in `${name:-default}`.
    if (node.type === "ParameterExpansion") return;
    if (node.type !== "Word" || (SUBSTITUTION.test(node.text) && (rereading -= node.text.length) > 0))
      pending.push(node);
  };
  for (let node = pending.pop(); node && effort <= EFFORT_LIMIT; node = pending.pop()) {
    effort += EFFORT[node.type] ?? 0;
    if (node.type === "Command" && node.name) {
      effort += 1 + WORD;
      for (const { type } of node.suffix) if (type === "Word") effort += WORD;
    }
    forEachChild(node, visit);
  }
  return effort;
}

/** The start of a text, parsed, if that alone is more than a walk can follow. It may end inside a command. */
export function overlongStart(text: string): ParsedScript | undefined {
  if (text.length < SHORTEST_OVERLONG) return undefined;
  let end = glance(text);
  // A glance may have counted a comment or a quotation. A second, longer start is worth it only if it saves much.
  for (const longest of [text.length, text.length / 2]) {
    const start = end < longest ? parseShell(text.slice(0, end)) : undefined;
    if (typeof start !== "object") return undefined;
    const effort = writtenEffort(start);
    if (effort > EFFORT_LIMIT) return start;
    end *= ENOUGH / effort;
  }
  return undefined;
}
