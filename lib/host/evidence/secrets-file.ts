// A secrets file that is run. Its commands are judged like any script's, and its values stay on this machine.
import {
  type Assignment,
  type Command,
  forEachChild,
  type Redirection,
  type Statement,
  type SyntaxNode,
} from "unbash";
import { COMMAND_VARIABLE } from "@/lib/core/risk/commands/inspection";
import { holdsCredentials } from "@/lib/core/risk/paths/credential-files";
import { UNKNOWN } from "@/lib/core/shell/data";
import { parseShell } from "@/lib/core/shell/parse";
import { isSecretName } from "@/lib/core/text/secrets/names";
import { examine, isProgram, onTheirLines } from "./extract";

const MOST_COMMANDS = 500;
/** A line of a key can end in `=` too. */
const VARIABLE = /^(?:[A-Z][A-Z\d]{0,14}(?:_[A-Za-z\d_]{1,60})?|[a-z_]{1,24})=(?!=)/;
const DECLARES = /^(?:export|declare|typeset|readonly|local)$/;
const PLACE = /^(?:\w*(?:DIR|DIRECTORY|FOLDER)|(?:\w+_)?(?:ROOT|HOME|PREFIX|BUILD|DIST|OUT|OUTPUT|VENV))$/i;
const MAKE_ASSIGNMENT = /^((?:export )?[A-Z][A-Z\d_]*)(?:[ \t]+[:?+]*|[:?+]+|[ \t]*(!))=[ \t]*/gm;
const ARGUMENT = /^"?\$\{?[@*1-9]\}?"?$/;

type Piece = [offset: number, text: string];

/** A program may be named for the secrets that it handles, as `rotate-secrets` is. */
export const holdsSecrets = (path: string, text: string): boolean =>
  holdsCredentials(path) && (!text.startsWith("#!") || /\.env|\.sh$/.test(path));

/** The places that a script of settings, such as `env.sh`, surely sets. Later steps delete and run what is there. */
function placesIn(path: string, text: string, statements: Statement[]): Set<Assignment> {
  const commands = /(?:\benv\.sh|\.envrc)$/.test(path) ? statements.map(({ command }) => command) : [];
  const assignments = commands
    .flatMap((command) => (command.type === "Command" ? [...command.prefix, ...command.suffix] : []))
    .filter((item) => item.type === "Assignment")
    .filter(({ name }) => PLACE.test(name) && !isSecretName(name))
    .slice(0, MOST_COMMANDS);
  return new Set(
    assignments.filter(
      ({ name, text: written }) =>
        text.split(new RegExp(`\\b${name}\\+?=`), 3).length === 2 && examine(written).masked === written,
    ),
  );
}

class Reduction {
  commands = 0;
  private readonly functions = new Set<string>();

  constructor(private readonly places: Set<Assignment>) {}

  /** Every command under a node, taken out of its branches. */
  pieces(node: SyntaxNode, source: string): Piece[] {
    if (node.type === "Command") return [[node.pos, this.command(node, source)]];
    if (node.type === "Pipeline" && node.commands.length > 1)
      return [
        [node.pos, node.commands.map((stage) => `{ ${this.inline(stage, source) || ":"}; }`).join(" | ")],
      ];
    if (node.type === "Word") return [[node.pos, this.substitutions(node, source).replace(/^./, ": $&")]];
    if (node.type === "Function") this.functions.add(node.name.text);
    const inner: Piece[] = [];
    forEachChild(node, (child) => void inner.push(...this.pieces(child, source)));
    if (node.type !== "Function") return inner;
    return [[node.pos, `${node.name.text}() { :`], ...inner, [node.end - 1, "}"]];
  }

  private inline(node: SyntaxNode, source: string): string {
    return this.pieces(node, source)
      .flatMap(([, text]) => text || [])
      .join("; ");
  }

  private substitutions(node: SyntaxNode, source: string): string {
    if (node.type === "Script") return this.inline(node, node.source ?? source).replace(/^.+$/s, "$( $&)");
    let found = "";
    forEachChild(node, (child) => void (found += this.substitutions(child, source)));
    return found;
  }

  private assignment(node: Assignment, source: string): string {
    if (this.places.has(node)) return node.text;
    if (COMMAND_VARIABLE.test(node.name)) return examine(node.text).masked;
    const isEmpty = node.value.type === "Word" && node.value.value === "";
    const name = VARIABLE.test(node.text) ? node.name : "_";
    return `${name}=${isEmpty ? "" : UNKNOWN}${this.substitutions(node, source)}`;
  }

  private command(node: Command, source: string): string {
    const assignments = [...node.prefix, ...node.suffix].filter((item) => item.type === "Assignment");
    const settings = assignments.map((each) => this.assignment(each, source));
    const words = [...(node.name ? [node.name] : []), ...node.args.filter((arg) => arg.type === "Word")];
    // Make's `$(shell …)`.
    if (words[0]?.text === "shell") words.shift();
    const name = words[0]?.text ?? "";
    const redirect = (each: Redirection): string =>
      each.type === "HereDoc" ? `<<<${UNKNOWN}` : source.slice(each.pos, each.end);
    const written = [...words.map(({ text }) => text), ...node.redirects.map(redirect)].join(" ");
    const mayRun = !DECLARES.test(name) && (isProgram(name) || words.length > 1 || node.redirects.length > 0);
    if (mayRun && ++this.commands <= MOST_COMMANDS) {
      const { masked, isRisky } = examine(written);
      // After `NAME=one`, further words are likelier the rest of the value than a command.
      const isMeant = isProgram(name) && (settings.length === 0 || /^(?:\w*sh|source|\.)$|\//.test(name));
      if (isRisky || isMeant) return [...settings, masked].join(" ");
    }
    // It calls a function of its own, or the one that its arguments name. Any other word may be a value.
    if ((this.functions.has(name) || ARGUMENT.test(name)) && ++this.commands <= MOST_COMMANDS) {
      const rest = words
        .slice(1)
        .map((word) => (ARGUMENT.test(word.text) ? word.text : UNKNOWN + this.substitutions(word, source)));
      const redirected = node.redirects.map((each) => this.substitutions(each, source));
      return [...settings, name, ...rest, ...redirected].filter(Boolean).join(" ");
    }
    const inner = [...words, ...node.redirects].map((each) => this.substitutions(each, source));
    const run = inner[0] && /^[$`]/.test(name) ? inner.join(" ") : inner.join("").replace(/^./, ": $&");
    return [...settings.map((each) => (name === "export" ? `export ${each}` : each)), run]
      .filter(Boolean)
      .join("; ");
  }
}

/** The file's commands, and its variables with a gap for each value. Nothing if it has too many commands. */
export function withoutValues(path: string, written: string): string | undefined {
  const text = written.replace(
    MAKE_ASSIGNMENT,
    (_, name: string, runs?: string) => `${name}=${runs ? "; " : ""}`,
  );
  const script = parseShell(text);
  if (typeof script === "string") return undefined;
  const error = Math.min(...(script.errors ?? []).map(({ pos }) => pos));
  const sound = script.commands.filter(({ end }) => end < error);
  const reduction = new Reduction(placesIn(path, text, sound));
  const pieces = sound.flatMap((statement) => reduction.pieces(statement, text));
  // A shell stops at the error, but Make and dotenv read on, a line at a time.
  const start = sound.at(-1)?.end ?? 0;
  for (const { 0: line, index } of error < Infinity ? text.slice(start).matchAll(/.+/g) : []) {
    const alone = parseShell(line);
    const found = typeof alone === "string" ? [] : reduction.pieces(alone, line);
    for (const [, piece] of found) pieces.push([start + index, piece]);
  }
  const kept = pieces.filter(([, piece]) => piece);
  return reduction.commands > MOST_COMMANDS ? undefined : onTheirLines(text, kept);
}
