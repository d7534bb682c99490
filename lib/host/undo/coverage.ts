import { basename, join, relative } from "node:path";
import { Refusal } from "@/lib/core/refusal";
import { type Bounds, STATE_FOLDER } from "../companion/bounds";
import type { CompanionFolder } from "../companion/folder";
import { profileAt } from "../companion/profiles";
import { readProjects, surroundingsOf } from "../companion/projects";
import { readWorkspaces } from "../companion/state";
import { orUndefined } from "../files";
import type { HermesHome } from "../hermes/home";
import { isWithin } from "../paths";
import { fromRaw } from "../tree/raw-path";
import type { Root } from "../tree/tree";

/** Matched against a path inside the Hermes home. */
const GUARDED = new RegExp(
  `^(?:profiles/[^/]+/)?(?:\\.env[^/]*|auth\\.json[^/]*|\\.?[^/]*(?:oauth|token|credential)[^/]*|plugins|${STATE_FOLDER})(?:/|$)`,
  "i",
);
const HOLDS_GUARDED = /^profiles(?:\/[^/]+)?$/i;

/** Where one profile's changes can be undone: its own skills and memory, each `--allow`, and the workspaces. */
export class Coverage {
  /** Hermes keeps locks and notes in these two, so an undo never takes them away whole. */
  readonly own: string[];

  constructor(
    readonly bounds: Bounds,
    readonly profile: HermesHome,
    private readonly workspaces: string[],
    /** Folders that are never copied, even inside a workspace. */
    readonly guarded: string[] = [],
  ) {
    this.own = ["skills", "memories"].flatMap(
      (name) => orUndefined(() => bounds.locateContent(join(profile.path, name))) ?? [],
    );
  }

  /** Undefined for a root that is covered. What the companion `wrote` itself may be anywhere in its bounds. */
  whyNot({ path: raw, deep }: Root, wrote = false): string | undefined {
    const path = fromRaw(raw);
    const { home, allowed } = this.bounds;
    const inHome = isWithin(path, home) ? relative(home, path) : undefined;
    if (GUARDED.test(inHome ?? "") || (deep && (isWithin(home, path) || HOLDS_GUARDED.test(inHome ?? "")))) {
      return `${path} holds Hermes's credentials or Countersign's own files, which are never copied.`;
    }
    const guarded = this.guarded.find((each) => isWithin(path, each) || (deep && isWithin(each, path)));
    if (guarded) return `${guarded} holds credentials or Countersign's own files, which are never copied.`;
    const folders = [...this.own, ...allowed, ...this.workspaces, ...(wrote ? [home] : [])];
    if (basename(path) !== "" && folders.some((folder) => isWithin(path, folder))) return undefined;
    return `${path} is outside the workspace folders. To cover a folder, run \`countersign connect AGENT --workspace DIR\` on the agent's machine.`;
  }

  /** The innermost workspace that holds a folder. */
  projectOf(folder: string): string | undefined {
    return this.workspaces
      .filter((each) => isWithin(folder, each))
      .sort()
      .at(-1);
  }

  assertCovers(changes: { path: string }[], wrote: boolean): void {
    for (const { path } of changes) {
      const whyNot = this.whyNot({ path, deep: false }, wrote);
      if (whyNot) throw new Refusal("forbidden", whyNot);
    }
  }
}

/** Read anew for each job, so that neither `connect` nor a new project needs a restart. */
export function coverageFor(
  { bounds, home, companion }: { bounds: Bounds; home: HermesHome; companion: CompanionFolder },
  profile: string,
  given: string[],
): Coverage {
  const workspaces = [...given, ...readWorkspaces(home), ...readProjects(home)];
  const { agentFolders, ownFolders } = surroundingsOf(companion);
  // Another agent's folder is left out of a workspace around it, unless some of it is meant to be covered.
  const meant = [...workspaces, ...bounds.allowed, bounds.home];
  const others = agentFolders.flatMap((folder) =>
    meant.some((each) => isWithin(each, folder))
      ? ["countersign", STATE_FOLDER].map((name) => join(folder, name))
      : folder,
  );
  return new Coverage(bounds, profileAt(bounds, profile), workspaces, [...ownFolders, ...others]);
}
