// What a repository's own files say. Git is never run, and nothing here writes. All paths are raw.
import fs from "node:fs";
import { dirname, join, resolve } from "node:path";
import ignore, { type Ignore } from "ignore";
import { AS_IT_IS, orUndefined, readRegularFile, withOpen } from "../files";
import { bytesOf, fromRaw, namesIn, resolveRaw, statAt } from "../tree/raw-path";
import { GitIndex, hashBytes, type HashName } from "./index-file";

const LARGEST_FILE = 256 * 2 ** 20;
const FANOUT_AT = 8;
const IDS_AT = FANOUT_AT + 256 * 4;

const bytesAt = (path: string): Buffer | undefined =>
  statAt(path) && orUndefined(() => readRegularFile(bytesOf(path), LARGEST_FILE));
const textAt = (path: string): string | undefined => bytesAt(path)?.toString("latin1");

/** The value of each ref in a `packed-refs` file. */
export function packedRefs(text = ""): Map<string, string> {
  return new Map([...text.matchAll(/^([0-9a-f]{40,64}) (.+)$/gm)].map(([, id, name]) => [name!, id!]));
}

function isInPack(indexFile: string, id: Buffer): boolean {
  return withOpen(bytesOf(indexFile), AS_IT_IS, (descriptor) => {
    const read = (at: number, length: number): Buffer => {
      const bytes = Buffer.alloc(length);
      fs.readSync(descriptor, bytes, 0, length, at);
      return bytes;
    };
    let [low, high] = [0, read(FANOUT_AT + id[0]! * 4, 4).readUInt32BE()];
    while (low < high) {
      const middle = Math.floor((low + high) / 2);
      const order = read(IDS_AT + middle * id.length, id.length).compare(id);
      if (order === 0) return true;
      [low, high] = order < 0 ? [middle + 1, high] : [low, middle];
    }
    return false;
  });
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

  /** Objects that are borrowed from another repository are taken to be there. */
  hasObject(id: string): boolean {
    const [objects, packs] = [join(this.common, "objects"), join(this.common, "objects/pack")];
    if (id.length !== 2 * hashBytes(this.hash)) return false;
    if (statAt(join(objects, id.slice(0, 2), id.slice(2))) || statAt(join(objects, "info/alternates")))
      return true;
    const names = statAt(packs) ? [...namesIn(bytesOf(packs))] : [];
    return names.some(
      (name) =>
        name.endsWith(".idx") && orUndefined(() => isInPack(join(packs, name), Buffer.from(id, "hex"))),
    );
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

  /** By the repository's own rules, and not the user's global ones. */
  ignores(path: string, isFolder: boolean): boolean {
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
