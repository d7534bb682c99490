import fs from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { messageOf, shownCode } from "@/lib/core/errors";
import { settingAt } from "@/lib/core/hermes/config";
import type { ProfileFiles } from "@/lib/core/staged/draft";
import { excerpt, invalid, Obstacle } from "@/lib/core/staged/obstacle";
import type { WriteSettings } from "@/lib/core/staged/settings";
import { STAGED_LIMITS } from "@/lib/core/staged/types";
import { isTruthy } from "@/lib/core/text/python";
import { entryAt, readRegularFile } from "../files";
import { isWithin, realPathOf } from "../paths";
import { externalRoots, findSkills, readWriteSettings } from "./read-skills";

const USAGE_FILE = "skills/.usage.json";
const MAX_USAGE_BYTES = 16 * 2 ** 20;

/** Each answer is worked out once, so that all the previews of one read see the same files. */
function remembered<Result>(find: (key: string) => Result): (key?: string) => Result {
  const answers = new Map<string, Result | Obstacle>();
  return (key = "") => {
    if (!answers.has(key)) {
      try {
        answers.set(key, find(key));
      } catch (error) {
        const cause = `${excerpt(key, 300)} cannot be read (${shownCode(error)}).`;
        answers.set(key, error instanceof Obstacle ? error : invalid(cause));
      }
    }
    const answer = answers.get(key) as Result | Obstacle;
    if (answer instanceof Obstacle) throw answer;
    return answer;
  };
}

/** A profile's skills and memory on disk. `home` is a real path. */
export class ProfileOnDisk implements ProfileFiles {
  constructor(private readonly home: string) {}

  readonly settings = remembered((): WriteSettings => {
    try {
      return readWriteSettings(this.home);
    } catch (error) {
      const cause = excerpt(messageOf(error), 500);
      throw invalid(`The profile's limits and folders are unknown until its config reads. ${cause}`);
    }
  });

  readonly read = remembered((path): Uint8Array | null => {
    const stats = this.entry(path);
    if (!stats) return null;
    if (!stats.isFile()) throw invalid(`${excerpt(path, 300)} is not a regular file.`);
    const content = readRegularFile(resolve(this.home, path), STAGED_LIMITS.fileBytes);
    if (!content) throw new Obstacle("too_large", `${excerpt(path, 300)} is over the limit of 1 MiB.`);
    return content;
  });

  /** Stops soon after the most that one record may change. */
  readonly list = remembered((folder): string[] => {
    const files: string[] = [];
    const folders = this.entry(folder) ? [folder] : [];
    for (const parent of folders) {
      if (files.length > STAGED_LIMITS.filesPerRecord) break;
      for (const entry of fs.readdirSync(resolve(this.home, parent), { withFileTypes: true })) {
        (entry.isDirectory() ? folders : files).push(`${parent}/${entry.name}`);
      }
    }
    return files;
  });

  private readonly external = remembered(() => externalRoots(this.home, this.settings()));

  private readonly skillsIn = remembered((root) => {
    this.entry(root);
    return findSkills(resolve(this.home, root));
  });

  private readonly usage = remembered((): unknown => {
    try {
      this.entry(USAGE_FILE);
      return JSON.parse(String(readRegularFile(join(this.home, USAGE_FILE), MAX_USAGE_BYTES)));
    } catch {
      // To Hermes as well, a usage file that does not read pins nothing.
      return undefined;
    }
  });

  /** Throws if the way to a folder passes through a file or a link. */
  private readonly checkFolder = remembered((path): void => {
    const stats = this.entry(path);
    if (stats && !stats.isDirectory()) throw invalid(`${excerpt(path, 300)} is not a folder.`);
  });

  skillFolders(name: string): string[] {
    for (const root of ["skills", ...this.external()]) {
      const folders = this.skillsIn(root)
        .get(name)
        ?.map((folder) => this.pathOf(folder));
      folders?.forEach((folder) => this.checkFolder(folder));
      if (folders) return folders;
    }
    return [];
  }

  isPinned(name: string): boolean {
    return isTruthy(settingAt(this.usage(), [name, "pinned"]));
  }

  private pathOf(absolute: string): string {
    return isWithin(absolute, this.home) ? relative(this.home, absolute) : absolute;
  }

  /** A link below `skills` or `memories` could show or overwrite any file, the profile's `.env` included. */
  private entry(path: string): fs.Stats | undefined {
    const parent = dirname(path);
    if (parent !== "." && parent !== path) this.checkFolder(parent);
    const absolute = resolve(this.home, path);
    const stats = entryAt(absolute);
    if (!stats?.isSymbolicLink()) return stats;
    const real = realPathOf(absolute);
    if (parent === "." && real && isWithin(real, this.home)) return entryAt(real);
    throw invalid(`${excerpt(path, 300)} is a symbolic link, which is not followed.`);
  }
}
