// What a git command throws away, given what the earlier steps of the same command have saved.
import type { DiscardQuestion } from "../../evidence/loss";
import { isKnown, joinPath } from "../../shell/data";
import type { Step } from "../../shell/step";
import { hasWildcard } from "../paths/glob";
import type { EarlierSteps } from "./earlier-steps";
import type { GitLine } from "./git-line";

export interface Discard {
  /** What it loses is all that these find. */
  questions: DiscardQuestion[];
  /** It takes away whole folders. */
  isRecursive?: boolean;
  /** Git refuses to lose work here, but for the files that it ignores. */
  isGuarded?: boolean;
}

type Reach = Omit<DiscardQuestion, "folder">;

/** An earlier step that put changes into the index, a commit or a stash. */
interface Saving {
  step: Step;
  into: "index" | "commit" | "stash";
  /** Absolute, or `:/` for all. */
  paths: string[];
  untracked: boolean;
}

const EVERYTHING = [":/"];
const MOST_SAVINGS = 50;
const isHead = (name = "HEAD"): boolean => name === "HEAD" || name === "@";
/** A path that is not known may be any. */
const known = (paths: string[]): string[] => (paths.every(isKnown) ? paths : []);

function checkout({ options, operands }: GitLine): Reach | undefined {
  const { separator } = options;
  if (options.has("-B", "-C")) return undefined;
  const [first = ""] = operands;
  const switches = options.has("-b", "-c", "--orphan", "-t", "--track") || separator === operands.length;
  const isAlone = separator === undefined && operands.length < 2 && !/^\.+\/?$|[*:]/.test(first);
  if (options.has("-f", "--force") && (switches || isAlone)) return { tracked: "uncommitted" };
  if (switches || (operands.length === 0 && !options.has("-p", "--patch", "--pathspec-from-file")))
    return undefined;
  if (isAlone && first)
    return isKnown(first) ? { tracked: "unstaged", pathspecs: [first], orBranch: true } : undefined;
  // Without `--`, the first of several may be a commit or a path.
  const hasSource = separator === undefined ? operands.length > 1 && !/\.\D*$/.test(first) : separator > 0;
  return { tracked: hasSource ? "uncommitted" : "unstaged", pathspecs: known(operands.slice(separator)) };
}

function restore({ options, operands }: GitLine): Reach | undefined {
  const unstages = options.has("-S", "--staged");
  if (unstages && !options.has("-W", "--worktree")) return undefined;
  return { tracked: unstages ? "uncommitted" : "unstaged", pathspecs: known(operands) };
}

function clean({ options, operands }: GitLine, { args }: Step): Reach {
  const flags = args.map(({ value }) => (value === "--force" ? "f" : /^-\w+$/.test(value) ? value : ""));
  return {
    untracked: !options.has("-X"),
    ignored: options.has("-x", "-X"),
    folders: options.has("-d") || operands.length > 0,
    repositories: /f.*f/.test(flags.join("")),
    pathspecs: operands.length > 0 ? known(operands) : ["."],
    excludes: options.values("-e", "--exclude").flatMap(({ value }) => (isKnown(value) ? value : [])),
  };
}

function remove({ options, operands }: GitLine): Reach | undefined {
  const isCareful = !options.has("-f", "--force", "-r") && !operands.some(hasWildcard);
  return isCareful || options.has("--cached") ? undefined : { tracked: "all", pathspecs: known(operands) };
}

function reachOf(line: GitLine, step: Step): Reach | undefined {
  const { name, options, operands } = line;
  if (options.has("-n", "--dry-run")) return undefined;
  if (name === "checkout") return checkout(line);
  if (name === "restore") return restore(line);
  if (name === "clean") return clean(line, step);
  if (name === "rm") return remove(line);
  if (name === "checkout-index" && options.has("-f", "--force") && !options.has("--prefix", "--temp"))
    return { tracked: "unstaged", pathspecs: known(operands) };
  if (name === "read-tree" && options.has("-u") && options.has("--reset")) return { tracked: "uncommitted" };
  // Moving the branch elsewhere leaves commits behind too, which is for a person to weigh.
  const resets = name === "reset" && options.has("--hard") && isHead(operands[0]);
  const switches =
    name === "switch" && options.has("-f", "--force", "--discard-changes") && !options.has("-C");
  return resets || switches ? { tracked: "uncommitted" } : undefined;
}

export class GitDiscards {
  #savings: (Saving & { folder: string })[] = [];
  /** What the index had may now be only in the files. */
  #hasUnstaged = false;
  /** Changes have come into the files that the disk does not show yet. */
  #isUnforeseen = false;
  #applied?: Step;
  /** The paths of the latest `git diff`. */
  #diffed?: string[];

  constructor(private readonly earlier: EarlierSteps) {}

  /** Undefined if it discards nothing, or if only its text can say what. */
  read(line: GitLine, step: Step, folder: string): Discard | undefined {
    const { name, options, operands } = line;
    if (name === "stash" && /^(?:drop|clear)$/.test(operands[0] ?? "")) return this.#drop(line, step, folder);
    if (name === "worktree" && operands[0] === "remove" && operands[1]) {
      const isGuarded = !options.has("-f", "--force");
      const whole = {
        folder: joinPath(folder, operands[1]),
        ignored: true,
        folders: true,
        repositories: true,
      };
      const question: DiscardQuestion = isGuarded
        ? whole
        : { ...whole, tracked: "uncommitted", untracked: true };
      return { questions: [question], isRecursive: true, isGuarded };
    }
    // As in `git show HEAD:a.py > a.py`.
    const shown = /^(?:show|cat-file)$/.test(name)
      ? /^[^:]*:(.+)/.exec(operands.at(-1) ?? "")?.[1]
      : undefined;
    const restores = shown !== undefined && this.earlier.hasWritten(joinPath(folder, shown));
    const pathspecs = restores ? [shown] : this.#reversed(line, step);
    const reach: Reach | undefined = pathspecs ? { tracked: "unstaged", pathspecs } : reachOf(line, step);
    if (!reach) return void this.#follow(line, step, folder);
    if (this.#isUnforeseen && !reach.orBranch) return undefined;
    const isRecursive = options.has("-d", "-r");
    return {
      questions: this.#unsaved(reach, step, folder).map((each) => ({ folder, ...each })),
      isRecursive,
    };
  }

  /** The paths that `git diff | git apply -R` takes back. */
  #reversed({ name, options, operands }: GitLine, { frame }: Step): string[] | undefined {
    if (name === "diff") {
      const paths = operands.filter((each) => !isHead(each));
      this.#diffed = frame.concurrent ? known(paths) : undefined;
    }
    const reverses = name === "apply" && frame.concurrent && options.has("-R", "--reverse");
    return reverses && !options.has("--cached", "--check", "--stat") ? this.#diffed : undefined;
  }

  #unsaved(reach: Reach, step: Step, folder: string): Reach[] {
    // A stash hardly ever fails, where a hook often stops a commit.
    const savings = this.#savings.filter(
      (each) =>
        each.folder === folder &&
        (this.earlier.hasSucceeded(each.step, step) ||
          (each.into === "stash" && !each.step.frame.conditional)),
    );
    if (savings.length === 0 && !this.#hasUnstaged) return [reach];
    const pathsOf = (test: (saving: Saving) => boolean): string[] | undefined => {
      const paths = savings.filter(test).flatMap((each) => each.paths);
      return paths.length > 0 ? paths : undefined;
    };
    const { tracked, untracked, ignored, pathspecs, orBranch } = reach;
    const kept = pathsOf(({ into }) => into !== "index");
    const uncommitted: Reach = { tracked: "uncommitted", pathspecs, orBranch, except: kept };
    if (tracked === "unstaged")
      return [{ ...(this.#hasUnstaged ? uncommitted : reach), except: pathsOf(() => true) }];
    if (tracked) {
      // What was added is tracked by now, and goes with the rest.
      const added = this.#savings.filter((each) => each.into === "index" && each.untracked);
      const except = pathsOf((each) => each.untracked && each.into !== "index");
      const newFiles = {
        untracked: true,
        folders: true,
        pathspecs: added.flatMap(({ paths }) => paths),
        except,
      };
      return [tracked === "all" ? reach : uncommitted, ...(added.length > 0 ? [newFiles] : [])];
    }
    return [
      ...(untracked ? [{ ...reach, ignored: false, except: pathsOf((each) => each.untracked) }] : []),
      ...(ignored ? [{ ...reach, untracked: false }] : []),
      ...(untracked && this.#hasUnstaged ? [uncommitted] : []),
    ];
  }

  #drop({ operands: [verb, name = "0"] }: GitLine, step: Step, folder: string): Discard | undefined {
    const number = /^(?:stash@\{)?(\d+)\}?$/.exec(name)?.[1];
    const stashed = this.#savings.filter(({ into }) => into === "stash");
    if (number === undefined || (number !== "0" && stashed.length > 0)) return undefined;
    if (verb === "drop" && number === "0" && this.#applied && this.earlier.hasSucceeded(this.#applied, step))
      return { questions: [] };
    const questions = stashed.map((each): DiscardQuestion => ({
      folder: each.folder,
      tracked: "uncommitted",
      untracked: each.untracked,
      folders: true,
      pathspecs: each.paths,
    }));
    // With nothing to stash, it is an older stash that goes.
    return { questions: [...questions, { folder, stash: verb === "clear" ? "all" : Number(number) }] };
  }

  #follow({ name, options, operands }: GitLine, step: Step, folder: string): void {
    const save = (into: Saving["into"], paths: string[], untracked: boolean): void => {
      const located = paths.map((path) => (path.startsWith(":") ? path : joinPath(folder, path)));
      if (this.#savings.length >= MOST_SAVINGS || !paths.every(isKnown)) this.#isUnforeseen = true;
      else
        this.#savings.push({ step, folder, into, paths: paths.length > 0 ? located : EVERYTHING, untracked });
    };
    const [verb = "push", ...rest] =
      name === "stash" && options.separator === 0 ? ["push", ...operands] : operands;
    if (options.has("-p", "--patch", "--dry-run")) return;
    if (name === "add") {
      if (options.has("-f", "--force", "-N", "--intent-to-add", "-n")) this.#isUnforeseen = true;
      else save("index", operands, !options.has("-u", "--update"));
    } else if (name === "commit" && operands.length === 0) {
      const added = this.#savings.filter(
        (each) => each.into === "index" && this.earlier.hasSucceeded(each.step, step),
      );
      for (const each of added) save("commit", each.paths, each.untracked);
      if (options.has("-a", "--all")) save("commit", [], false);
    } else if (name === "stash" && /^(?:push|save)$/.test(verb)) {
      if (options.has("-S", "--staged")) return;
      const added = this.#savings.filter((each) => each.into === "index" && each.untracked);
      if (verb === "save" || rest.length === 0) for (const each of added) save("stash", each.paths, true);
      save("stash", verb === "push" ? rest : [], options.has("-u", "--include-untracked", "-a", "--all"));
    } else if (name === "stash" && /^(?:pop|apply|branch)$/.test(verb)) {
      this.#isUnforeseen = true;
      if (verb === "apply" && rest.length === 0) this.#applied = step;
    } else if (name === "reset" || name === "restore" || name === "rm") {
      const untracks = name === "rm" && options.has("--cached");
      const moves =
        name === "reset" && !isHead(operands[0]) && options.separator !== 0 && !/\.\D*$/.test(verb);
      this.#hasUnstaged ||= name !== "rm";
      this.#isUnforeseen ||= untracks || moves || this.#savings.some(({ into }) => into === "index");
    }
  }
}
