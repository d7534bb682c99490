import type { ParsedScript, SyntaxNode } from "unbash";
import { LIMITS } from "../limits";
import { type Arg, concat, type Data, joinPath, NOTHING, type Range, SOME_HOME, UNKNOWN } from "./data";
import { Scope } from "./scope";
import type { Frame, Observer, Site } from "./step";

export interface ShellFunction {
  body: SyntaxNode;
  frame: Frame;
  /** Its length in characters, which each call is charged. */
  size: number;
  called: boolean;
  running: boolean;
}

const WORK_PER_CHARACTER = 8;
const WORK_AT_LEAST = 400_000;

/** About a unit for each word and step: enough for 1 MiB of ordinary commands, and about a second's work. */
export const EFFORT_LIMIT = 350_000;
const CHARACTERS_PER_EFFORT = 16;
const MOST_FOR_A_REFUSAL = 5000;
const LONGEST_FOLDER = 512;

/** Ends a walk that has used up its effort. */
export class Exhausted extends Error {}

/** The state of one walk through a script. `Walk` supplies the recursion. */
export abstract class Machine {
  readonly scope = new Scope();
  /** Every function defined; the scope maps a name to its place here. */
  readonly functions: ShellFunction[] = [];
  /** What the script itself has put into files, by absolute path. */
  readonly files = new Map<string, Data>();
  /** Folders that the script filled from the network, each with its origin. */
  private readonly folders: [path: string, contents: Data][] = [];
  /** Each file from the disk adds to the work allowed, once. */
  private readonly loaded = new Set<string>();
  private work: number;
  effort = 0;

  constructor(
    readonly observer: Observer,
    length: number,
  ) {
    this.work = WORK_AT_LEAST + WORK_PER_CHARACTER * length;
  }

  abstract node(node: SyntaxNode, frame: Frame): Data;
  abstract parsed(script: ParsedScript | undefined, frame: Frame): Data;
  /** Walks text that a shell would run. */
  abstract script(code: Data, frame: Frame): Data;
  /** Walks a command that is already split into words. */
  abstract command(words: Arg[], frame: Frame, range: Range): Data;

  get home(): string {
    const home = this.scope.text("HOME") ?? SOME_HOME;
    // A script can set it to anything, and each later `~` repeats it.
    return home.length > LONGEST_FOLDER && !this.afford(Infinity, [0, 0]) ? UNKNOWN : home;
  }

  site(frame: Frame, range: Range): Site {
    return { cwd: this.scope.cwd, home: this.home, range, frame };
  }

  /** Linear is not enough where every other character is a step, so the whole walk has a ceiling too. */
  spend(effort: number): void {
    this.effort += effort;
    if (this.effort > EFFORT_LIMIT) throw new Exhausted();
  }

  /** Everything that can repeat or enlarge text is charged here, which keeps a walk linear. */
  afford(cost: number, range: Range): boolean {
    if (cost <= this.work) {
      this.work -= cost;
      this.spend(cost / CHARACTERS_PER_EFFORT);
      return true;
    }
    this.observer.problem("too_much_work", range, 0);
    // Working out the cost took time too, and the next step may ask again.
    this.spend(Math.min(cost / CHARACTERS_PER_EFFORT, MOST_FOR_A_REFUSAL));
    return false;
  }

  /** The frame one level in, or nothing when that is past the limit. */
  deeper(frame: Frame, range: Range, changes?: Partial<Frame>): Frame | undefined {
    if (frame.depth < LIMITS.nesting) return { ...frame, ...changes, depth: frame.depth + 1 };
    this.observer.problem("too_deep", range, 0);
    return undefined;
  }

  changeFolder(path: string, range: Range): void {
    const folder = joinPath(this.scope.cwd, path);
    // Each later path repeats the folder's name.
    const tooLong = folder.length > LONGEST_FOLDER && !this.afford(Infinity, range);
    this.scope.moveTo(tooLong ? UNKNOWN : folder);
  }

  remember(path: string, contents: Data, appends = false): void {
    const absolute = joinPath(this.scope.cwd, path);
    this.observer.wrote?.(absolute, contents);
    this.files.set(absolute, appends ? concat(this.files.get(absolute) ?? NOTHING, contents) : contents);
  }

  rememberFolder(path: string, contents: Data): void {
    if (this.folders.length < 16) this.folders.push([`${joinPath(this.scope.cwd, path)}/`, contents]);
  }

  /** A file that would run: as the script itself left it, or else as it is on disk. */
  load(file: Arg, site: Site): Data | undefined {
    const written = this.recall(file);
    if (written || site.frame.remote) return written;
    const loaded = this.observer.load?.(joinPath(this.scope.cwd, file.value), site);
    if (!loaded?.source) return loaded;
    if (!this.loaded.has(loaded.source.path)) this.work += WORK_PER_CHARACTER * loaded.value.length;
    this.loaded.add(loaded.source.path);
    return { ...loaded, range: site.range };
  }

  recall(file: Arg): Data | undefined {
    if (file.contents || this.files.size + this.folders.length === 0) return file.contents;
    const path = joinPath(this.scope.cwd, file.value);
    const contents = this.files.get(path) ?? this.folders.find(([folder]) => path.startsWith(folder))?.[1];
    return contents && this.afford(contents.value.length, file.range ?? [0, 0]) ? contents : undefined;
  }
}
