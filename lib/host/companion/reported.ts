import { dirname, join, relative } from "node:path";
import { isTrackedName } from "@/lib/core/files/tracked";
import { Refusal } from "@/lib/core/refusal";
import { SKILL_FILE } from "@/lib/core/staged/draft";
import { entryAt, orUndefined } from "../files";
import type { HermesHome } from "../hermes/home";
import { isWithin } from "../paths";
import { skillRoots } from "../staged/read-skills";
import type { Bounds } from "./bounds";

export const MEMORY_FILES = { memory: "memories/MEMORY.md", user: "memories/USER.md" } as const;
export const CONFIG_FILE = "config.yaml";
export const LONGEST_PATH = 1024;
const SINGLE_FILES: string[] = [...Object.values(MEMORY_FILES), CONFIG_FILE];

/** Several profiles may share one config through links. */
export function locateSingle(bounds: Bounds, profile: HermesHome, name: string): string {
  const file = join(profile.path, name);
  const isSharedConfig = name === CONFIG_FILE && /\.ya?ml$/.test(bounds.locate(file));
  return isSharedConfig ? bounds.locate(file) : bounds.locateContent(file);
}

/** How a report names a folder of skills. */
export function rootName(profile: HermesHome, root: string): string {
  return isWithin(root, profile.path) ? relative(profile.path, root) : root;
}

interface Pair {
  name: string;
  real: string;
}

function ifInside(name: string, locate: () => string): Pair[] {
  return orUndefined(() => [{ name, real: locate() }]) ?? [];
}

/** The skills, memory and config of a profile: between the names that its report gives them, and their real paths. */
export class Reported {
  readonly #singles: Pair[];
  readonly #roots: Pair[];

  constructor(
    private readonly bounds: Bounds,
    private readonly profile: HermesHome,
  ) {
    this.#singles = SINGLE_FILES.flatMap((name) => ifInside(name, () => locateSingle(bounds, profile, name)));
    this.#roots = skillRoots(profile.path).flatMap((root) =>
      ifInside(rootName(profile, root), () => bounds.locateContent(root)),
    );
  }

  nameOf(real: string): string | undefined {
    const single = this.#singles.find((each) => each.real === real);
    const root = this.#roots.find((each) => real.startsWith(`${each.real}/`));
    if (single || !root) return single?.name;
    const below = real.slice(root.real.length);
    const name = root.name + below;
    return below.split("/").every(isTrackedName) && name.length <= LONGEST_PATH ? name : undefined;
  }

  /** Refuses a file that no report would list. `alongside` are the names of others that are written with it. */
  locate(name: string, alongside: string[]): string {
    if (SINGLE_FILES.includes(name)) return locateSingle(this.bounds, this.profile, name);
    const root = this.#roots.find((each) => name.startsWith(`${each.name}/`));
    const real = root && join(root.real, name.slice(root.name.length));
    const isInSkill = (file: string): boolean => {
      const folder = dirname(file);
      if (!root || folder.length <= root.real.length) return false;
      const manifest = join(folder, SKILL_FILE);
      return (
        entryAt(manifest) !== undefined ||
        alongside.includes(this.nameOf(manifest) ?? "") ||
        isInSkill(folder)
      );
    };
    // A folder that the config names may hold anything, and only its skills are ours to write.
    if (
      !real ||
      name.endsWith("/") ||
      this.nameOf(real) !== name ||
      (root.name !== "skills" && !isInSkill(real))
    ) {
      throw new Refusal(
        "forbidden",
        `${name} is not a skill's file, a memory file or config.yaml, so the companion does not write it.`,
      );
    }
    if (this.bounds.locateContent(real) === real) return real;
    throw new Refusal("forbidden", `${name} is reached through a link, which is not followed.`);
  }

  /** Hermes locks a memory file while it rewrites it, and has no lock for a skill or its config. */
  locksFor(reals: string[]): string[] {
    return this.#singles
      .filter(({ name, real }) => name !== CONFIG_FILE && reals.includes(real))
      .map(({ real }) => `${real}.lock`);
  }
}
