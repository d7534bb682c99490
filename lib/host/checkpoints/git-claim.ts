// What a git command whose targets are known can do, and so which changes are its own.
import { dirname, join } from "node:path";
import { z } from "zod";
import { CURRENT_BRANCH, type GitEffect, gitEffectSchema } from "@/lib/core/undo/places";
import { GitIndex } from "../git/index-file";
import { partOf, STASH } from "../git/parts";
import { Repository } from "../git/repository";
import { isWithin } from "../paths";
import { resolveRaw, toRaw } from "../tree/raw-path";
import type { Contents } from "../undo/contents";
import type { Dated } from "./diff";

/** What a merge or a rebase that is under way keeps beside the index. */
const UNDER_WAY =
  /^\/(?:(?:ORIG|CHERRY_PICK|REVERT|REBASE)_HEAD|MERGE_\w+|AUTO_MERGE|SQUASH_MSG|(?:rebase-merge|rebase-apply|sequencer)(?:\/.+)?)$/;

/** With raw, real paths and full names of refs. */
export const gitClaimSchema = gitEffectSchema.extend({
  root: z.string(),
  paths: z.array(z.string()),
  refs: z.array(z.string()),
  /** The hash of the index file before the call, if there was one. */
  indexBefore: z.string().optional(),
});
export type GitClaim = z.output<typeof gitClaimSchema>;

export function gitClaimOf({ root, git }: Repository, { paths, refs = [], ...effect }: GitEffect): GitClaim {
  const real = paths?.map((path) => resolveRaw(toRaw(path), false));
  return {
    ...effect,
    root,
    // Git takes a path as it is written, and follows no link in it.
    paths: real?.concat(paths!.map((path) => join(toRaw(path), "."))) ?? [root],
    refs: refs.map((ref) => (ref === CURRENT_BRANCH ? git.currentBranch() : toRaw(ref))),
  };
}

export class GitReach {
  readonly #before: GitIndex | undefined;
  readonly #after: GitIndex | undefined;
  /** Folders that hold a file that was tracked. */
  #trackedFolders?: Set<string>;

  /** Before the call, both of its indexes are the one on disk. */
  constructor(
    readonly claim: GitClaim,
    readonly repository: Repository,
    contents?: Contents,
  ) {
    const { git } = repository;
    const { indexBefore, tracked, untracked, ignored, index } = claim;
    if (!tracked && !untracked && !ignored && !index) return;
    this.#after = git.index();
    this.#before = contents
      ? GitIndex.parse(indexBefore ? contents.read(indexBefore) : undefined, git.hash)
      : this.#after;
  }

  /** Whether the command may change this among the working files. An index that cannot be read rules nothing out. */
  reaches(path: string, isFolder: boolean): boolean {
    return this.#isInScope(path) && (this.#rewrites(path, isFolder) || this.#cleans(path, isFolder));
  }

  /** For a working file or folder that changed while the call ran. `doubtful` may as well be a person's. */
  shareOf({ path, before, after }: Dated): "own" | "doubtful" | "theirs" {
    if (!this.#isInScope(path)) return "theirs";
    const name = this.repository.nameOf(path);
    const isCleaned = before !== null && this.#cleans(path, before.kind === "folder");
    if (!after || after.kind === "folder") {
      if (before?.kind === "folder" || !before) return isCleaned && !after ? "own" : "theirs";
      if (isCleaned) return "own";
      if (!this.#rewrites(path, false)) return "theirs";
      return this.claim.tracked === "indexed" && this.#after?.has(name) ? "theirs" : "own";
    }
    if (this.claim.tracked === "unindexed") return "own";
    if (!this.#rewrites(path, false)) return "theirs";
    return (this.#after?.saw(name, after) ?? true) ? "own" : "doubtful";
  }

  /** For a change that is marked `git`. */
  claimsState({ path }: Dated): boolean {
    const { git } = this.repository;
    const { refs, index } = this.claim;
    const part = partOf(path);
    if (part?.kind === "index") return index === true && path === git.indexFile;
    if (part?.kind === "ref") return refs.some((ref) => git.fileOf(ref) === path);
    if (part?.kind === "log") return part.folder === git.common && refs.includes(part.name);
    // It holds what each branch tracks.
    if (path === join(git.common, "config"))
      return refs.some((ref) => ref !== STASH && !(index && refs.length === 1));
    return index === true && isWithin(path, git.path) && UNDER_WAY.test(path.slice(git.path.length));
  }

  #isInScope(path: string): boolean {
    return isWithin(path, this.claim.root) && this.claim.paths.some((each) => isWithin(path, each));
  }

  #rewrites(path: string, isFolder: boolean): boolean {
    if (!this.claim.tracked) return false;
    if (!this.#before || !this.#after) return true;
    const name = this.repository.nameOf(path);
    return isFolder ? this.#holdsTracked(name) : this.#before.has(name) || this.#after.has(name);
  }

  #cleans(path: string, isFolder: boolean): boolean {
    const { untracked = false, ignored = false } = this.claim;
    if (!untracked && !ignored) return false;
    const name = this.repository.nameOf(path);
    if (isFolder ? this.#holdsTracked(name) : this.#before?.has(name)) return false;
    // Rules of the user's own may ignore more, so with `ignored` nothing untracked is ruled out.
    return ignored || !this.repository.ignores(path, isFolder);
  }

  #holdsTracked(folder: string): boolean {
    if (!this.#trackedFolders) {
      const folders = (this.#trackedFolders = new Set<string>());
      for (const path of this.#before?.paths() ?? [])
        for (let above = dirname(path); !folders.has(above); above = dirname(above)) folders.add(above);
    }
    return this.#trackedFolders.has(folder);
  }
}

/** Undefined if the repository is gone. */
export function reachAfter(claim: GitClaim, contents: Contents): GitReach | undefined {
  const repository = Repository.at(claim.root);
  return repository && new GitReach(claim, repository, contents);
}
