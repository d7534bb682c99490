// From the folders that a call's steps run in to the workspaces to keep, and what a checkpoint of them misses.
import { join } from "node:path";
import { countOf, groupDigits } from "@/lib/core/text/words";
import type { CheckpointPlace } from "@/lib/core/undo/places";
import { UNDO_LIMITS } from "@/lib/core/undo/types";
import { dotGitOf, partOf } from "../git/parts";
import { Repository } from "../git/repository";
import { isWithin } from "../paths";
import { fromRaw, resolveRaw, statAt, toRaw } from "../tree/raw-path";
import type { Coverage } from "../undo/coverage";
import type { Checkpoint, Workspace } from "./checkpoints";
import { gitClaimOf, GitReach } from "./git-claim";
import type { Left } from "./listing";
import type { LeftOut } from "./survey-tree";

export interface Wanted {
  workspaces: (Workspace & { isUnknown: boolean })[];
  git: GitReach[];
  gaps: string[];
}

export const workspaceAt = (folder: string, coverage: Coverage): Workspace => ({
  folder,
  isGuarded: (root) => coverage.whyNot(root) !== undefined,
});

export function locateWorkspaces(places: CheckpointPlace[], coverage: Coverage): Wanted {
  const folders = new Map<string, boolean>();
  const wanted: Wanted = { workspaces: [], git: [], gaps: [] };
  const projectOf = (path: string): string | undefined => {
    const project = coverage.whyNot({ path, deep: false }) ? undefined : coverage.projectOf(fromRaw(path));
    return project && toRaw(project);
  };
  const add = (folder: string, isUnknown = false): unknown =>
    folders.set(folder, isUnknown || folders.get(folder) === true);

  for (const { checkpoint, git: effect } of places) {
    const real = resolveRaw(toRaw(checkpoint), true);
    const project = projectOf(real);
    if (!project) {
      wanted.gaps.push(coverage.whyNot({ path: real, deep: false }) ?? `${checkpoint} is not a workspace.`);
      continue;
    }
    const repository = effect && Repository.around(real);
    if (!repository) {
      add(project, true);
      if (effect)
        wanted.gaps.push(`${checkpoint} is in no git repository yet, so what git changes is not known.`);
      continue;
    }
    const [{ git, root }, claim] = [repository, gitClaimOf(repository, effect)];
    const top = projectOf(root) ?? project;
    add(top);
    const reach = new GitReach(claim, repository);
    wanted.git.push(reach);
    if (effect.tracked && !reach.knowsTracked)
      wanted.gaps.push(
        "Git's index is split or sparse, so the files that it changes come back only if they are ticked.",
      );
    const changesFiles = effect.tracked ?? effect.untracked ?? effect.ignored;
    if (changesFiles && claim.paths.some((path) => isWithin(top, path) && top !== path))
      wanted.gaps.push(
        `The repository ${fromRaw(root)} reaches beyond the workspace, and is covered only inside it.`,
      );
    if (!effect.index && claim.refs.length === 0) continue;
    const dotGit = dotGitOf(git.path);
    if (dotGit && projectOf(dotGit)) add(dotGit);
    else wanted.gaps.push(`Git keeps its index and branches in ${fromRaw(git.path)}, which is not covered.`);
    if (claim.refs.length > 0 && statAt(join(git.common, "reftable")))
      wanted.gaps.push("Its branches and stashes are kept in a reftable, and are not put back.");
  }

  const all = [...folders.keys()];
  for (const folder of all.filter((each) => !all.some((other) => other !== each && isWithin(each, other)))) {
    const isUnknown = all.some((each) => isWithin(each, folder) && folders.get(each));
    wanted.workspaces.push({ ...workspaceAt(folder, coverage), isUnknown });
  }
  return wanted;
}

/** In the order in which they are said. */
const REASONS: [Left, (what: string) => string][] = [
  [
    "room",
    (what) =>
      `There is no room to keep ${what}: the disk is too full, or the companion's --snapshot-budget too small.`,
  ],
  ["unreadable", (what) => `The companion may not read ${what}, so it cannot keep a copy.`],
  [
    "large",
    (what) =>
      `No copy is kept of ${what}, since the limit for one file is ${groupDigits(UNDO_LIMITS.checkpointFileBytes / 2 ** 20)} MiB.`,
  ],
  ["busy", (what) => `No copy could be kept of ${what}, which something kept writing to.`],
  [
    "rebuildable",
    (what) => `Dependency and build folders are not kept, so ${what} would have to be made again.`,
  ],
];

export function namePaths([first, ...more]: string[]): string {
  return fromRaw(first!).slice(-600) + (more.length > 0 ? ` and ${countOf(more.length, "other path")}` : "");
}

/** What the call can reach and the checkpoint does not hold. */
export function whatIsMissed({ folder, files, left }: Checkpoint, { workspaces, git }: Wanted): string[] {
  const { isUnknown } = workspaces.find((each) => each.folder === folder)!;
  const matters = ({ path, why, isFolder }: LeftOut): boolean => {
    if (isUnknown && why !== "rebuildable") return true;
    if (dotGitOf(path))
      return git.length > 0 && partOf(path) !== undefined && partOf(path)?.kind !== "object";
    const holdsTarget = (reach: GitReach): boolean =>
      reach.claim.paths.some((each) => isWithin(each, path) && reach.reaches(each, true));
    return git.some((reach) => reach.reaches(path, isFolder) || holdsTarget(reach));
  };
  const missed = left.filter(matters);
  const pathsLeft = (why: Left): string[] => missed.flatMap((each) => (each.why === why ? each.path : []));
  const sentences = REASONS.flatMap(([why, say]) =>
    pathsLeft(why).length > 0 ? say(namePaths(pathsLeft(why))) : [],
  );
  if (pathsLeft("pending").length === 0) return sentences;
  const covered = files - left.filter(({ isFolder }) => !isFolder).length;
  return [
    `The checkpoint of ${fromRaw(folder)} is still being taken. So far it covers ${groupDigits(covered)} of ${countOf(files, "file")}, but not ${namePaths(pathsLeft("pending"))}.`,
    ...sentences,
  ];
}
