import { type Arg, type Data, derive, type Range, UNKNOWN } from "../../shell/data";
import type { Frame, Site } from "../../shell/step";
import type { Inspector } from "../commands/call";
import type { Signal } from "../commands/rule";
import type { Access } from "../paths/access";
import { isUnexplained, type Scope } from "./scope";
import type { Language } from "./tokens";
import type { Value } from "./values";

/** One call in a script, and the means to report what it does. */
export class ScriptCall {
  readonly positional: Value[];

  constructor(
    readonly name: string,
    readonly receiver: Value | undefined,
    readonly args: Value[],
    readonly range: Range,
    readonly script: Script,
  ) {
    this.positional = args.filter(({ key }) => key === undefined);
  }

  /** An argument by keyword, also from an options object, else by position. */
  arg(position: number, ...keys: string[]): Value | undefined {
    const named = ({ key }: Value): boolean => key !== undefined && keys.includes(key);
    return (
      this.args.find(named) ?? this.args.at(-1)?.items?.slice(0, 32).find(named) ?? this.positional[position]
    );
  }

  /** It is made on something from an earlier script that is not known. */
  get isUnexplained(): boolean {
    return isUnexplained(this.script.scope, this.name);
  }

  private get site(): Site {
    return { ...this.script.site, cwd: this.script.inspector.machine.scope.cwd, range: this.range };
  }

  /** Scripts build most paths at run time, so one that is wholly unknown only counts for a recursive delete. */
  touch(path: Value | undefined, access: Access): number {
    if (access !== "read" && access !== "list") this.script.reads = false;
    const paths = (path?.items ?? (path ? [path] : [])).map((each) => this.word(each));
    if (access === "delete" && paths.every(({ value }) => value === UNKNOWN))
      this.script.blindDelete ??= this;
    const telling = paths.map((each) =>
      each.value.startsWith(UNKNOWN) && access !== "delete_tree" && !each.value.includes("/.")
        ? { ...each, value: `/tmp/_${UNKNOWN}` }
        : each,
    );
    return this.script.inspector.ledger.touch(telling, access, this.site);
  }

  word(value: Data): Arg {
    const word = derive(
      { ...value, range: this.range },
      value.value.replace(/^~(?=\/|$)/, () => this.script.site.home),
    );
    return word.value === UNKNOWN ? { ...word, text: "a path worked out by the script" } : word;
  }

  /** Judges a shell line, or a program with its arguments. */
  run(command: Value | Value[], folder?: Value): number {
    const { machine } = this.script.inspector;
    this.script.reads = false;
    const changes: Partial<Frame> = {
      base: undefined,
      source: undefined,
      enclosing: this.range,
      stdin: undefined,
    };
    const frame = machine.deeper(this.script.site.frame, this.range, changes);
    if (!frame) return 0;
    return machine.scope.isolated(() => {
      if (folder)
        machine.changeFolder(
          folder.value.startsWith(UNKNOWN) ? `/tmp/_${UNKNOWN}` : this.word(folder).value,
          this.range,
        );
      if (Array.isArray(command))
        return machine.command(
          command.map((each) => this.word(each)),
          frame,
          this.range,
        ).origin;
      return machine.script({ value: command.value, origin: command.origin, range: this.range }, frame)
        .origin;
    });
  }

  raise(signal: Signal): void {
    this.script.inspector.ledger.raise(signal, this.range, () => ({ headline: signal.title }));
  }
}

/** What is known about a script as a whole. */
export interface Script {
  language: Language;
  source: string;
  site: Site;
  inspector: Inspector;
  scope: Scope;
  /** Those that it imports itself. */
  modules: Set<string>;
  /** Every call so far is known to change nothing. */
  reads: boolean;
  /** What its listings of folders yield. */
  listed: Value[];
  /** Its first delete of a path that could not be followed. */
  blindDelete?: ScriptCall;
  /** Scans code that the script evaluates. */
  evaluate(code: Value, range: Range): void;
}

/** What calls of one name do. `owner` must match the rest of the dotted name, which is empty for a bare call. */
export interface Sink {
  owner?: RegExp;
  /** Returns what the call yields, when that is known. */
  apply(call: ScriptCall): Value | void;
}
