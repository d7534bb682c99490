// One call's look at the disk: its limits, and what it has read of git. All paths are raw.
import fs from "node:fs";
import { LIMITS } from "@/lib/core/limits";
import type { Repository } from "../../git/repository";
import { GitStatus } from "../../git/status";
import { bytesOf, resolveRaw, toRaw } from "../../tree/raw-path";
import { expand } from "../../undo/glob";
import type { Occasion } from "../disk";

export class OverLimit extends Error {}

const MOST_REMEMBERED = 1000;

/**
 * Secrets and databases that were seen to be older than a session, by its start. Many editors save by renaming a new
 * file over the old one, after which the disk no longer shows that.
 */
const olderFiles = new Set<string>();

const looks = new WeakMap<Occasion, Look>();

export class Look {
  readonly since: number;
  readonly #statuses = new Map<string, GitStatus>();
  #real?: Record<"cwd" | "workspace" | "home", string>;
  #keepsBirths?: boolean;
  #names = 0;
  #spentMs = 0;
  #deadline = 0;

  private constructor(readonly occasion: Occasion) {
    this.since = occasion.since ?? Infinity;
  }

  /** The questions of one call share its limits. */
  static of(occasion: Occasion): Look {
    if (!looks.has(occasion)) looks.set(occasion, new Look(occasion));
    return looks.get(occasion)!;
  }

  /** The working folder, the project around it and the home, by their real paths. */
  get real(): Record<"cwd" | "workspace" | "home", string> {
    const { cwd, workspace = cwd, home } = this.occasion;
    const real = (path: string): string => resolveRaw(toRaw(path), true);
    return (this.#real ??= { cwd: real(cwd), workspace: real(workspace), home: real(home) });
  }

  timed<T>(work: () => T): T {
    const start = performance.now();
    this.#deadline = start + LIMITS.lookMs - this.#spentMs;
    try {
      return work();
    } finally {
      this.#spentMs += performance.now() - start;
    }
  }

  /** Counts one name, within `timed`. */
  tick(): void {
    if (++this.#names > LIMITS.lookNames || performance.now() > this.#deadline) throw new OverLimit();
  }

  expand(path: string, glob: boolean): string[] {
    return expand({ path, glob }, () => this.tick());
  }

  *entriesIn(folder: string): Generator<fs.Dirent> {
    const listing = fs.opendirSync(bytesOf(folder), { encoding: "latin1", bufferSize: 256 });
    try {
      for (let entry = listing.readSync(); entry; entry = listing.readSync()) {
        this.tick();
        yield entry;
      }
    } finally {
      listing.closeSync();
    }
  }

  statusOf(repository: Repository): GitStatus {
    if (!this.#statuses.has(repository.root)) this.#statuses.set(repository.root, new GitStatus(repository));
    return this.#statuses.get(repository.root)!;
  }

  /** Made since the session began. A move keeps the time of birth, and a copy has its own. */
  isNew({ birthtimeMs }: fs.Stats): boolean {
    if (birthtimeMs < this.since) return false;
    // Where Node cannot ask for the birth, it gives the time of the last change instead.
    this.#keepsBirths ??= [this.real.cwd, this.real.home, "/"]
      .map((folder) => fs.statSync(bytesOf(folder), { throwIfNoEntry: false }))
      .some((stats) => stats && stats.birthtimeMs !== stats.ctimeMs);
    return this.#keepsBirths;
  }

  noteOlder(path: string): void {
    if (olderFiles.size >= MOST_REMEMBERED) olderFiles.delete(olderFiles.values().next().value!);
    olderFiles.add(`${this.since} ${path}`);
  }

  hasSeenOlder(path: string): boolean {
    return olderFiles.size > 0 && olderFiles.has(`${this.since} ${path}`);
  }

  /** What is made there from now on is new. */
  noteAbsent(path: string): void {
    olderFiles.delete(`${this.since} ${path}`);
  }

  /** Written since the session began. Anyone can set the first time, but not the second. */
  isChanged({ mtimeMs, ctimeMs }: fs.Stats): boolean {
    return Math.min(mtimeMs, ctimeMs) >= this.since;
  }
}
