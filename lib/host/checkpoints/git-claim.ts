// What a git command whose targets are known can do, and so which changes are its own.
import { dirname, join } from "node:path";
import { z } from "zod";
import { CURRENT_BRANCH, type GitEffect, gitEffectSchema } from "@/lib/core/undo/places";
import { GitIndex } from "../git/index-file";
import { partOf } from "../git/parts";
import { Repository } from "../git/repository";
import { isWithin } from "../paths";
import { resolveRaw, toRaw } from "../tree/raw-path";
import type { Contents } from "../store/contents";
import type { Dated } from "./diff";

/** What a merge or a rebase that is under way keeps beside the index. */
const UNDER_WAY =
  /^\/(?:(?:ORIG|CHERRY_PICK|REVERT|REBASE)_HEAD|MERGE_\w+|AUTO_MERGE|SQUASH_MSG|(?:rebase-merge|rebase-apply|sequencer)(?:\/.+)?)$/;

/** With raw, real paths and the branch that was current. */
export const gitClaimSchema = gitEffectSchema.extend({
  root: z.string(),
  paths: z.array(z.string()),
  refs: z.array(z.string()),
  branch: z.string(),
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
    refs: refs.map(toRaw),
    branch: git.currentBranch(),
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

  /** False for an index that is split, sparse or damaged. */
  get knowsTracked(): boolean {
    return this.#before !== undefined && this.#after !== undefined;
  }

  /**
   * For a working file or folder that changed while the call ran. `doubtful` may as well be a person's, and
   * `unexplained` is probably theirs, unless several git commands did together what none does alone.
   */
  shareOf({ path, before, after }: Dated): "own" | "doubtful" | "unexplained" | "theirs" {
    const { tracked, untracked, ignored, paths } = this.claim;
    if (!(tracked ?? untracked ?? ignored) || !this.#isInScope(path)) return "theirs";
    const name = this.repository.nameOf(path);
    if (!after || after.kind === "folder") {
      if (!before || before.kind === after?.kind) return "theirs";
      if (this.#cleans(path, before.kind === "folder")) return "own";
      const isKeptByGit = tracked === "indexed" && this.#after?.has(name);
      return before.kind !== "folder" && this.#rewrites(path, false) && !isKeptByGit ? "own" : "unexplained";
    }
    if (!tracked) return "theirs";
    if (!this.knowsTracked) return "doubtful";
    const isTracked = this.#rewrites(path, false);
    if (tracked === "unindexed") return isTracked || paths.includes(path) ? "own" : "doubtful";
    if (!isTracked) return "unexplained";
    return this.#after!.saw(name, after) ? "own" : "doubtful";
  }

  /** For a change that is marked `git`. */
  claimsState({ path }: Dated): boolean {
    const { git } = this.repository;
    const { branch, index } = this.claim;
    const part = partOf(path);
    // An earlier step may have switched branches.
    const refs = (): string[] =>
      this.claim.refs.flatMap((ref) => (ref === CURRENT_BRANCH ? [branch, git.currentBranch()] : ref));
    if (part?.kind === "index") return index === true && path === git.indexFile;
    if (part?.kind === "ref") return refs().some((ref) => git.fileOf(ref) === path);
    if (part?.kind === "log") return part.folder === git.common && refs().includes(part.name);
    // It holds what each branch tracks.
    if (path === join(git.common, "config"))
      return this.claim.refs.some((ref) => ref.startsWith("refs/heads/"));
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
    if (isFolder ? this.#holdsTracked(name) : this.#before?.has(name) && this.#after?.has(name)) return false;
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
