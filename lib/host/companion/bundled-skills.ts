import fs from "node:fs";
import { join } from "node:path";
import { sha256 } from "@/lib/core/sha256";
import { entryAt, orUndefined, readRegularFile } from "../files";
import type { HermesHome } from "../hermes/home";
import { bundledSkillsFolder } from "../hermes/installation";
import { isWithin } from "../paths";
import type { TrackedFile } from "./scan";

const SKILLS = "skills/";
/** Hermes keeps a skill under this name while it copies the new version in. */
const SET_ASIDE = /\.bak(?=\/)/;
const LONGEST_COPY_MS = 30_000;

/** Tells the files that Hermes ships by its own installation. The profile's manifest is the agent's to write. */
export class BundledSkills {
  readonly #folder: string | undefined;
  /** The hash that was last found to be Hermes's, by path. */
  readonly #known = new Map<string, string>();
  #copyingSince?: number;

  constructor(profile: HermesHome) {
    const found = orUndefined(() => bundledSkillsFolder(profile));
    const folder = found && fs.realpathSync.native(found);
    // The profile's own skills would vouch for themselves.
    this.#folder = folder && !isWithin(folder, join(profile.path, "skills")) ? folder : undefined;
  }

  has({ path, bytes, sha256: hash }: TrackedFile): boolean {
    if (this.#known.get(path) === hash) return true;
    const original = this.#original(path);
    if (!original || orUndefined(() => entryAt(original))?.size !== bytes) return false;
    const content = orUndefined(() => readRegularFile(original, bytes));
    if (!content || sha256(content) !== hash) return false;
    this.#known.set(path, hash);
    return true;
  }

  /** A listing made halfway through would show files cut short or missing. No listing waits for long. */
  isBeingCopied(files: TrackedFile[]): boolean {
    if (!files.some((file) => this.#isInTransit(file))) {
      this.#copyingSince = undefined;
      return false;
    }
    this.#copyingSince ??= performance.now();
    return performance.now() - this.#copyingSince < LONGEST_COPY_MS;
  }

  #isInTransit({ path, content }: TrackedFile): boolean {
    const isAside = SET_ASIDE.test(path);
    const original = (content || isAside) && this.#original(path.replace(SET_ASIDE, ""));
    const size = original ? orUndefined(() => entryAt(original))?.size : undefined;
    if (!original || size === undefined) return false;
    if (isAside || !content) return isAside;
    return (
      orUndefined(() => readRegularFile(original, size))
        ?.subarray(0, content.length)
        .equals(content) === true
    );
  }

  #original(path: string): string | undefined {
    return this.#folder && path.startsWith(SKILLS)
      ? join(this.#folder, path.slice(SKILLS.length))
      : undefined;
  }
}
