import { cite, type Data, type Range } from "../../../shell/data";
import type { Site } from "../../../shell/step";
import type { Inspector } from "../../commands/call";
import type { Judgement } from "../../judgement";
import { isResolved } from "../../paths";
import type { Mock } from "../library/mocks";
import type { FunctionNode, Language, Leaving, Node } from "../syntax/tree";
import { Memory, type Writes } from "./memory";
import type { Scope, Unit } from "./scope";
import { either, isExact, NONE, type Value } from "./values";

/** What an interpreter holds, which a kept one carries from script to script. */
export class Session {
  readonly memory = new Memory();
  /** The modules that were read, by path. */
  readonly modules = new Map<string, Value>();
  /** What scripts put in place of libraries' names. */
  readonly patched = new Map<string, Value>();
  /** The libraries that were imported, by their top names. */
  readonly libraries = new Map<string, Value>();
  /** `folder` is where it moved to, `database` the last one that it opened, and `socket` one to another machine. */
  readonly notes = new Map<
    "folder" | "database" | "socket" | "tampered" | `${"gulp" | "key of"} ${string}`,
    Value
  >();
  main?: Scope;

  /** In a kept one, a name may come from an earlier script that is not known. */
  constructor(readonly isKept = false) {}
}

/** How a piece of code is started. */
export interface Start {
  language: Language;
  /** The file that it is. */
  path?: string;
  /** Where Python looks for its imports first, if not beside it. */
  folder?: string;
  /** The words after it. Nothing if they cannot be known. */
  args?: Data[];
  /** Code that stands for the program which imports it and calls into it. */
  caller?: string;
  /** Modules that are loaded before it. */
  preloads?: string[];
  /**
   * Which functions count as called although nothing calls them: a test run's `hooks` and fixtures, the `uncalled`,
   * or `everything`, in which case no branch is ruled out either.
   */
  counts?: "hooks" | "uncalled" | "everything";
  session?: Session;
  /** Present if the script's calls to the agent's tools pass the gate themselves. Judges one of them alone. */
  judgeAlone?(judge: (inspector: Inspector, site: Site) => void): Judgement;
}

export interface Arguments {
  positional: Value[];
  named?: Map<string, Value>;
  /** There may be more than these. */
  isOpen?: boolean;
  /** They are the texts and the values of a tagged template. */
  isTemplate?: boolean;
}

const LEAVINGS: Leaving[] = ["continue", "break", "return", "throw", "exit"];
const TEST_SCRIPT = /\/(?:run[-_]?tests?|(?:doc)?test|test_\w+|[\w-]+[._](?:test|spec))(?:\.\w+)?$/;
/** Past this many steps, loops are no longer unrolled, and the project's program is no longer followed. */
const STEPS_IN_DETAIL = 30_000;

/** The state of one run of a script. `Evaluator` supplies the recursion. */
export abstract class Run {
  readonly language: Language;
  readonly session: Session;
  readonly memory: Memory;
  /** Every call so far is known to change nothing. */
  reads = true;
  /** It hands its work to something that is not followed. */
  delegates = false;
  /** How the statements under way are being left. */
  leaving: Leaving | undefined;
  /** The call that is being made. */
  range: Range;
  /** The code that is running. */
  unit!: Unit;
  /** A test is running, which is ordinary work. */
  isTesting = false;
  mocks: Mock[] = [];
  steps = 0;
  /** How often a known value has picked a branch or an element. */
  choices = 0;
  /** How many loops are under way that have no condition to end them. */
  endlessLoops = 0;
  /** Those of this run, whose places in the judged text are known. */
  readonly units = new Set<Unit>();
  /** Functions that were defined and have not run, with the class of each method. */
  readonly uncalled = new Map<FunctionNode, { value: Value; owner?: Value }>();
  /** What runs when the script has ended. */
  readonly afterwards: (() => void)[] = [];
  /** Calls to the agent's tools that were left to the gate. */
  readonly leftToGate: (() => void)[] = [];
  /** The folders that Python imports from. */
  readonly searched: string[] = [];
  /** What imports have taken so far. */
  readonly imported = {
    helpers: { files: 0, characters: 0 },
    program: { files: 0, characters: 0 },
    probes: new Set<string>(),
  };
  argv!: Value;

  constructor(
    readonly start: Start,
    public site: Site,
    public inspector: Inspector,
  ) {
    this.language = start.language;
    this.session = start.session ?? new Session();
    this.memory = this.session.memory;
    this.range = site.range;
  }

  abstract evaluate(node: Node, scope: Scope): Value;
  /** Parses and runs code in this scope. */
  abstract execute(unit: Unit, scope: Scope): Value;
  abstract call(callee: Value, args: Arguments, scope: Scope, written?: string): Value;
  abstract member(object: Value, key: string): Value;
  abstract import(specifier: string, scope: Scope): Value;

  get isPython(): boolean {
    return this.language === "python";
  }

  get isThrifty(): boolean {
    return this.steps > STEPS_IN_DETAIL;
  }

  /** Whether a command or a path that cannot be worked out is reason to ask. */
  get isWary(): boolean {
    return !this.unit.isProgram && !this.isTesting && !TEST_SCRIPT.test(this.start.path ?? "");
  }

  note(key: Parameters<Session["notes"]["get"]>[0], value: Value): void {
    this.memory.set(this.session.notes, key, value);
  }

  /** Whether a file was there before this session, if that can be seen. */
  isOlder(path: string): boolean | undefined {
    return this.kindsAt(path)?.some((kind) => !/^(?:made|built|output)$/.test(kind));
  }

  /** The kinds of file that are at a path, such as `made` or `older`. */
  kindsAt(path: string): string[] | undefined {
    const { evidence } = this.inspector.ledger.place;
    const answer = isResolved(path)
      ? evidence?.ask("loss", JSON.stringify({ path, follows: true }))
      : undefined;
    if (!answer || "failed" in answer) return undefined;
    return Object.keys(answer.known.kinds);
  }

  /** Code from an earlier script, or that was built as a string, is placed at the call that runs it. */
  locate(unit: Unit, from: number, to: number): Range {
    const { source, at, value } = unit.code;
    if (source) return cite(this.range, source, from);
    return at !== undefined && this.units.has(unit)
      ? [at + from, at + Math.min(to, value.length)]
      : this.range;
  }

  /** Runs each of these as if it alone were taken. Returns whether one changed a value that was known. */
  fork(branches: (() => Value | void)[], results: Value[] = []): boolean {
    const [going, left, leavings]: [Writes[], Writes[], number[]] = [[], [], []];
    for (const branch of branches) {
      const writes = this.memory.branch(() => results.push(branch() ?? NONE));
      if (!this.leaving) going.push(writes);
      else {
        leavings.push(LEAVINGS.indexOf(this.leaving));
        results.pop();
        if (this.leaving !== "exit") left.push(writes);
      }
      this.leaving = undefined;
    }
    if (going.length === 0) this.leaving = LEAVINGS[Math.min(...leavings)];
    let changesKnown = false;
    for (const writes of [...going, ...left]) {
      for (const [table, entries] of writes) {
        this.inspector.machine.spend(entries.size / 4);
        for (const [key, value] of entries) {
          const before = table.get(key);
          changesKnown ||= before !== undefined && isExact(before) && before.value !== value.value;
        }
      }
    }
    this.memory.merge(going, left);
    return changesKnown;
  }

  oneOf(branches: (() => Value | void)[]): Value {
    if (branches.length === 1) return branches[0]!() ?? NONE;
    const results: Value[] = [];
    if (branches.length > 0) this.fork(branches, results);
    return either(results);
  }

  /** Runs what may not be run at all, as a callback. */
  perhaps(branch: () => Value | void): Value {
    const results: Value[] = [];
    this.fork([branch, () => NONE], results);
    return either(results.slice(0, -1));
  }
}
