import type { Command, Redirection, SyntaxNode, Word, WordPart } from "unbash";
import { parseShell } from "../shell/parse";

/** Longer commands are left to a person, which also keeps matching quick. */
const LONGEST_COMMAND = 8192;
const MOST_PARTS = 20;

/** A word whose meaning does not depend on a variable, a substitution or a brace list. */
export interface PlainWord {
  /** As written. */
  text: string;
  /** With its quotes removed. */
  value: string;
  /** Literal stretches and unquoted glob characters, in order. */
  pieces: { value: string; text: string; isGlob: boolean }[];
}

export type Connective = "&&" | "||" | ";" | "|";

export interface PlainCommand {
  text: string;
  /** What joins it to the command before. */
  link: Connective;
  /** Leading `NAME=value` words, as written. */
  assignments: string[];
  words: PlainWord[];
  /** Redirections to and from files. Those that only drop or merge output are left out. */
  redirects: { operator: string; target: PlainWord }[];
}

class NotPlain extends Error {}

function pieceOf(part: WordPart): PlainWord["pieces"][number] {
  const { text } = part;
  if (part.type === "Literal" || part.type === "SingleQuoted")
    return { value: part.value, text, isGlob: false };
  if (part.type === "DoubleQuoted")
    return { value: part.parts.map((inner) => pieceOf(inner).value).join(""), text, isGlob: false };
  if (part.type !== "Glob") throw new NotPlain();
  part.parts?.forEach(pieceOf);
  return { value: text, text, isGlob: true };
}

function plainWord({ text, value, parts }: Word): PlainWord {
  const pieces = parts?.map(pieceOf) ?? [{ value, text, isGlob: false }];
  return { text, value: pieces.map((piece) => piece.value).join(""), pieces };
}

function fileRedirects(redirect: Redirection): PlainCommand["redirects"] {
  if (redirect.type !== "Redirect" || !redirect.target) throw new NotPlain();
  const { operator, descriptor } = redirect;
  if (descriptor?.type === "FileDescriptorVariable") throw new NotPlain();
  const target = plainWord(redirect.target);
  if (target.value === "/dev/null" || (operator === ">&" && /^[12]$/.test(target.value))) return [];
  return [{ operator: `${descriptor?.value ?? ""}${operator}`, target }];
}

function plainCommand(node: Command, link: Connective, source: string): PlainCommand {
  if (!node.name) throw new NotPlain();
  const assignments = node.prefix
    .filter((item) => item.type === "Assignment")
    .map(({ text, value, index }) => {
      if (index || value.type !== "Word") throw new NotPlain();
      plainWord(value);
      return text;
    });
  const words = [node.name, ...node.args].map((word) => {
    if (word.type !== "Word") throw new NotPlain();
    return plainWord(word);
  });
  const redirects = node.redirects.flatMap(fileRedirects);
  return { text: source.slice(node.pos, node.end), link, assignments, words, redirects };
}

function flatten(node: SyntaxNode, link: Connective, source: string): PlainCommand[] {
  if (node.type === "Command") return [plainCommand(node, link, source)];
  if (node.type === "Statement" && !node.background) return flatten(node.command, link, source);
  if (node.type === "AndOr")
    return node.commands.flatMap((each, index) => flatten(each, node.operators[index - 1] ?? link, source));
  if (node.type === "Pipeline" && node.prefixes.length === 0)
    return node.commands.flatMap((each, index) => flatten(each, index === 0 ? link : "|", source));
  throw new NotPlain();
}

/**
 * The commands of a line that is only simple commands joined by `&&`, `||`, `;` and `|`. Nothing for any other
 * line: what a loop, a function or a substitution runs cannot be read off its words.
 */
export function plainCommands(source: string): PlainCommand[] | undefined {
  if (source.length > LONGEST_COMMAND || /[^\P{Cc}\n\t]/u.test(source)) return undefined;
  const script = parseShell(source);
  if (typeof script === "string") return undefined;
  try {
    const commands = script.commands.flatMap((statement) => flatten(statement, ";", source));
    return script.errors?.length || commands.length > MOST_PARTS ? undefined : commands;
  } catch (error) {
    if (error instanceof NotPlain) return undefined;
    throw error;
  }
}

export function hasGlob({ pieces }: PlainWord): boolean {
  return pieces.some(({ isGlob }) => isGlob);
}

/** Holds `..` as a folder, or a glob that could become it. */
export function climbs(word: PlainWord): boolean {
  return (
    /(?:^|[/=:@,]|^-\w+)\.\.(?:\/|$)/.test(word.value) ||
    (hasGlob(word) && /(?:^|\/)(?:\.[^/]*[*?[]|\[)/.test(word.value))
  );
}

/** A command written out again, with each word as `spell` gives it. */
export function spellCommand(
  { assignments, words, redirects }: PlainCommand,
  spell: (word: PlainWord) => string = ({ text }) => text,
): string {
  const files = redirects.map(({ operator, target }) => `${operator} ${spell(target)}`);
  return [...assignments, ...words.map((word) => spell(word)), ...files].join(" ");
}
