import fs from "node:fs";
import { basename, join } from "node:path";
import { codeOf, messageOf } from "@/lib/core/errors";
import { cronDefinitions, JOBS_FILE } from "@/lib/core/hermes/cron";
import { isRefusal } from "@/lib/core/refusal";
import { sha256 } from "@/lib/core/sha256";
import { STAGED_LIMITS, SUBSYSTEMS } from "@/lib/core/staged/types";
import { groupDigits } from "@/lib/core/text/words";
import { entryAt, orUndefined } from "../files";
import type { HermesHome } from "../hermes/home";
import { skillRoots } from "../staged/read-skills";
import type { Bounds } from "./bounds";
import { LEDGER } from "./ledger";
import { isTrackedName } from "@/lib/core/files/tracked";
import { CONFIG_FILE, locateSingle, LONGEST_PATH, MEMORY_FILES, rootName } from "./reported";
import { stampOf } from "./stamp";

const SINGLE_FILES = [...Object.values(MEMORY_FILES), CONFIG_FILE, JOBS_FILE];
/** Not kept in history, but a report depends on them. */
const OTHER_INPUTS = [LEDGER, "plugins/countersign/settings.json"];
const OTHER_FOLDERS = ["", "memories", "cron", "pending", "profiles", "plugins"];
/** Made by Python, the Finder and the companion's own writes, and no part of a skill. */
const LEFTOVER = /^(?:__pycache__|\.DS_Store|\.countersign-[\da-f-]+\.(?:new|old))$/;
const LARGEST_HASHED = 32 * 2 ** 20;
/** Two writes this close together can leave the same time stamp on some file systems. */
const SETTLE_MS = 2000;

export interface TrackedFile {
  /** Relative to the profile; absolute for a skill kept elsewhere. */
  path: string;
  real: string;
  sha256: string;
  mode: number;
  bytes: number;
  /** Of a file that has just been written, and may be written again before the console asks for it. */
  content?: Uint8Array;
}

/** Something in a skill that is never read. */
export interface UnkeptFile {
  path: string;
  stamp: string;
}

export interface Scan {
  /** Null if they could not all be listed. */
  files: TrackedFile[] | null;
  unkept: UnkeptFile[];
  problems: string[];
  /** Where a change would show. */
  folders: string[];
  /** Differs whenever a report would. */
  signature: string;
}

/** A tracked file's content as history keeps it. */
export function readTracked(
  bounds: Bounds,
  { path, real }: Pick<TrackedFile, "path" | "real">,
): Uint8Array | undefined {
  const bytes = bounds.read(real, LARGEST_HASHED);
  return bytes && path === JOBS_FILE ? cronDefinitions(bytes) : bytes;
}

/** Lists one profile's tracked files again and again, reading only those that have changed. */
export class Scanner {
  #hashes = new Map<string, { stamp: string; sha256: string }>();
  #roots?: { stamp: string; folders: string[]; at: number };
  #files: TrackedFile[] = [];
  #unkept: UnkeptFile[] = [];
  #problems: string[] = [];
  #folders: string[] = [];
  #isComplete = true;

  constructor(
    private readonly bounds: Bounds,
    private readonly profile: HermesHome,
  ) {}

  scan(): Scan {
    [this.#files, this.#unkept, this.#problems, this.#folders, this.#isComplete] = [[], [], [], [], true];
    const inProfile = (path: string): string => join(this.profile.path, path);
    for (const path of SINGLE_FILES) this.#attempt(() => this.#addSingle(path));
    for (const root of this.#skillRoots()) this.#attempt(() => this.#addSkills(root));
    const stamps = OTHER_INPUTS.map((path) =>
      this.#ifInside(inProfile(path), (real) => stampOf(entryAt(real))),
    );
    for (const subsystem of SUBSYSTEMS) {
      stamps.push(this.#ifInside(inProfile(`pending/${subsystem}`), (real) => this.#stampFolder(real)));
    }
    for (const path of OTHER_FOLDERS) this.#ifInside(inProfile(path), (real) => this.#folders.push(real));

    const files = [...new Map(this.#files.map((file) => [file.path, file])).values()];
    const seen = new Set(files.map(({ real }) => real));
    for (const real of this.#hashes.keys()) if (!seen.has(real)) this.#hashes.delete(real);
    return {
      files: this.#isComplete ? files : null,
      unkept: this.#unkept,
      problems: this.#problems,
      folders: this.#folders,
      signature: sha256(
        [
          ...files.map((file) => file.path + file.sha256 + file.mode),
          ...this.#unkept.map((file) => file.path + file.stamp),
          ...stamps,
          ...this.#problems,
        ].join("\0"),
      ),
    };
  }

  /** What is refused is left out. After any other error the list cannot be trusted to be whole. */
  #attempt(work: () => void): void {
    try {
      work();
    } catch (error) {
      if (codeOf(error) === "ENOENT") return;
      this.#problems.push(messageOf(error));
      if (!isRefusal(error)) this.#isComplete = false;
    }
  }

  #ifInside<T>(path: string, work: (real: string) => T): T | undefined {
    // Whatever reads it for the report says why it cannot.
    return orUndefined(() => entryAt(path) && work(this.bounds.locate(path)));
  }

  #stampFolder(folder: string): string {
    this.#folders.push(folder);
    return fs
      .readdirSync(folder)
      .map((name) => name + stampOf(entryAt(join(folder, name))))
      .join();
  }

  /** Parsing the config costs more than the rest of an idle scan. A folder that it names may appear later. */
  #skillRoots(): string[] {
    const stamp = stampOf(fs.statSync(this.profile.config, { throwIfNoEntry: false }));
    if (this.#roots?.stamp !== stamp || performance.now() - this.#roots.at > 30_000) {
      this.#roots = { stamp, folders: skillRoots(this.profile.path), at: performance.now() };
    }
    return this.#roots.folders;
  }

  #addSingle(path: string): void {
    if (entryAt(join(this.profile.path, path)))
      this.#add(path, locateSingle(this.bounds, this.profile, path));
  }

  /** As in a preview, no link below the root is followed. */
  #addSkills(root: string): void {
    if (!entryAt(root)) return;
    const name = rootName(this.profile, root);
    const isOwn = name === "skills";
    const folders = [{ path: name, real: this.bounds.locateContent(root), inSkill: isOwn }];
    for (const { path, real, inSkill } of folders) {
      if (Math.max(this.#files.length, this.#unkept.length, folders.length) > STAGED_LIMITS.filesPerProfile)
        break;
      this.#folders.push(real);
      this.#attempt(() => {
        const entries = fs.readdirSync(real, { withFileTypes: true });
        // A folder that the config names may hold anything, and only its skills are ours to read.
        const isTracked = inSkill || (path !== name && entries.some((entry) => entry.name === "SKILL.md"));
        for (const entry of entries) {
          const child = { path: `${path}/${entry.name}`, real: join(real, entry.name), inSkill: isTracked };
          const count = this.#files.length;
          if (isTrackedName(entry.name)) {
            if (entry.isDirectory()) {
              folders.push(child);
              continue;
            }
            if (entry.isSymbolicLink())
              this.#problems.push(`${child.path} is a link, which is not followed.`);
            else if (isTracked) this.#attempt(() => this.#add(child.path, child.real));
          }
          if (isTracked && path !== name && this.#files.length === count)
            this.#addUnkept(child.path, child.real);
        }
      });
    }
    if (Math.max(this.#files.length, this.#unkept.length, folders.length) > STAGED_LIMITS.filesPerProfile) {
      throw new Error(
        `${root} is over the limit of ${groupDigits(STAGED_LIMITS.filesPerProfile)} files a profile.`,
      );
    }
  }

  #addUnkept(path: string, real: string): void {
    if (LEFTOVER.test(basename(path)) || path.length > LONGEST_PATH) return;
    const stats = entryAt(real);
    if (stats) this.#unkept.push({ path, stamp: sha256(stampOf(stats)).slice(0, 16) });
  }

  #add(path: string, real: string): void {
    if (path.length > LONGEST_PATH) {
      this.#problems.push(`A path is over the limit of ${groupDigits(LONGEST_PATH)} characters: ${path}`);
      return;
    }
    const stats = fs.lstatSync(real);
    const stamp = stampOf(stats);
    let known = this.#hashes.get(real);
    let fresh: Uint8Array | undefined;
    if (known?.stamp !== stamp) {
      if (path !== CONFIG_FILE) this.bounds.locateContent(real);
      const content = readTracked(this.bounds, { path, real });
      if (!content) return;
      known = { stamp, sha256: sha256(content) };
      if (Math.abs(Date.now() - stats.ctimeMs) > SETTLE_MS) this.#hashes.set(real, known);
      else if (content.length <= STAGED_LIMITS.fileBytes) fresh = content;
    }
    if (stats.size > STAGED_LIMITS.fileBytes) {
      this.#problems.push(`${path} is over the limit of 1 MiB, so its changes are noted but not kept.`);
    }
    this.#files.push({
      path,
      real,
      sha256: known.sha256,
      mode: stats.mode & 0o777,
      bytes: stats.size,
      content: fresh,
    });
  }
}
