// Which files git would reset or clean away, and what a stash alone holds. All paths are raw.
import { dirname, join, resolve } from "node:path";
import ignore from "ignore";
import type { DiscardQuestion } from "@/lib/core/evidence/loss";
import type { Answer } from "@/lib/core/evidence/topics";
import { Refusal } from "@/lib/core/refusal";
import { globMatches, hasWildcard } from "@/lib/core/risk/paths/glob";
import { usersIgnoreFile } from "../../git/repository";
import type { GitStatus } from "../../git/status";
import { isWithin } from "../../paths";
import { fromRaw, resolveRaw, statAt, toRaw } from "../../tree/raw-path";
import type { Occasion } from "../disk";
import { type Folder, Survey } from "./survey";

const EXCLUDING = /^:(?:[!^]|\([^)]*exclude)/;

/** Pathspecs as absolute patterns, in which `*` crosses folders. */
class Pathspecs {
  readonly patterns: string[];
  readonly #excluded: string[];

  /** Magic that is not followed stands for the whole repository. */
  constructor(written: string[], folder: string, root: string) {
    const located = (spec: string): string => {
      const [, top, rest = ""] = /^(:\/|:\(top\))?(.*)/s.exec(toRaw(spec))!;
      return rest.startsWith(":") ? root : resolveRaw(resolve(top ? root : folder, rest), false);
    };
    const included = written.filter((spec) => !EXCLUDING.test(spec));
    this.patterns = included.length > 0 ? included.map(located) : [root];
    this.#excluded = written
      .filter((spec) => /^:(?:[!^]|\(exclude\))[^:[]+$/.test(spec))
      .map((spec) => located(spec.replace(/^:(?:[!^]|\(exclude\))/, "")));
  }

  has(path: string): boolean {
    const reaches = (pattern: string): boolean =>
      isWithin(path, pattern) || (hasWildcard(pattern) && globMatches(pattern, path));
    return this.patterns.some(reaches) && !this.#excluded.some(reaches);
  }

  mayReachInto(folder: string): boolean {
    const fixed = this.patterns.map((pattern) => pattern.replace(/\/[^/]*[*?[].*/s, "") || "/");
    return fixed.some((start) => isWithin(start, folder) || isWithin(folder, start));
  }
}

class Discard {
  readonly #root: string;
  readonly #paths: Pathspecs;
  readonly #isNamed: boolean;

  constructor(
    private readonly survey: Survey,
    private readonly status: GitStatus,
    private readonly question: DiscardQuestion,
    folder: string,
  ) {
    const { pathspecs = [], except } = question;
    this.#root = status.repository.root;
    this.#paths = new Pathspecs(pathspecs, folder, this.#root);
    this.#isNamed = this.#paths.patterns.every((path) => !/[*?]/.test(path) && !statAt(path)?.isDirectory());
    if (this.#isNamed) survey.loss.is = "file";
    const saved = except && new Pathspecs(except, folder, this.#root);
    if (saved) survey.spares = (path) => saved.has(path);
  }

  tracked(): void {
    const { survey, status, question } = this;
    for (const name of status.index!.paths()) {
      const path = this.#root === "/" ? `/${name}` : `${this.#root}/${name}`;
      if (!this.#paths.has(path) || survey.spares(path)) continue;
      survey.look.tick();
      if (question.tracked === "all") survey.addFile(path, survey.folderAt(dirname(path)), this.#isNamed);
      else this.#change(path, name);
    }
  }

  #change(path: string, name: string): void {
    const { survey, status } = this;
    const stats = statAt(path);
    const isStaged = this.question.tracked === "uncommitted" && status.isStaged(path);
    const isIndexed = stats?.isFile() && status.isIndexed(path, stats);
    if (isStaged && !isIndexed && status.index!.blobsOf(name).length === 1) {
      // The index has a version of its own, which is as old as the file was when it was added.
      const { mtimeMs, size } = status.index!.noted(name);
      const isOlder = mtimeMs < survey.look.since;
      if (isOlder || !stats?.isFile()) return survey.count(isOlder ? "edited" : "changed", path, size);
    }
    if (!stats?.isFile() || (isIndexed && !isStaged)) return;
    const kind = survey.kindOf(path, stats, survey.folderAt(dirname(path)), true);
    survey.count(kind === "older" ? "edited" : kind === "built" ? "made" : kind, path, stats.size);
  }

  untracked(): void {
    const { survey, status, question } = this;
    const { repository } = status;
    const usersRules = usersIgnoreFile(survey.look.real.home);
    const excludes = ignore({ ignorecase: false }).add(question.excludes ?? []);
    const isTaken = (path: string, isFolder: boolean): boolean => {
      if (excludes.ignores(fromRaw(repository.nameOf(path)) + (isFolder ? "/" : "")))
        return !question.untracked;
      if (question.untracked && question.ignored) return true;
      return Boolean(repository.ignores(path, isFolder, usersRules) ? question.ignored : question.untracked);
    };
    const visit = (folder: Folder): void => {
      for (const entry of survey.look.entriesIn(folder.path)) {
        const path = join(folder.path, entry.name);
        if (entry.name === ".git" || status.tracks(path) || survey.spares(path)) continue;
        if (entry.isFile() && this.#paths.has(path) && isTaken(path, false))
          survey.addFile(path, folder, this.#isNamed);
        if (!entry.isDirectory() || !this.#paths.mayReachInto(path)) continue;
        const inside = survey.enter(path, folder);
        if (status.tracksIn(path) || !this.#paths.has(path)) {
          if (inside.repository?.root === this.#root) visit(inside);
        } else if (inside.repository?.root !== this.#root) {
          if (question.repositories && isTaken(path, true)) survey.addTree(inside);
        } else if (!isTaken(path, true)) {
          // An untracked folder may hold ignored files.
          if (!question.untracked && !inside.maker) visit(inside);
        } else if (question.folders) {
          if (inside.maker) survey.addTree(inside);
          else visit(inside);
        }
      }
    };
    visit(survey.folderAt(this.#root));
  }

  /** A stash does not say how old its changes are, so each counts as older unless the files have it again. */
  stash(id: string): void {
    const { survey, status } = this;
    const { objects } = status;
    const compare = (tree: string, base: string | undefined, folder: string): void => {
      for (const [name, entry] of objects.tree(tree)) {
        survey.look.tick();
        const [path, before] = [join(folder, name), objects.tree(base).get(name)];
        if (entry.id === before?.id) continue;
        if (entry.isFolder) compare(entry.id, before?.isFolder ? before.id : undefined, path);
        else if (status.idOf(path) !== entry.id) survey.count("edited", path, 0);
      }
    };
    const { tree, parents } = objects.commit(id);
    const [head, , untracked] = parents.map((parent) => objects.commit(parent).tree);
    compare(tree, head, this.#root);
    if (untracked) compare(untracked, undefined, this.#root);
  }
}

function weigh(survey: Survey, question: DiscardQuestion): void {
  const folder = resolveRaw(toRaw(question.folder), true);
  const repository = statAt(folder) && survey.folderAt(folder).repository;
  if (!repository) return void (survey.loss.is = "no_repository");
  const name = question.orBranch && toRaw(question.pathspecs![0]!);
  const isNoPath = name && !hasWildcard(name) && !name.startsWith(":") && !statAt(resolve(folder, name));
  if (name && (isNoPath || (!/^\.|\/\./.test(name) && repository.git.valueOf(`refs/heads/${name}`))))
    return void (survey.loss.is = "absent");

  const status = survey.look.statusOf(repository);
  if (!status.index) throw new Refusal("invalid", "git's index is split, sparse or damaged");
  const discard = new Discard(survey, status, question, folder);
  if (question.tracked) discard.tracked();
  if (question.untracked || question.ignored) discard.untracked();
  if (question.stash === undefined) return;
  for (const [number, id] of repository.git.stashes().entries())
    if (question.stash === "all" || question.stash === number) discard.stash(id);
}

export function findDiscard(about: string, occasion: Occasion): Answer<"discard"> {
  return Survey.answer(occasion, (survey) => weigh(survey, JSON.parse(about) as DiscardQuestion));
}
