import fs from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { Refusal } from "@/lib/core/refusal";
import { STAGED_LIMITS } from "@/lib/core/staged/types";
import { entryAt, type Ownership, readRegularFile, writeWhole } from "../files";
import { isFolder, isWithin } from "../paths";
import { inRealFolder, toRaw } from "../tree/raw-path";

export const STATE_FOLDER = "countersign-host";
// These two are matched against a path inside the Hermes home.
const CREDENTIALS = new RegExp(
  `^(?:profiles/[^/]+/)?(?:\\.env|auth\\.json|plugins|${STATE_FOLDER})(?:/|$)`,
  "i",
);
const CONTENT = /^(?:profiles\/[^/]+\/)?(?:skills|memories)(?:\/|$)/;

/** Where a path leads, although its last parts may not exist yet. */
function destinationOf(path: string): string {
  if (!entryAt(path)) return join(destinationOf(dirname(path)), basename(path));
  if (!fs.existsSync(path)) throw new Refusal("forbidden", `${path} is a link that leads nowhere.`);
  return fs.realpathSync.native(path);
}

/** The folders named on the companion's command line. Nothing that it reads can add to them. */
export class Bounds {
  readonly home: string;
  readonly allowed: string[];

  constructor(home: string, allowed: string[] = []) {
    this.home = fs.realpathSync.native(home);
    this.allowed = allowed.map((folder) => {
      if (isFolder(folder)) return fs.realpathSync.native(folder);
      throw new Refusal("not_found", `--allow names ${folder}, which is not a folder.`);
    });
  }

  /** The real path. One that is outside the folders is refused. */
  locate(path: string): string {
    const real = destinationOf(resolve(path));
    if ([this.home, ...this.allowed].some((folder) => isWithin(real, folder))) return real;
    throw new Refusal(
      "forbidden",
      `${path} ${real === path ? "is" : `leads to ${real},`} outside the companion's folders. To include it, start the companion with --allow.`,
    );
  }

  /** As `locate`, for what is shown or changed. A link must not pass off one of Hermes's other files as a skill's. */
  locateContent(path: string): string {
    const real = this.locate(path);
    const inHome = isWithin(real, this.home) ? relative(this.home, real) : undefined;
    if (CREDENTIALS.test(inHome ?? "") || basename(real) === ".env") {
      throw new Refusal("forbidden", `${path} may hold credentials, so the companion leaves it alone.`);
    }
    const isAllowed = this.allowed.some((folder) => folder !== this.home && isWithin(real, folder));
    if (real !== resolve(path) && inHome !== undefined && !CONTENT.test(inHome) && !isAllowed) {
      throw new Refusal("forbidden", `${path} leads to ${real}, which is neither a skill nor memory.`);
    }
    return real;
  }

  /**
   * Works in a folder that `locate` gave. On Linux `named` goes through the open folder, so a link that is put in
   * its place after the check is not followed. Elsewhere the check only comes just before the work.
   */
  inFolder<T>(folder: string, work: (named: (name: string) => string, sync: () => void) => T): T {
    return inRealFolder(toRaw(folder), (named, descriptor) => {
      this.locate(folder);
      return work(
        (name) => named(toRaw(name)).toString(),
        () => fs.fsyncSync(descriptor),
      );
    });
  }

  /** Replaces the file at a real path, whole and durably. Without `ownership` it keeps its own. */
  write(file: string, content: string, ownership?: Ownership): void {
    this.inFolder(dirname(file), (named, sync) => {
      const path = named(basename(file));
      writeWhole(path, content, ownership ?? fs.lstatSync(path));
      sync();
    });
  }

  /** Reads at a real path, or gives undefined if nothing is there. A link, a pipe or a device is refused. */
  read(file: string, limit: number = STAGED_LIMITS.fileBytes): Buffer | undefined {
    const found = entryAt(file);
    if (!found) return undefined;
    if (!found.isFile()) throw new Refusal("invalid", `${file} is not a regular file.`);
    const content = this.inFolder(dirname(file), (named) => readRegularFile(named(basename(file)), limit));
    if (content) return content;
    throw new Refusal("too_large", `${file} is over the limit of ${limit / 2 ** 20} MiB.`);
  }
}
