// Sorts the files that a step would lose into kinds, and counts them. All paths are raw.
import fs from "node:fs";
import { basename, dirname, join } from "node:path";
import type { FileKind, Loss } from "@/lib/core/evidence/loss";
import type { Answer } from "@/lib/core/evidence/topics";
import { isRefusal } from "@/lib/core/refusal";
import { databaseOf, namesDatabase, namesText } from "@/lib/core/risk/loss/file-names";
import { holdsCredentials, SAMPLE_NAME, SECRET_NAME } from "@/lib/core/risk/paths/credential-files";
import { UNDO_LIMITS } from "@/lib/core/undo/types";
import { isByproduct, looksCompiled, makerOf, namesBuildFolder } from "../../checkpoints/rebuildable";
import { AS_IT_IS, orUndefined, withOpen } from "../../files";
import { Repository } from "../../git/repository";
import type { GitStatus } from "../../git/status";
import { isWithin } from "../../paths";
import { bytesOf, fromRaw, statAt } from "../../tree/raw-path";
import type { Occasion } from "../disk";
import { asCalled } from "./links";
import { Look, OverLimit } from "./look";

/** Of build output, so many names are searched for a person's files, the shallowest first. */
const OUTPUT_NAMES_SEARCHED = 5000;
/** Output of more files or bytes than this is not worth the time that a snapshot of it takes. */
const VAST = { files: 500, bytes: 32 * 1024 * 1024 };
const MOST_VAST_LISTED = 100;
const SQLITE_HEADER = "SQLite format 3\0";
const DOCUMENT = /\.(?:docx?|xlsx?|pptx?|od[tsp]|pages|numbers|psd|ai|sketch|fig|blend|kdbx)$/i;
const NOTE = /\.(?:md|txt|csv|pdf|patch)$/i;
const PLACEHOLDER = /^\.(?:git)?keep$/;

interface Output {
  path: string;
  files: number;
  bytes: number;
  holdsWork?: boolean;
}

/** What is known of a folder, and so of what it holds. */
export interface Folder {
  path: string;
  stats: fs.Stats | undefined;
  repository?: Repository;
  /** The repository's own records go with the files. */
  losesHistory?: boolean;
  /** Who filled it. In a `package`, such as one in `node_modules`, nothing is looked at. */
  maker?: "tool" | "build" | "package";
  /** The session made it, under a build folder's name. */
  isBuilt?: boolean;
  /** Of the outermost folder around it that has a maker or is built. */
  output?: Output;
  /** In a `.git` folder, where a new file can hold old work. */
  inGit?: "new" | "older";
}

function startsAsDatabase(path: string): boolean {
  const start = Buffer.alloc(SQLITE_HEADER.length);
  orUndefined(() => withOpen(bytesOf(path), AS_IT_IS, (file) => fs.readSync(file, start)));
  return start.toString("latin1") === SQLITE_HEADER;
}

export class Survey {
  readonly loss: Loss = { kinds: {}, inGit: 0, is: "many" };
  /** Whether a path is out of the step's reach, with all that it holds. */
  spares: (path: string) => boolean = () => false;
  /** Only secrets and databases count, so that writing an ordinary file reads nothing of git's. */
  isRewrite = false;
  readonly #folders = new Map<string, Folder>();
  readonly #outputs: Output[] = [];
  #files = 0;
  #outputNames = 0;

  private constructor(readonly look: Look) {}

  /** At a limit the answer is what was counted until then. */
  static answer(occasion: Occasion, work: (survey: Survey) => void): Answer<"loss"> {
    const survey = new Survey(Look.of(occasion));
    try {
      survey.look.timed(() => work(survey));
    } catch (error) {
      if (isRefusal(error) && error.code !== "too_large")
        return {
          failed: error.message.endsWith("links.") ? "its links go round in a circle" : error.message,
        };
      if (!(error instanceof OverLimit || isRefusal(error))) throw error;
      survey.loss.isPartial = true;
    }
    const vast = survey.#outputs
      .filter(({ files, bytes, holdsWork }) => !holdsWork && (files > VAST.files || bytes > VAST.bytes))
      .slice(0, MOST_VAST_LISTED);
    if (vast.length > 0) survey.loss.vast = vast.map(({ path }) => asCalled(path, survey.look));
    return { known: survey.loss };
  }

  /** For a real path. */
  folderAt(path: string): Folder {
    let folder = this.#folders.get(path);
    if (!folder) {
      const stats = statAt(path);
      folder = path === "/" ? { path, stats } : this.enter(path, this.folderAt(dirname(path)));
      this.#folders.set(path, folder);
    }
    return folder;
  }

  enter(path: string, above: Folder): Folder {
    const { look } = this;
    const [name, stats] = [basename(path), statAt(path)];
    const folder: Folder = { ...above, path, stats };
    if (!stats || above.inGit || above.maker === "package") return folder;
    const isMovedIn = this.#isMovedIn(stats, above);
    if (above.maker === "tool") {
      const isStray = isMovedIn && !statAt(join(path, "package.json"));
      const isTracked = this.statusIn(above)?.tracksIn(path);
      return { ...folder, maker: isStray ? undefined : isTracked ? "build" : "package" };
    }
    if (above.maker && !isMovedIn) return folder;
    if (name === ".git") return { ...folder, inGit: look.isNew(stats) ? "new" : "older" };
    const own = orUndefined(() => statAt(join(path, ".git")) && Repository.at(path));
    if (own) return { path, stats, repository: own, losesHistory: above.losesHistory, output: above.output };
    // A project may lie under a folder of any name.
    const isAboveProject = path !== look.real.cwd && isWithin(look.real.cwd, path);
    folder.maker = isMovedIn || isAboveProject ? undefined : makerOf(path, this.#rulesIn(above));
    folder.isBuilt ||= !isAboveProject && namesBuildFolder(name) && look.isNew(stats);
    if (!folder.output && (folder.maker || folder.isBuilt))
      this.#outputs.push((folder.output = { path, files: 0, bytes: 0 }));
    return folder;
  }

  /** A home that is a repository ignores nearly everything. */
  #rulesIn({ repository }: Folder): Repository | undefined {
    return repository?.root === this.look.real.home ? undefined : repository;
  }

  statusIn({ repository }: Folder): GitStatus | undefined {
    return repository && this.look.statusOf(repository);
  }

  /** Nothing of a package, and of other output only so much. */
  *entriesIn(folder: Folder): Generator<fs.Dirent> {
    const isEnough = (): boolean =>
      folder.maker === "package" ||
      (folder.maker !== undefined &&
        ++this.#outputNames > OUTPUT_NAMES_SEARCHED &&
        !this.statusIn(folder)?.tracksIn(folder.path));
    const giveUp = (): void => void (folder.output!.files = Infinity);
    if (isEnough()) return giveUp();
    for (const entry of this.look.entriesIn(folder.path)) {
      if (isEnough()) return giveUp();
      yield entry;
    }
  }

  /** Counts all that a folder holds. */
  addTree(top: Folder): void {
    const pending = [top];
    for (let folder of pending) {
      const { path, maker, repository } = folder;
      if (maker) this.count("output", path, 0);
      if (repository && isWithin(repository.git.common, path)) folder = { ...folder, losesHistory: true };
      for (const entry of this.entriesIn(folder)) {
        const inside = join(path, entry.name);
        if (this.spares(inside)) continue;
        if (entry.isDirectory()) pending.push(this.enter(inside, folder));
        else if (entry.isFile()) this.addFile(inside, folder);
      }
    }
  }

  /** Only of a file that `isNamed` are the first bytes read, to tell a database by any name. */
  addFile(path: string, folder: Folder, isNamed = false): void {
    const stats = statAt(path);
    if (!stats?.isFile()) return;
    if (this.isRewrite && !/secret|database/.test(this.kindOf(path, stats, folder, true))) return;
    const kind = this.#lossOf(path, stats, folder, isNamed);
    if (!kind) return;
    this.count(kind, path, stats.size);
    const { output } = folder;
    if (!output) return;
    output.files++;
    output.bytes += stats.size;
    output.holdsWork ||= kind !== "output" && kind !== "built";
  }

  #lossOf(path: string, stats: fs.Stats, folder: Folder, isNamed: boolean): FileKind | undefined {
    const status = this.statusIn(folder);
    const isTracked = status?.tracks(path) ?? false;
    if (!isTracked && this.#isOutput(path, stats, folder)) return "output";
    if (stats.size === 0 && (isNamed || PLACEHOLDER.test(basename(path)))) return undefined;
    const isInGit = isTracked && !folder.losesHistory && status!.isIndexed(path, stats);
    if (isInGit && (folder.maker || isByproduct(path))) return "output";
    const kind = this.kindOf(path, stats, folder, isNamed);
    if (isInGit) this.loss.inGit++;
    const isOwn = kind === "built" || kind === "made" || kind === "changed";
    const isEdited = kind === "older" && isTracked && !folder.losesHistory;
    return isInGit && !isOwn ? "committed" : isEdited ? "edited" : kind;
  }

  /** Leaving git aside. */
  kindOf(path: string, stats: fs.Stats, folder: Folder, isNamed: boolean): FileKind {
    const { look } = this;
    if (folder.inGit === "older") return "older";
    // A database's log is made anew each time, and holds its latest changes.
    const main = databaseOf(path) === path ? stats : (statAt(databaseOf(path)) ?? stats);
    if (look.isNew(main) && !look.hasSeenOlder(path))
      return !look.isChanged(stats) ? "changed" : folder.isBuilt ? "built" : "made";
    // A second name for a file, as a local clone and some package managers make.
    if (stats.nlink > 1 && stats.ctimeMs >= look.since && folder.stats && look.isNew(folder.stats))
      return "changed";
    const isDatabase =
      namesDatabase(path) || (isNamed && !namesText(path) && startsAsDatabase(databaseOf(path)));
    if (isDatabase || holdsCredentials(fromRaw(path))) {
      if (isNamed) look.noteOlder(path);
      return isDatabase ? "database" : "secret";
    }
    return look.isChanged(stats) ? "changed" : "older";
  }

  count(kind: FileKind, path: string, bytes: number): void {
    const tally = (this.loss.kinds[kind] ??= { files: 0, bytes: 0, first: asCalled(path, this.look) });
    const needsCopy = kind !== "output" && kind !== "built";
    if (needsCopy && ++this.#files > UNDO_LIMITS.snapshotFiles) throw new OverLimit();
    tally.files++;
    tally.bytes += bytes;
  }

  /** Older, and put where it is since the session began. A move changes only the time of the last change. */
  #isMovedIn(stats: fs.Stats, { stats: around }: Folder): boolean {
    const { look } = this;
    if (!around || stats.ctimeMs < look.since || (stats.isFile() && stats.nlink > 1)) return false;
    if (look.isNew(stats) || (look.isChanged(stats) && !look.isNew(around))) return false;
    return look.isChanged(around);
  }

  #isOutput(path: string, stats: fs.Stats, folder: Folder): boolean {
    if (folder.inGit) return false;
    const { maker } = folder;
    if (maker === "package" || isByproduct(path)) return true;
    if (!maker && looksCompiled(path) && this.#rulesIn(folder)?.ignores(path, false)) {
      // In a folder that is ignored whole, no rule has singled it out.
      if (!folder.repository!.ignores(folder.path, true)) return !this.#isMovedIn(stats, folder);
    }
    if (!maker) return /\.(?:log|out|toc|b[bl][lg])$/.test(path) && !!statAt(path.replace(/\w+$/, "tex"));
    if (this.look.isNew(stats)) return true;
    const name = basename(path).toLowerCase();
    const isSecret = SECRET_NAME.test(name) && !SAMPLE_NAME.test(name);
    if (DOCUMENT.test(name) || (isSecret && (maker === "build" || name.startsWith(".env")))) return false;
    const isAmongPackages = basename(folder.path) === "node_modules";
    if ((maker === "build" || isAmongPackages) && namesDatabase(name)) return false;
    return !(isAmongPackages && NOTE.test(name)) && !this.#isMovedIn(stats, folder);
  }
}
