import fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { isRefusal } from "@/lib/core/refusal";
import { sha256 } from "@/lib/core/sha256";
import type { Bounds } from "../companion/bounds";
import { createFile, entryAt, type Ownership } from "../files";
import type { FileSwap } from "./journal";

/** A staged record can be larger than any file that it would write. */
const LARGEST_FILE = 64 * 2 ** 20;

/**
 * One file's change, as a single rename. The new content and the old wait beside the file under hidden names, so
 * going forward or back needs no disk space, and which of them is still there tells how far a crashed job got.
 */
export class Swap {
  readonly #folder: string;
  readonly #name: string;
  readonly #new: string;
  readonly #old: string;

  constructor(
    private readonly bounds: Bounds,
    readonly step: FileSwap,
    tag: string,
  ) {
    this.#folder = dirname(step.path);
    this.#name = basename(step.path);
    this.#new = `.countersign-${tag}.new`;
    this.#old = `.countersign-${tag}.old`;
  }

  /** Whether this job has changed the file, whatever has happened to it since. Only for a prepared swap. */
  get wasMade(): boolean {
    return this.step.after === null ? this.#has(this.#old) : !this.#has(this.#new);
  }

  /** `other` is someone else's work. */
  state(): "old" | "new" | "other" {
    const hash = this.#hashOf(this.#name);
    const { path, before, after, mode } = this.step;
    if (hash === after && before === after && mode !== undefined)
      return (entryAt(path)!.mode & 0o7777) === mode ? "new" : "old";
    return hash === after ? "new" : hash === before ? "old" : "other";
  }

  prepare(content: Uint8Array, forNewFile: Ownership): void {
    const before = this.bounds.read(this.step.path);
    this.bounds.inFolder(this.#folder, (named, sync) => {
      const found = entryAt(named(this.#name));
      const ownership = found?.isFile() ? found : forNewFile;
      if (before) createFile(named(this.#old), before, ownership);
      // As the kernel does when a file is written to, new content loses setuid and setgid.
      const { uid, gid, mode } = ownership;
      createFile(named(this.#new), content, { uid, gid, mode: this.step.mode ?? mode & 0o777 });
      sync();
    });
  }

  forward(): void {
    if (this.step.after === null) return this.#move(this.#name, this.#old);
    this.#restore(this.#new, this.step.after);
  }

  back(): void {
    if (this.step.before === null) return this.#move(this.#name, this.#new);
    this.#restore(this.#old, this.step.before);
  }

  removeCopies(): void {
    const copies = [this.#new, this.#old].filter((name) => this.#has(name));
    for (const name of copies) this.bounds.inFolder(this.#folder, (named) => fs.unlinkSync(named(name)));
  }

  #has(name: string): boolean {
    return entryAt(join(this.#folder, name)) !== undefined;
  }

  /** Null is absent, and undefined is something that no job could have put there. */
  #hashOf(name: string): string | null | undefined {
    try {
      const content = this.bounds.read(join(this.#folder, name), LARGEST_FILE);
      return content ? sha256(content) : null;
    } catch (error) {
      if (isRefusal(error)) return undefined;
      throw error;
    }
  }

  #restore(copy: string, hash: string): void {
    if (this.#hashOf(copy) !== hash)
      throw new Error(`The copy made for ${this.step.path} is gone or changed.`);
    this.#move(copy, this.#name);
  }

  #move(from: string, to: string): void {
    this.bounds.inFolder(this.#folder, (named, sync) => {
      fs.renameSync(named(from), named(to));
      sync();
    });
  }
}
