// What a repository's own files say. Git is never run, and nothing here writes. All paths are raw.
import { dirname, join, resolve } from "node:path";
import ignore, { type Ignore } from "ignore";
import { orUndefined, readRegularFile } from "../files";
import { bytesOf, fromRaw, resolveRaw, statAt } from "../tree/raw-path";
import { GitIndex, hashBytes, type HashName } from "./index-file";
import { GitObjects } from "./objects";
import { STASH } from "./parts";

const LARGEST_FILE = 256 * 2 ** 20;

const bytesAt = (path: string): Buffer | undefined =>
  statAt(path) && orUndefined(() => readRegularFile(bytesOf(path), LARGEST_FILE));
const textAt = (path: string): string | undefined => bytesAt(path)?.toString("latin1");

/** The value of each ref in a `packed-refs` file. */
export function packedRefs(text = ""): Map<string, string> {
  return new Map([...text.matchAll(/^([0-9a-f]{40,64}) (.+)$/gm)].map(([, id, name]) => [name!, id!]));
}

/** The file of what a user ignores in every repository. */
export function usersIgnoreFile(home: string): string {
  const configs = [".config/git/config", ".gitconfig"].map((name) =>
    textAt(resolveRaw(join(home, name), true)),
  );
  const named = [...configs.join("\n").matchAll(/^\s*excludesfile\s*=\s*"?([^"\r\n]*[^"\s])/gim)].at(-1)?.[1];
  return resolveRaw(resolve(home, named?.replace(/^~\//, "") ?? ".config/git/ignore"), true);
}

/** One of a repository's git folders: `.git`, or that of a linked worktree or a submodule. */
export class GitFolder {
  /** Holds the objects and branches, which worktrees share. */
  readonly common: string;
  #hash?: HashName;

  constructor(readonly path: string) {
    const common = textAt(join(path, "commondir"))?.trim();
    this.common = common ? resolveRaw(resolve(path, common), true) : path;
  }

  get hash(): HashName {
    const isLong = (): boolean =>
      /^\s*objectformat\s*=\s*sha256/im.test(textAt(join(this.common, "config")) ?? "");
    return (this.#hash ??= isLong() ? "sha256" : "sha1");
  }

  get indexFile(): string {
    return join(this.path, "index");
  }

  index(): GitIndex | undefined {
    const bytes = bytesAt(this.indexFile);
    return bytes || !statAt(this.indexFile) ? GitIndex.parse(bytes, this.hash) : undefined;
  }

  fileOf(ref: string): string {
    return join(ref === "HEAD" ? this.path : this.common, ref);
  }

  /** An id, or `ref: NAME`. */
  valueOf(ref: string): string | undefined {
    return textAt(this.fileOf(ref))?.trim() ?? this.packed(ref);
  }

  packed(ref: string): string | undefined {
    return packedRefs(textAt(join(this.common, "packed-refs"))).get(ref);
  }

  /** `HEAD` itself when it is detached. */
  currentBranch(): string {
    return /^ref: (refs\/.+)/.exec(this.valueOf("HEAD") ?? "")?.[1] ?? "HEAD";
  }

  /** The ids of the stashes, the latest first. */
  stashes(): string[] {
    const log = textAt(join(this.common, "logs", STASH)) ?? "";
    const ids = [...log.matchAll(/^[\da-f]+ ([\da-f]+) /gm)].map(([, id]) => id!).reverse();
    return ids.length > 0 ? ids : [this.valueOf(STASH) ?? []].flat();
  }

  objects(): GitObjects {
    const own = join(this.common, "objects");
    const borrowed = textAt(join(own, "info/alternates"))?.match(/^[^#\r\n].*/gm) ?? [];
    return new GitObjects([own, ...borrowed.map((folder) => resolve(own, folder))], hashBytes(this.hash));
  }

  /** Objects that are borrowed from another repository are taken to be there. */
  hasObject(id: string): boolean {
    if (id.length !== 2 * hashBytes(this.hash)) return false;
    return statAt(join(this.common, "objects/info/alternates")) !== undefined || this.objects().has(id);
  }
}

/** A working tree. It remembers the ignore rules that it has read, so it is for one look at the disk. */
export class Repository {
  readonly #rules = new Map<string, Ignore | undefined>();

  private constructor(
    readonly root: string,
    readonly git: GitFolder,
  ) {}

  /** The one whose top is this folder. */
  static at(root: string): Repository | undefined {
    const marker = join(root, ".git");
    const named = /^gitdir: (.+)/.exec(textAt(marker) ?? "")?.[1]?.trim();
    const folder = orUndefined(() => resolveRaw(named ? resolve(root, named) : marker, true));
    const isThere = folder && orUndefined(() => statAt(join(folder, "HEAD")));
    return isThere ? new Repository(root, new GitFolder(folder)) : undefined;
  }

  /** The innermost one that holds a folder. */
  static around(folder: string): Repository | undefined {
    return (
      orUndefined(() => Repository.at(folder)) ??
      (folder === "/" ? undefined : Repository.around(dirname(folder)))
    );
  }

  /** A path as the index names it. */
  nameOf(path: string): string {
    return path.slice(this.root === "/" ? 1 : this.root.length + 1);
  }

  /** By the repository's own rules, and by the user's only if the file of those is given. */
  ignores(path: string, isFolder: boolean, usersRules?: string): boolean {
    if (path.length <= this.root.length) return false;
    const verdictOf = (file: string, folder: string): boolean | undefined => {
      const name = fromRaw(path.slice(folder.length).replace(/^\//, "")) + (isFolder ? "/" : "");
      const found = orUndefined(() => this.#rulesIn(file)?.test(name));
      return found?.ignored || found?.unignored ? found.ignored : undefined;
    };
    let verdict: boolean | undefined;
    for (let folder = path; verdict === undefined && folder !== this.root;) {
      folder = dirname(folder);
      verdict = verdictOf(join(folder, ".gitignore"), folder);
    }
    verdict ??= verdictOf(join(this.git.common, "info/exclude"), this.root);
    if (usersRules) verdict ??= verdictOf(usersRules, this.root);
    // Caches and virtual environments bring a rule of their own.
    return verdict ?? (isFolder && /^\*\r?$/m.test(textAt(join(path, ".gitignore")) ?? ""));
  }

  #rulesIn(file: string): Ignore | undefined {
    if (!this.#rules.has(file)) {
      const text = bytesAt(file)?.toString();
      this.#rules.set(file, text ? ignore({ ignorecase: false }).add(text) : undefined);
    }
    return this.#rules.get(file);
  }
}
