import type { ParsedScript, SyntaxNode } from "unbash";
import { LIMITS } from "../limits";
import { type Arg, concat, type Data, joinPath, type Range, SOME_HOME, UNKNOWN } from "./data";
import { Disk, joined, unreadFile } from "./files/disk";
import { Unforeseen } from "./files/unforeseen";
import { Scope, type Values } from "./scope";
import type { Frame, Observer, Site } from "./step";
import type { Trap } from "./traps";

export interface ShellFunction {
  name: string;
  body: SyntaxNode;
  frame: Frame;
  /** Its length in characters, which each call is charged. */
  size: number;
  called: boolean;
  /** The arguments of each call that has not returned. */
  running: string[];
}

const WORK_PER_CHARACTER = 8;
const WORK_AT_LEAST = 400_000;

/** About a unit for each word and step: enough for 1 MiB of ordinary commands, and about a second's work. */
export const EFFORT_LIMIT = 350_000;
/** For all the files that one call runs. */
const FILE_EFFORT_LIMIT = 100_000;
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
  readonly disk = new Disk(this);
  readonly unforeseen = new Unforeseen(this);
  /** The files being run, innermost last, each with its arguments. */
  readonly running: string[] = [];
  /** For each function being called, what its `local` variables held before. */
  readonly locals: Map<string, Values>[] = [];
  /** Those whose shell has not ended yet. */
  readonly traps: Trap[] = [];
  /** The sourced files whose functions the command itself calls. */
  readonly usedLibraries = new Set<string | undefined>();
  isInFile = false;
  fileEffort = 0;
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

  remember(path: string, given: Data, appends = false): void {
    const contents = given.source?.within ? { ...given, source: undefined } : given;
    const absolute = joinPath(this.scope.cwd, path);
    this.observer.wrote?.(absolute, contents);
    this.files.set(absolute, appends ? this.extended(absolute, contents) : contents);
    this.disk.mayHaveGained = true;
  }

  private extended(path: string, contents: Data): Data {
    const before = this.files.get(path) ?? { ...unreadFile(path), value: "" };
    return { ...contents, ...concat(before, contents), file: false, at: undefined, source: undefined };
  }

  rememberFolder(path: string, contents: Data): void {
    if (this.folders.length < 16) this.folders.push([`${joinPath(this.scope.cwd, path)}/`, contents]);
  }

  /** A file that would run: as the script itself left it, or else as it is on disk. */
  load(file: Arg, site: Site): Data | undefined {
    return this.loadAll(file, site)[0];
  }

  /** Each file that a word may stand for. Those that `isSkipped` are not read from the disk. */
  loadAll(file: Arg, site: Site, isSkipped?: (path: string) => boolean): Data[] {
    const contents = this.disk.contents(file, site);
    if (!contents || (contents.file && isSkipped?.(joinPath(site.cwd, file.value)))) return [];
    const parts = this.disk.open(contents, site) ?? [];
    return contents.file || parts.length === 0 ? parts : [{ ...joined(parts), unread: undefined }];
  }

  /**
   * Walks what was read from the disk, on an allowance that all of a call's files share. Past it, the files are
   * reported and the command itself is still walked to its end.
   */
  withinFile<T>(range: Range, body: () => T): T | undefined {
    if (this.isInFile) return body();
    const { effort, work } = this;
    const start = EFFORT_LIMIT - FILE_EFFORT_LIMIT;
    [this.isInFile, this.effort, this.work] = [
      true,
      start + this.fileEffort,
      FILE_EFFORT_LIMIT * CHARACTERS_PER_EFFORT,
    ];
    try {
      return body();
    } catch (error) {
      if (!(error instanceof Exhausted || error instanceof RangeError)) throw error;
      this.observer.problem("too_much_work", range, 0);
      return undefined;
    } finally {
      this.fileEffort = Math.min(this.effort - start, FILE_EFFORT_LIMIT);
      [this.isInFile, this.effort, this.work] = [false, effort, work];
    }
  }

  recall(file: Arg): Data | undefined {
    if (file.contents || this.files.size + this.folders.length === 0) return file.contents;
    const path = joinPath(this.scope.cwd, file.value);
    const contents = this.files.get(path) ?? this.folders.find(([folder]) => path.startsWith(folder))?.[1];
    // Of a file that was only edited, nothing is known until it is read.
    if (contents?.file && contents.origin === 0) return undefined;
    return contents && this.afford(contents.value.length, file.range ?? [0, 0]) ? contents : undefined;
  }
}
