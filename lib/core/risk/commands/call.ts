import type { Arg, Data, Range } from "../../shell/data";
import type { Machine } from "../../shell/machine";
import { NO_VALUES, Options } from "../../shell/options";
import type { Step } from "../../shell/step";
import type { Target } from "../loss";
import type { Access } from "../paths/access";
import type { Program } from "../programs/program";
import type { Ledger } from "./ledger";

/** What a call can ask of the inspection it belongs to. */
export interface Inspector {
  /** Notes that the verdict may turn on variables that earlier calls exported. */
  usesEnvironment(): void;
  ledger: Ledger;
  machine: Machine;
  /** Holds the call for a file that would run and could not be read. `cause` says why. */
  unread(path: string, cause: string, range: Range): void;
}

/** What picks out an agent, the console or the companion among processes. */
export const GATE_PROCESS = /hermes|countersign|host --background/i;

/** Subcommands come early, and a bound keeps pattern matching constant. */
const WORDS_SEARCHED = 10;
const LONGEST_SUMMARY = 120;

/** One command as the rules see it: its options read, and a place to note what it does. */
export class Call {
  readonly program: string;
  readonly args: Arg[];
  readonly options: Options;
  readonly operands: Arg[];
  /** The first operands in lower case, where subcommands are found. */
  readonly words: string[];
  /** It is known to change nothing, apart from the paths it reports. */
  reads = false;
  /** Of code that it runs and that was read: whether it hands its work to something that was not. */
  delegates: boolean | undefined;
  /** The origin of what it prints. */
  origin = 0;
  /** The origin of what it sends over the network, once it is known to send. */
  sent: number | undefined;
  /** The hosts it contacts; an empty string is one that cannot be known. */
  readonly hosts: string[] = [];
  /** Queries that it hands to a database. */
  readonly queries: Data[] = [];
  /** The ids of rules that its words meet, but that the project's own files show to be wrong. */
  overruled: readonly string[] | undefined;

  constructor(
    readonly step: Step,
    readonly record: Program,
    readonly inspector: Inspector,
  ) {
    this.program = step.program;
    this.args = step.args;
    this.options = new Options(step.args, record.options ?? NO_VALUES);
    this.operands = this.options.operands;
    this.words = this.operands.slice(0, WORDS_SEARCHED).map(({ value }) => value.slice(0, 256).toLowerCase());
  }

  get stdin(): Data | undefined {
    return this.step.frame.stdin;
  }

  has(...options: string[]): boolean {
    return this.options.has(...options);
  }

  /** Whether any argument, as it would be passed, fits. */
  mentions(pattern: RegExp): boolean {
    return this.args.some(({ value }) => pattern.test(value));
  }

  variable(name: string): string | undefined {
    return this.inspector.machine.scope.text(name);
  }

  touch(paths: readonly Target[], access: Access, quietSecrets = false): void {
    if (paths.length > 0) this.origin |= this.inspector.ledger.touch(paths, access, this.step, quietSecrets);
  }

  contact(host: string | undefined, sends: boolean, answers = true): number {
    this.hosts.push(host ?? "");
    return this.inspector.ledger.contact(host, sends, this.step.range, answers);
  }

  /** Judges shell text that this program would run, and what it would pipe in. */
  runs(script: Data, stdin?: Data): void {
    const { machine } = this.inspector;
    const frame = machine.deeper(this.step.frame, this.step.range, {
      enclosing: this.step.range,
      stdin,
    });
    if (frame) machine.scope.isolated(() => machine.script(script, frame));
  }
}

/** A command for a headline. Words are kept or left out whole, so that masking still recognises a secret. */
export function summarise({ program, name, args, launches, words, frame }: Step): string {
  let summary = name.text.length <= LONGEST_SUMMARY ? name.text : program.slice(0, 40);
  for (const { text } of launches ? words.slice(words.indexOf(name) + 1) : args) {
    if (summary.length + text.length > LONGEST_SUMMARY || text.includes("\n")) {
      summary += " …";
      break;
    }
    summary +=
      /[\s;|&]/.test(text) || !text ? (text.includes("'") ? ` "${text}"` : ` '${text}'`) : ` ${text}`;
  }
  return frame.remote ? `${summary} (on ${frame.remote})` : summary;
}
