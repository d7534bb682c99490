import { forEachChild, type HereDoc, parse, type SyntaxNode, type Word, type WordPart } from "unbash";
import { braceAlternatives } from "./braces";
import { calculate, numberData } from "./branches/arithmetic";
import { escaped } from "./branches/patterns";
import {
  type Arg,
  concat,
  type Data,
  excerpt,
  isKnown,
  NOTHING,
  type Range,
  readable,
  UNKNOWN,
  unknownData,
} from "./data";
import type { Machine } from "./machine";
import { expandParameter, lookUp } from "./parameters";
import { type Frame, rangeIn } from "./step";

/** A word that stands for itself. Asking the parser whether it has parts may start a new lexer. */
const PLAIN = /^[\w./:=,%-]+$/;

/** The words that one written word becomes. */
class Fields {
  readonly done: Arg[] = [];
  private current: Arg | undefined;

  constructor(readonly range: Range) {}

  add(value: string, text: string, origin: number): Arg {
    if (!this.current) this.current = { value: "", text: "", origin: 0, range: this.range };
    else if (value) this.current.unread = this.current.choices = undefined;
    this.current.value += value;
    this.current.text += text;
    this.current.origin |= origin;
    return this.current;
  }

  close(): Arg[] {
    if (this.current) this.done.push(this.current);
    this.current = undefined;
    return this.done;
  }
}

/** A word as a command's arguments: braces and variables expanded, and unquoted results split. */
export function expandWord(machine: Machine, word: Word, frame: Frame): Arg[] {
  const brace = word.text.includes("{") && word.parts?.find((part) => part.type === "BraceExpansion");
  return (brace && expandBrace(machine, word, brace, frame)) || expand(machine, word, frame, true);
}

/** A word where the shell does not split, such as an assignment's value. */
export function expandSingle(machine: Machine, word: Word, frame: Frame): Arg {
  return expand(machine, word, frame, false)[0] ?? { value: "", text: "", origin: 0 };
}

/** A word as a pattern: what was quoted comes with backslashes. */
export function expandPattern(machine: Machine, word: Word, frame: Frame): Data {
  if (word.text[0] === "~") return unknownData();
  const pieces = word.parts?.map((part): Data => {
    if (
      part.type === "Literal" ||
      part.type === "ExtendedGlob" ||
      (part.type === "Glob" && !part.text.includes("$"))
    )
      return { value: part.text, origin: 0 };
    const fields = new Fields(rangeIn(frame, word));
    addParts(machine, [part], fields, frame, false);
    const { value, origin } = fields.close()[0] ?? NOTHING;
    return { value: part.type.endsWith("Quoted") ? escaped(value) : value, origin };
  });
  return pieces?.reduce(concat, NOTHING) ?? { value: word.text, origin: 0 };
}

export function expandHereDoc(machine: Machine, { body, delimiter, operator }: HereDoc, frame: Frame): Data {
  const range = rangeIn(frame, body);
  let data: Data = { value: body.text, origin: frame.holes };
  if (body.parts) {
    const fields = new Fields(range);
    addParts(machine, body.parts, fields, frame, false);
    data = fields.close()[0] ?? NOTHING;
  } else if (!delimiter?.quoted) {
    data.value = body.text.replace(/\\([$`\\])|\\\n/g, "$1");
  }
  const value = operator === "<<-" ? data.value.replace(/^\t+/gm, "") : data.value;
  const verbatim = frame.base !== undefined && value === body.text;
  return {
    value,
    origin: data.origin,
    range,
    at: verbatim ? range[0] : undefined,
    source: excerpt(value, range),
  };
}

/** Walks the substitutions inside a node whose own value does not matter, such as a test. */
export function walkSubstitutions(machine: Machine, root: SyntaxNode, frame: Frame): void {
  const pending = [root];
  const inner = machine.deeper(frame, rangeIn(frame, root), { captured: true });
  for (let node = pending.pop(); node && inner; node = pending.pop()) {
    machine.spend(1);
    const script = node.type === "Script" ? node : undefined;
    if (script) machine.scope.isolated(() => machine.parsed(script, inner));
    else if (node.type !== "Word" || machine.afford(node.text.length, rangeIn(frame, node))) {
      forEachChild(node, (child) => pending.push(child));
    }
  }
}

function expand(machine: Machine, word: Word, frame: Frame, splits: boolean): Arg[] {
  const range = rangeIn(frame, word);
  const { text } = word;
  machine.spend(0.5);
  if (PLAIN.test(text)) {
    return [{ value: text, text, origin: 0, range, at: frame.base === undefined ? undefined : range[0] }];
  }
  const { parts } = word;
  let args: Arg[];
  if (parts) {
    const fields = new Fields(range);
    addParts(machine, parts, fields, frame, splits);
    args = fields.close();
  } else {
    args = [{ value: word.value, text: word.value, origin: 0, range }];
  }
  const first = args[0];
  if (!first) return args;
  if (frame.depth > 0) {
    for (const arg of args) {
      if (!isKnown(text)) arg.origin |= frame.holes;
      arg.text = readable(arg.text);
    }
  }
  if (text[0] === "~") {
    const expanded = expandTilde(machine, first.value);
    first.value = machine.afford(expanded.length, range) ? expanded : UNKNOWN;
  }
  if (frame.base !== undefined && args.length === 1) {
    if (first.value === text) first.at = range[0];
    else if (first.value.length === text.length - 2 && text.startsWith(first.value, 1))
      first.at = range[0] + 1;
  }
  return args;
}

function expandTilde(machine: Machine, value: string): string {
  const [prefix, user] = /^~([\w.+-]*)(?=\/|$)/.exec(value) ?? [];
  if (!prefix) return value;
  const named: Record<string, string | undefined> = {
    "~": machine.home,
    "~+": machine.scope.cwd,
    "~-": machine.scope.text("OLDPWD") ?? UNKNOWN,
    "~root": "/root",
  };
  return (named[prefix] ?? `/home/${user}`) + value.slice(prefix.length);
}

function expandBrace(machine: Machine, word: Word, brace: WordPart, frame: Frame): Arg[] | undefined {
  const range = rangeIn(frame, word);
  const alternatives = braceAlternatives(brace.text);
  const before = word.text.slice(0, brace.pos - word.pos);
  const after = word.text.slice(brace.end - word.pos);
  const cost = alternatives.length * (before.length + after.length + 32) + brace.text.length;
  if (alternatives.length < 2 || !machine.afford(cost, range)) return undefined;
  const inner = machine.deeper(frame, range, { base: undefined, source: undefined, enclosing: range });
  if (!inner) return undefined;
  return alternatives.flatMap((alternative) => {
    machine.spend(4);
    const text = (before + alternative + after).replace(/^#/, "\\#");
    const command = parse(`: ${text}`).commands[0]?.command;
    const words = command?.type === "Command" ? command.args : [];
    return words.flatMap((each) => (each.type === "Word" ? expandWord(machine, each, inner) : []));
  });
}

function addParts(
  machine: Machine,
  parts: readonly WordPart[],
  fields: Fields,
  frame: Frame,
  splits: boolean,
  quoted = false,
): void {
  machine.spend(parts.length);
  for (const part of parts) {
    switch (part.type) {
      case "Literal":
      case "SingleQuoted":
      case "AnsiCQuoted":
        fields.add(part.value, part.value, 0);
        break;
      case "DoubleQuoted":
      case "LocaleString":
        if (part.parts.length === 0) fields.add("", "", 0);
        addParts(machine, part.parts, fields, frame, splits, true);
        break;
      case "Glob":
      case "ExtendedGlob":
      case "BraceExpansion":
        if (part.parts) walkSubstitutions(machine, part, frame);
        fields.add(part.type === "ExtendedGlob" ? "*" : part.text, part.text, 0);
        break;
      case "ArithmeticExpansion":
        walkSubstitutions(machine, part, frame);
        fields.add(
          numberData(frame.follows ? calculate(part.expression, machine.scope) : NaN).value,
          part.text,
          0,
        );
        break;
      case "ProcessSubstitution": {
        // What `>(…)` reads is what the command writes, which comes from its own input.
        const output = substitute(machine, part, frame);
        fields.add("/dev/fd/63", part.text, output.origin).contents = output;
        break;
      }
      default:
        addValues(machine, valuesOf(machine, part, frame), part.text, fields, splits, quoted);
    }
  }
}

type Expansion = Extract<WordPart, { type: "SimpleExpansion" | "ParameterExpansion" | "CommandExpansion" }>;

function valuesOf(machine: Machine, part: Expansion, frame: Frame): readonly Data[] | undefined {
  if (part.type === "SimpleExpansion") return lookUp(machine.scope, part.text.slice(1), frame.follows);
  if (part.type === "CommandExpansion") {
    return [withoutLastNewlines(substitute(machine, part, frame))];
  }
  const inner = machine.deeper(frame, rangeIn(frame, part));
  if (!inner) return undefined;
  const operand = (word: Word, isPattern = false): Data =>
    (isPattern ? expandPattern : expandSingle)(machine, word, inner);
  return expandParameter(part, machine.scope, operand, frame.follows);
}

function withoutLastNewlines({ value, origin, unread, choices }: Data): Data {
  let end = value.length;
  while (value[end - 1] === "\n") end--;
  return {
    value: value.slice(0, end),
    origin,
    unread,
    choices: choices?.map((list) => list.map(withoutLastNewlines)),
  };
}

function substitute(
  machine: Machine,
  part: Extract<WordPart, { type: "CommandExpansion" | "ProcessSubstitution" }>,
  frame: Frame,
): Data {
  const range = rangeIn(frame, part);
  const inner = machine.deeper(frame, range, {
    captured: part.type === "CommandExpansion",
    enclosing: range,
  });
  // Each level is read again by the parser.
  if (!inner || !machine.afford(part.text.length >> 3, range)) return unknownData();
  return machine.scope.isolated(() => machine.parsed(part.script, inner));
}

function addValues(
  machine: Machine,
  values: readonly Data[] | undefined,
  written: string,
  fields: Fields,
  splits: boolean,
  quoted: boolean,
): void {
  const isOneWord = quoted && !written.includes("@");
  if (!values || !machine.afford(values.length, fields.range)) {
    fields.add(UNKNOWN, written, 0).quoted = isOneWord;
    return;
  }
  for (const [index, data] of values.entries()) {
    const { value, origin } = data;
    if (index > 0 && splits) fields.close();
    else if (index > 0) fields.add(" ", " ", 0);
    if (!machine.afford(value.length, fields.range)) return void fields.add(UNKNOWN, written, origin);
    const pieces = splits && !quoted ? value.split(separators(machine)) : [value];
    for (const [position, piece] of pieces.entries()) {
      if (position > 0) fields.close();
      const text = isKnown(piece) || pieces.length > 1 || values.length > 1 ? readable(piece) : written;
      const passedOn = piece === UNKNOWN && written.includes("@") ? (data as Partial<Arg>).text : undefined;
      if (!piece && !quoted) continue;
      const field = fields.add(piece, passedOn ?? text, origin);
      if (isOneWord || (quoted && data.quoted)) field.quoted = true;
      // These describe the value as a whole, so they go only to a word that is nothing else.
      if (field.value === value && (data.unread || data.choices))
        [field.unread, field.choices] = [data.unread, data.choices];
    }
  }
}

function separators(machine: Machine): RegExp {
  const custom = machine.scope
    .text("IFS")
    ?.slice(0, 16)
    .replace(/[^!-~]/g, "");
  return custom ? new RegExp(`[\\s${custom.replace(/[\\\]^-]/g, "\\$&")}]+`) : /[ \t\n]+/;
}
