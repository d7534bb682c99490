// What git has of a working tree's files, as `git status` would say. All paths are raw.
import { createHash } from "node:crypto";
import fs from "node:fs";
import { dirname } from "node:path";
import { Refusal } from "@/lib/core/refusal";
import { orUndefined, readRegularFile } from "../files";
import { bytesOf, statAt } from "../tree/raw-path";
import type { GitIndex } from "./index-file";
import type { GitObjects } from "./objects";
import type { Repository } from "./repository";

/** A larger file whose time or size is not the one in the index is taken for changed. */
const LARGEST_HASHED = 16 * 2 ** 20;
const MOST_SYMBOLIC_REFS = 5;

/** It remembers what it has read, so it is for one look at the disk. */
export class GitStatus {
  /** Undefined for one that is damaged, split or sparse. */
  readonly index: GitIndex | undefined;
  readonly #indexedAt: number;
  #objects?: GitObjects;
  #head?: { tree: string | undefined };
  #folders?: Set<string>;

  constructor(readonly repository: Repository) {
    this.index = repository.git.index();
    this.#indexedAt = statAt(repository.git.indexFile)?.mtimeMs ?? 0;
  }

  get objects(): GitObjects {
    return (this.#objects ??= this.repository.git.objects());
  }

  tracks(path: string): boolean {
    return this.index?.has(this.repository.nameOf(path)) ?? false;
  }

  /** Whether it tracks anything in a folder. Where the index cannot be read, it may. */
  tracksIn(folder: string): boolean {
    if (!this.index) return true;
    if (!this.#folders) {
      this.#folders = new Set();
      for (const name of this.index.paths())
        for (let above = dirname(name); above.length > 0 && !this.#folders.has(above); above = dirname(above))
          this.#folders.add(above);
    }
    return this.#folders.has(this.repository.nameOf(folder) || ".");
  }

  /** Whether the index has the file as it is. */
  isIndexed(path: string, stats: fs.Stats): boolean {
    const name = this.repository.nameOf(path);
    if (!this.index?.has(name)) return false;
    // A file that is as new as the index may have changed again within the same tick of the clock.
    const isSettled = stats.mtimeMs < this.#indexedAt && this.index.noted(name).size === stats.size % 2 ** 32;
    // With filters or line ends to convert, the bytes differ from the blob's.
    if (isSettled && this.index.saw(name, { mtimeMs: stats.mtimeMs, size: stats.size, kind: "file" }))
      return true;
    return this.index.blobsOf(name).includes(this.idOf(path) ?? "");
  }

  /** Whether the index has something for it that the last commit has not. */
  isStaged(path: string): boolean {
    const name = this.repository.nameOf(path);
    let [id, folder] = [this.#headTree(), ""];
    for (const part of name.split("/")) {
      if (id === undefined) return true;
      if (id === this.index?.treeOf(folder)) return false;
      const entry = this.objects.tree(id).get(part);
      folder += folder ? `/${part}` : part;
      id = entry?.isFolder === (folder !== name) ? entry.id : undefined;
    }
    return this.index?.blobsOf(name).some((blob) => blob !== id) ?? false;
  }

  /** The id that a file would have as a blob. */
  idOf(path: string): string | undefined {
    const bytes = orUndefined(() => readRegularFile(bytesOf(path), LARGEST_HASHED));
    const hash = createHash(this.repository.git.hash);
    return bytes && hash.update(`blob ${bytes.length}\0`).update(bytes).digest("hex");
  }

  /** Undefined before the first commit. */
  #headTree(): string | undefined {
    if (!this.#head) {
      const { git } = this.repository;
      let value = git.valueOf("HEAD");
      for (let hops = 0; value?.startsWith("ref: refs/") && hops < MOST_SYMBOLIC_REFS; hops++)
        value = git.valueOf(value.slice("ref: ".length));
      if (value && !/^[\da-f]+$/.test(value)) throw new Refusal("invalid", "git's HEAD names no commit");
      this.#head = { tree: value && this.objects.commit(value).tree };
    }
    return this.#head.tree;
  }
}
