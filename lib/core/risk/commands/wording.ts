import { type Arg, readable, setOf } from "../../shell/data";
import { type Grammar, grammar, Options } from "../../shell/options";
import { inWords } from "../../text/words";
import { type Call, summarise } from "./call";
import type { Subject } from "./ledger";

/** How to put some programs' held commands into words. */
export interface Wording {
  /** Options that take a value. */
  valued?: string;
  /** The other options that it accounts for. With any further one the command is quoted, so none is glossed over. */
  flags?: string;
  /** Options that take a value only when it is attached. */
  attached?: string;
  singleDash?: true;
  /** What it acts on depends on the folder, which is named after a `cd`. */
  byFolder?: true;
  /** The headline, or nothing where plain words might mislead. */
  say(line: Line): string | undefined;
}

/** A command line as people would read it. */
export class Line {
  readonly program: string;
  /** The operands, as written. */
  readonly words: string[];
  private readonly options: Options;

  constructor(
    readonly call: Call,
    grammar: Grammar,
  ) {
    this.program = call.program;
    this.options = new Options(call.args, grammar);
    this.words = this.options.operands.map(textOf);
  }

  usesOnly(known: ReadonlySet<string>): boolean {
    return this.options.names().every((name) => known.has(name));
  }

  has(names: string): boolean {
    return this.options.has(...names.split(" "));
  }

  value(names: string): string | undefined {
    return this.values(names).at(-1);
  }

  values(names: string): string[] {
    return this.options.values(...names.split(" ")).map(textOf);
  }
}

function textOf({ text }: Arg): string {
  return text === "…" ? "(decided when it runs)" : text;
}

/** Looks up a word that the agent chose, which may be `constructor`. */
export function pick<T>(table: Record<string, T>, word: string | undefined): T | undefined {
  return word !== undefined && Object.hasOwn(table, word) ? table[word] : undefined;
}

/** "the container a", "the containers a and b", or nothing when none is named. */
export function the(noun: string, names: string[]): string | undefined {
  const plural = noun + (/(?:s|x|ch)$/.test(noun) ? "es" : "s");
  if (names.length === 0) return undefined;
  if (names.some((name) => /^(?:[$`(]|what )/.test(name))) return `the ${plural} given by ${inWords(names)}`;
  return `the ${names.length > 1 ? plural : noun} ${inWords(names)}`;
}

/** A template that gives nothing when any of its parts is missing. */
export function phrase(fixed: TemplateStringsArray, ...parts: (string | undefined)[]): string | undefined {
  return parts.includes(undefined) ? undefined : String.raw({ raw: fixed }, ...parts);
}

/** An optional clause, such as " in staging". */
export const clause = (lead: string, value: string | undefined): string => (value ? ` ${lead} ${value}` : "");

/** Past this a headline would be cut, perhaps before the words that matter. */
const LONGEST = 130;
const MOST_ARGUMENTS = 200;

function inFolder(said: string, { step, inspector }: Call): string {
  if (step.frame.remote || step.cwd === inspector.ledger.layout.cwd) return said;
  const folder = readable(step.cwd);
  return said.includes("this folder") ? said.replace("this folder", () => folder) : `${said}, in ${folder}`;
}

const COMPILED = new WeakMap<Wording, { rules: Grammar; known: ReadonlySet<string> }>();

function compiled(wording: Wording): { rules: Grammar; known: ReadonlySet<string> } {
  const { valued = "", attached = "", flags = "", singleDash } = wording;
  if (!COMPILED.has(wording))
    COMPILED.set(wording, {
      rules: grammar(valued, { singleDash, attached: setOf(attached) }),
      known: setOf(`${valued} ${attached} ${flags}`),
    });
  return COMPILED.get(wording)!;
}

function inPlainWords(call: Call): string | undefined {
  const { wording } = call.record;
  if (!wording || call.args.length > MOST_ARGUMENTS) return undefined;
  const { rules, known } = compiled(wording);
  const line = new Line(call, rules);
  const said = line.usesOnly(known) ? wording.say(line) : undefined;
  const placed = said && wording.byFolder ? inFolder(said, call) : said;
  return placed && placed.length <= LONGEST ? placed : undefined;
}

/** What a held command does, from its own arguments; else the rule's title and the command itself. */
export function subjectOf(call: Call, title: string): Subject {
  const said = inPlainWords(call);
  const { remote } = call.step.frame;
  if (!said) return { headline: `${title}: ${summarise(call.step)}` };
  const headline = remote ? `${said} (on ${remote})` : said;
  return { headline, lead: `${headline}.`, isExact: true };
}
