import type { Parser, SyntaxNode, Tree } from "@lezer/common";
import { parser as javascript } from "@lezer/javascript";
import { parser as python } from "@lezer/python";
import { UNKNOWN } from "../../../shell/data";
import { EFFORT_LIMIT } from "../../../shell/machine";
import { JavaScriptTranslator } from "./javascript";
import { PythonTranslator } from "./python";
import { type Language, type Node, unknown, when } from "./tree";

const PARSERS = {
  python,
  javascript,
  jsx: javascript.configure({ dialect: "jsx ts" }),
  typescript: javascript.configure({ dialect: "ts" }),
} satisfies Record<string, Parser>;
type Dialect = keyof typeof PARSERS;

/** A step of the parser is about a token. Finding its way again after an error is far dearer. */
const EFFORT = { step: 1.5, recovery: 24 };
const MOST_RESTARTS = 4;
const CACHED_CHARACTERS = 2 * 1024 * 1024;
const CACHED_TEXTS = 256;

export interface Parsed {
  /** Missing when the text is too much to parse. */
  program?: Node;
  /** The same whether or not the parse was cached, so that every judge comes to the same end. */
  effort: number;
}

/** Where the bracket at `open` closes, if that is near. */
function closingBracket(text: string, open: number): number {
  for (let [at, depth] = [open, 0]; at < open + 500; at++) {
    if (text[at] === "(") depth++;
    else if (text[at] === ")" && --depth === 0) return at;
  }
  return open;
}

/** Valid code that the grammars lack is respelled for them, at the same length. Values come from the real text. */
function respell(source: string, dialect: Dialect): string {
  const text = source.replaceAll(UNKNOWN, "_");
  if (dialect !== "python")
    return text.replace(/(?<=\): )\w{1,40} is (?=[^=\n]{1,80}=>)/g, (words) => " ".repeat(words.length));
  return text
    .replace(/\\?\r\n/g, (ending) => (ending.length === 3 ? " \\\n" : " \n"))
    .replace(/\byield(?=[ \t]{0,80}(?:[\n#;)]|$))/g, "None ")
    .replace(/\bwith \(/g, (opening, at: number, whole: string) => {
      const end = closingBracket(whole, at + 5);
      return /^\) {0,8}[.,/a]/.test(whole.slice(end, end + 10)) ? "with+(" : opening;
    });
}

/** Where a line inside a broken statement starts a statement of its own, going by its indentation. */
function swallowedFrom(text: string, statement: SyntaxNode, error: number): number | undefined {
  const depth = statement.from - text.lastIndexOf("\n", statement.from) - 1;
  const from = Math.max(statement.from, text.lastIndexOf("\n", error - 1));
  const lines = text
    .slice(from, statement.to)
    .matchAll(/\n([ \t]*)(?!(?:else|elif|except|finally|catch)\b)[A-Za-z_]/g);
  for (const { 1: indent, index } of lines) if (indent!.length <= depth) return from + index + 1;
  return undefined;
}

class Reading {
  effort = 0;
  private restarts = 0;
  private readonly text: string;

  constructor(
    private readonly source: string,
    private readonly dialect: Dialect,
  ) {
    this.text = respell(source, dialect);
  }

  read(from: number, to: number): Node | undefined {
    const text = this.text.slice(from, to);
    const before = this.effort;
    const { tree, isBroken } = this.parse(text);
    if (!tree) return undefined;
    const swallowed = new Map<number, Node>();
    if (isBroken) {
      for (
        const cursor = tree.cursor();
        cursor.next() && this.restarts < MOST_RESTARTS && this.effort - before < EFFORT_LIMIT / 4;
      ) {
        if (cursor.type.isError) this.restart(text, from, cursor.node, swallowed);
      }
    }
    const Translator = this.dialect === "python" ? PythonTranslator : JavaScriptTranslator;
    return new Translator(this.source, from, swallowed).node(tree.topNode);
  }

  private parse(text: string): { tree?: Tree; isBroken: boolean } {
    const parse = PARSERS[this.dialect].startParse(text);
    let isBroken = false;
    while (this.effort <= EFFORT_LIMIT) {
      const tree = parse.advance();
      if (tree) return { tree, isBroken };
      const recovers = "recovering" in parse && Boolean(parse.recovering);
      isBroken ||= recovers;
      this.effort += recovers ? EFFORT.recovery : EFFORT.step;
    }
    return { isBroken };
  }

  /** An open bracket takes in the statements after it, so those are read again without it. */
  private restart(text: string, offset: number, error: SyntaxNode, swallowed: Map<number, Node>): void {
    for (let node = error.parent; node; node = node.parent) {
      if (!node.type.is("Statement") || swallowed.has(node.from)) continue;
      this.effort += (node.to - error.from) / 64 + 1;
      const start = swallowedFrom(text, node, error.from);
      if (start === undefined || this.restarts++ >= MOST_RESTARTS) continue;
      swallowed.set(node.from, when(unknown(), this.read(offset + start, offset + node.to) ?? unknown()));
    }
  }
}

function dialectOf(language: Language, path: string): Dialect {
  if (language === "python") return language;
  return /\.[cm]?js$/.test(path) ? "javascript" : /\.[jt]sx$/.test(path) ? "jsx" : "typescript";
}

/** Oldest first. A call is judged several times over, and the same script is run again and again. */
const cache = new Map<string, Parsed & { dialect: Dialect }>();
let cachedCharacters = 0;

export function parseCode(source: string, language: Language, path = ""): Parsed {
  const dialect = dialectOf(language, path);
  let parsed = cache.get(source);
  if (parsed?.dialect !== dialect) {
    const reading = new Reading(source, dialect);
    parsed = { program: reading.read(0, source.length), effort: reading.effort, dialect };
  }
  if (!cache.delete(source)) cachedCharacters += source.length;
  cache.set(source, parsed);
  for (const oldest of cache.keys()) {
    if (cachedCharacters <= CACHED_CHARACTERS && cache.size <= CACHED_TEXTS) break;
    cache.delete(oldest);
    cachedCharacters -= oldest.length;
  }
  return parsed;
}
