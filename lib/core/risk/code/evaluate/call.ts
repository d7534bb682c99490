import { type Arg, derive, joinPath, ORIGIN, readable, UNKNOWN } from "../../../shell/data";
import type { Frame, Site } from "../../../shell/step";
import type { Signal } from "../../commands/rule";
import type { Target } from "../../loss";
import type { Access } from "../../paths/access";
import { isBuiltIn, rootOf } from "../library/names";
import { rulesSpared } from "../library/own-files";
import type { Arguments, Run } from "./run";
import type { Scope } from "./scope";
import { combinations, isListed, opaque, optionsOf, type Value } from "./values";

/** What a call does. Returns what it yields, when that is known. */
export type Handler = (call: ScriptCall) => Value | undefined | void;

/**
 * Handlers by the names of their methods, or `*` for any. `owner` must match the rest of the dotted name, which is
 * empty for a bare call, and `<text>`, `<list>`, `<record>`, `<path>` or `<file>` for a method of such a value.
 */
export type Library = [owner: RegExp, handlers: Record<string, Handler>][];

export const ANY = /^/;
/** A folder or file that the script has just made for itself. */
export const TEMPORARY = `/tmp/tmp${UNKNOWN}`;

/** These matter in whatever folder they are. */
const GUARDED_NAME =
  /\/\.(?:\w*rc|\w*profile|zshenv|ssh|env|git|gitconfig|aws|kube|config|hermes|claude|codex|cursor|gemini|openclaw|countersign)\b/;

/** Another name for whatever the script has open. */
const OPEN_FOLDER = new RegExp(`^/proc/[^/]+/fd/${UNKNOWN}`);

/** One call to something that is not the script's own, and the means to report what it does. */
export class ScriptCall {
  readonly name: string;
  readonly owner: string;
  readonly method: string;
  readonly positional: Value[];
  readonly receiver: Value;

  constructor(
    readonly callee: Value,
    readonly args: Arguments,
    readonly scope: Scope,
    readonly run: Run,
    /** The variable that was called, if it was one. */
    readonly written?: string,
  ) {
    this.name = callee.name ?? "<text>.";
    const dot = this.name.lastIndexOf(".");
    [this.owner, this.method] = [this.name.slice(0, Math.max(dot, 0)), this.name.slice(dot + 1)];
    this.positional = args.positional;
    this.receiver = callee.receiver ?? opaque();
  }

  get values(): Value[] {
    return this.args.named ? [...this.positional, ...this.args.named.values()] : this.positional;
  }

  get first(): Value {
    return this.positional[0] ?? opaque();
  }

  /** An argument by keyword, also from an object of options, else by position. */
  arg(position: number, ...keys: string[]): Value | undefined {
    const tables = this.run.isPython
      ? [this.args.named]
      : this.positional.slice(0, 4).map(({ fields }) => fields);
    for (const key of keys) for (const table of tables) if (table?.has(key)) return table.get(key);
    return this.positional[position];
  }

  /** It starts at a name that no known script imported or defined, in an interpreter that may have it from before. */
  get isUnexplained(): boolean {
    const [{ isKept, libraries }, root] = [this.run.session, rootOf(this.name)];
    return isKept && /^\w+$/.test(root) && !libraries.has(root) && !isBuiltIn(root);
  }

  invoke(callee: Value | undefined, ...positional: Value[]): Value {
    return callee ? this.run.call(callee, { positional }, this.scope) : opaque();
  }

  get site(): Site {
    return { ...this.run.site, cwd: this.run.inspector.machine.scope.cwd, range: this.run.range };
  }

  word({ value, origin }: Value): Arg {
    const word = derive(
      { value, origin, range: this.run.range },
      value.replace(/^~(?=\/|$)/, () => this.run.site.home),
    );
    return word.value === UNKNOWN ? { ...word, text: "a path worked out by the script" } : word;
  }

  absolute(path: Value): string {
    return joinPath(this.run.inspector.machine.scope.cwd, this.word(path).value.replace(/^file:\/\//, ""));
  }

  /** Scripts build most paths at run time, so one whose folder is unknown only counts for a recursive delete. */
  touch(given: Value | undefined, access: Access): number {
    const { run } = this;
    if (access !== "read" && access !== "list") run.reads = false;
    const paths: Value[] = [];
    for (const option of given ? optionsOf(given) : [])
      for (const item of option.items ?? [option])
        for (const each of optionsOf(item)) if (each.constant === undefined) paths.push(each);
    let origin = 0;
    const telling = paths.flatMap((given): Target[] => {
      const path = { ...given, value: given.value.replace(/^file:\/\//, "").replace(OPEN_FOLDER, UNKNOWN) };
      const absolute = this.absolute(path);
      const isUnknown =
        absolute.startsWith(UNKNOWN) || (!run.isWary && absolute.includes(UNKNOWN) && !isListed(path));
      const counts = isUnknown
        ? run.isWary && (access === "delete_tree" || GUARDED_NAME.test(absolute))
        : !absolute.startsWith(TEMPORARY);
      if (!counts) origin = ORIGIN.localData;
      const word = { ...this.word(path), spared: rulesSpared(absolute, access, run) };
      // A path that was built from the script's own place reads best from the working folder.
      const { cwd } = run.inspector.machine.scope;
      const isBuilt = this.scope.unit.path && word.value.startsWith("/");
      return counts
        ? [
            isBuilt
              ? {
                  ...word,
                  text: readable(absolute.startsWith(`${cwd}/`) ? absolute.slice(cwd.length + 1) : absolute),
                }
              : word,
          ]
        : [];
    });
    return origin | run.inspector.ledger.touch(telling, access, this.site);
  }

  /** Judges a shell line, or a program with its arguments. Returns the origin of what it prints. */
  runs(command: Value | Value[], { folder, ...changes }: { folder?: Value } & Partial<Frame> = {}): number {
    const { machine } = this.run.inspector;
    const { range, site } = this.run;
    this.run.reads = false;
    const frame = machine.deeper(site.frame, range, {
      base: undefined,
      source: undefined,
      enclosing: range,
      stdin: undefined,
      captured: true,
      ...changes,
    });
    if (!frame) return 0;
    let origin = 0;
    for (const [place, ...words] of combinations([folder ?? opaque(), ...[command].flat()])) {
      origin |= machine.scope.isolated(() => {
        if (folder && place!.constant === undefined && !place!.value.startsWith(UNKNOWN))
          machine.changeFolder(this.word(place!).value, range);
        if (Array.isArray(command))
          return machine.command(
            words.map((each) => this.word(each)),
            frame,
            range,
          ).origin;
        return machine.script({ value: words[0]!.value, origin: words[0]!.origin, range }, frame).origin;
      });
    }
    return origin;
  }

  raise(signal: Signal): void {
    const called = this.name
      .replace(/^local:|^<\w+>\.|\(\)|\[\]/g, "")
      .split(".")
      .filter((_, index, { length }) => index === 0 || index >= length - 2)
      .join(".");
    const lead = /^[\w.$@/-]{1,80}$/.test(called) ? `Calls ${called}.` : undefined;
    this.run.reads = false;
    this.run.inspector.ledger.raise(signal, this.run.range, () => ({
      headline: signal.title,
      lead,
      aside: lead,
    }));
  }
}
