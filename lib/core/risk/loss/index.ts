// Judges what one command or file tool does to paths by what the agent's disk shows: where links lead, and what is lost.
import type { Evidence } from "../../evidence/topics";
import { type Arg, baseName, joinPath, ORIGIN, UNKNOWN } from "../../shell/data";
import type { Site, Step } from "../../shell/step";
import type { Place } from "../judgement";
import { type Access, isChange } from "../paths/access";
import { SAMPLE_NAME } from "../paths/credential-files";
import { hasWildcard, isWithin } from "../paths/glob";
import { isResolved, type Layout } from "../paths/layout";
import type { RuleBase } from "../paths/rule";
import { pathRulesFor } from "../paths/rules";
import { type Spot, survey } from "../paths/zones";
import { HOLD_SCORE } from "../types";
import type { Where } from "./earlier-steps";
import { namesBackup, namesDatabase, namesText } from "./file-names";
import { asCheckout } from "./git-archive";
import { GitDiscards } from "./git-discards";
import { readGitLine } from "./git-line";
import { located, Reach } from "./reach";
import { HELD, ruleForDelete, totalOf } from "./verdict";
import type { Shown } from "./words";

/** A path that a step acts on, with what the step puts there. */
export interface Target extends Arg {
  /** A `mirror` is a copy that also deletes whatever its source does not have. */
  from?: { value: string; by: "move" | "copy" | "link" | "mirror" };
  /** The `lineDigests` of what is written. */
  keeps?: string[];
  /** Nothing is written, as in `: > file`. */
  isEmptied?: true;
  /** The ids of rules that do not apply, unless a link leads elsewhere. */
  spared?: string[];
}

export interface Seen extends Shown {
  rule: RuleBase;
}

/** What is seen of a whole step, in place of the rule that its text would meet. */
export interface SeenStep {
  replaces: string;
  seen?: Seen;
}

/** One access to one path. */
interface Use {
  target: Target;
  where: Where;
  /** As written, and also where it would be if a `cd` failed. */
  paths: string[];
  /** Of those, and of where their links lead. */
  spots: Spot[];
  /** The rules that the spots meet. */
  byText: Seen[];
}

const REDIRECTS_GIT = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"];
/** What `mktemp -d` or `mkdtemp` has just made, and the plain names below it. */
const NEW_TEMPORARY = new RegExp(`^/tmp/tmp\\.?${UNKNOWN}((?:/\\w[\\w.-]*)*)$`);

const isHeld = ({ rule }: Seen): boolean => rule.score >= HOLD_SCORE;

/** Where the disk can release a loss: the project, a temporary folder, and the `.git` of a repository inside either. */
function isWorkingPlace({ zone, path, layout }: Spot): boolean {
  if (zone !== "git_internals" || baseName(path) !== ".git")
    return zone === "project" || zone === "temporary";
  const around = survey(path.slice(0, -"/.git".length), layout);
  return around.path !== layout.project && isWorkingPlace(around);
}

const isPrecious = ({ secret, path }: Spot): boolean => secret !== undefined || namesDatabase(path);

const isTemporary = ({ path, zone, layout }: Spot): boolean =>
  zone === "temporary" || (zone === "git_internals" && !isWithin(path, layout.project ?? ""));

/** Copying a sample, as in `cp .env.example .env`, is how a project is first set up. */
const setsUp = ({ from }: Target): boolean => from?.by === "copy" && SAMPLE_NAME.test(baseName(from.value));

export function seenByText(target: Target, spot: Spot, access: Access): Seen[] {
  return pathRulesFor(spot, access).flatMap((rule) => (rule.byName && setsUp(target) ? [] : { rule }));
}

export class DiskJudge {
  readonly #reach: Reach;
  readonly #git: GitDiscards;
  /** What a script's call moves, until it says where to. */
  #moving?: { from: string; where: Where };
  /** The latest git step in a pipeline, which may feed `tar`. */
  #piped?: Step;

  constructor(
    evidence: Evidence,
    private readonly place: Place,
    private readonly layout: Layout,
  ) {
    this.#reach = new Reach(evidence, layout.cwd);
    this.#git = new GitDiscards(this.#reach.earlier);
  }

  /** Told of each command before its paths are. */
  step(step: Step, variable: (name: string) => string | undefined): SeenStep | undefined {
    const { program, frame } = step;
    this.#moving = undefined;
    if (frame.remote) return undefined;
    this.#reach.earlier.step(step);
    if (program === "find") this.#reach.searches.note(step);
    else if ((frame.stdin?.origin ?? 0) & ORIGIN.found) this.#reach.searches.narrow(step);
    if (program === "shred" || program === "srm") return this.#shred(step);
    const checkout = program === "tar" && this.#piped && asCheckout(this.#piped, step);
    if (program === "git" || program === "tar")
      this.#piped = program === "git" && frame.concurrent ? step : undefined;
    if (checkout) return this.#discard(checkout);
    return program === "git" && !REDIRECTS_GIT.some(variable) ? this.#discard(step) : undefined;
  }

  tests(words: string[], site: Site): void {
    this.#reach.earlier.tests(words, site);
  }

  /** The rules that one access meets, and the real paths that it reaches through links. */
  judge(target: Target, access: Access, spot: Spot, where: Where): { seen: Seen[]; reals: string[] } {
    const byText = seenByText(target, spot, access);
    if (access === "list" || access === "use" || where.frame?.remote) return { seen: byText, reals: [] };
    const deletes = access === "delete" || access === "delete_tree";
    const elsewhere = deletes ? this.#reach.ifNotEntered(target.value, where) : [];
    const paths = [located(target.value, where.cwd), ...elsewhere];
    const reals = this.#reach.realPaths(paths, !deletes && access !== "move" && target.from?.by !== "link");
    if (!Array.isArray(reals)) return { seen: [...byText, { rule: HELD.link, ...reals }], reals: [] };

    const use: Use = { target, where, paths, spots: [spot], byText };
    for (const real of [...elsewhere.map((path) => joinPath("/", path)), ...reals]) {
      use.spots.push(survey(real, this.layout));
      for (const rule of pathRulesFor(use.spots.at(-1)!, access))
        if (!byText.some((each) => each.rule === rule))
          byText.push({ rule, leadsTo: isResolved(real) ? real : undefined });
    }
    const seen = deletes
      ? this.#delete(use, access === "delete_tree")
      : access === "write"
        ? (this.#pileUp(use) ?? this.#overwrite(use))
        : undefined;
    // Looking now lets the agent's machine remember how old such a file was, which an edit can hide.
    if (access === "edit" && spot.zone === "project" && use.spots.some(isPrecious))
      this.#reach.weigh([{ path: paths[0]!, isRewrite: true, follows: true }], where);
    if (isChange(access)) this.#remember(target, access, where);
    return { seen: seen ?? byText, reals };
  }

  #remember({ value, from }: Target, access: Access, where: Where): void {
    const { earlier } = this.#reach;
    const [to, moving] = [joinPath(where.cwd, value), this.#moving];
    this.#moving = access === "move" ? { from: to, where } : undefined;
    if (access === "create" || (access === "write" && !from)) earlier.made(to, access === "write");
    if (from && from.by !== "mirror") {
      // A move that replaces nothing may leave its file where it is.
      const sureOf = access === "write" ? where : { cwd: where.cwd };
      earlier.arrived({ from: joinPath(where.cwd, from.value), to, by: from.by, where: sureOf });
    } else if (moving && access === "write") earlier.arrived({ ...moving, to, by: "move" });
  }

  #verdict(shown: Shown, isRecursive: boolean, spots: Spot[]): Seen {
    if (!shown.loss) return { rule: HELD.unseen, ...shown };
    const { noSnapshot = false, holdsRecursiveDeletes } = this.place;
    const rule = ruleForDelete(shown.loss, {
      isRecursive,
      isTemporary: spots.every(isTemporary),
      noSnapshot,
    });
    const isAsked = isRecursive && holdsRecursiveDeletes && rule.score < HOLD_SCORE;
    return { rule: isAsked ? HELD.byPolicy : rule, ...shown };
  }

  /** Undefined where the text decides. */
  #delete({ target, where, paths, spots, byText }: Use, tree: boolean): Seen[] | undefined {
    const isHere = spots.every(isWorkingPlace);
    const isGuarded = spots.some((spot) => spot.zone !== "outside" && !isWorkingPlace(spot));
    if (isGuarded || byText.some(({ rule }) => rule.floor)) return undefined;
    const deletion = { origin: target.origin, tree, byFind: where.program === "find" };
    const reaches = paths.map((path) => this.#reach.questionsFor(path, deletion));
    if (!reaches.every((reach) => reach !== undefined)) return undefined;
    // All that a path might be can release what its text would hold, but not hold what its text would release.
    const isBound = reaches.some((reach) => reach.isBound);
    if (isBound && (byText.length === 0 || !isHere)) return undefined;
    const source = target.from?.by === "mirror" ? located(target.from.value, where.cwd) : undefined;
    const mirrors = source && isResolved(source) ? source : undefined;
    const questions = reaches.flatMap((reach) =>
      reach.questions.map((question) => ({ ...question, mirrors })),
    );
    const shown = this.#reach.weigh(questions, where);
    if (!shown) return undefined;
    if (!isHere) return byText.map((each) => ({ ...each, loss: shown.loss }));

    const seen = this.#verdict(shown, tree, spots);
    const isMisread = shown.loss?.is === "absent" && target.origin & ORIGIN.fileSearch;
    if (isBound && (isMisread || (isHeld(seen) && seen.rule !== HELD.byPolicy))) return undefined;
    const others = byText.filter(({ rule }) => !rule.byName && (isHeld(seen) || rule.id !== "git_internals"));
    // The whole project, or a folder of the home, is worse to lose than a folder in a project.
    const worse = byText.find(({ rule }) => rule.byName && rule.score > seen.rule.score);
    return [...others, seen.rule === HELD.folder && worse ? { ...worse, ...shown } : seen];
  }

  /** Writing a file anew is ordinary work. Emptying it, or putting another in its place, is a way of deleting it. */
  #overwrite({ target, where, paths: [path = ""], spots, byText }: Use): Seen[] | undefined {
    const { earlier } = this.#reach;
    const follows = target.from?.by !== "link";
    const source = target.from && located(target.from.value, where.cwd);
    const isRewrite = source
      ? namesBackup(source) || earlier.hasWritten(source)
      : where.program !== "truncate" && !target.isEmptied;
    const matters = (spot: Spot): boolean =>
      spot.zone === "project" && !namesBackup(spot.path) && !(isRewrite && namesText(spot.path));
    if (!spots.some(matters) || !isResolved(path)) return undefined;
    const others = byText.filter(({ rule }) => !rule.byName);
    const file = joinPath("/", path);
    if (source && earlier.wasSetAside(file, joinPath("/", source))) return others;
    if (earlier.runsIfAbsent(file, where, setsUp(target)) || earlier.leaveToCopy(file, where)) return others;
    const from = follows && source && isResolved(source) ? source : undefined;
    const shown = this.#reach.weigh([{ path, isRewrite, follows, from, keeps: target.keeps }], where);
    // Where looking failed, the name says whether that matters.
    if (!shown || (shown.failed && !spots.some(isPrecious))) return undefined;
    const { database, secret, edited, older } = shown.loss?.kinds ?? {};
    if (shown.loss && !(database ?? secret ?? edited ?? older ?? shown.loss.isPartial)) return others;
    // What a copy writes over is named by its source.
    const loss = shown.loss && source ? { ...shown.loss, is: "file" as const } : shown.loss;
    return [...others, this.#verdict({ ...shown, loss }, false, spots)];
  }

  /** A loop that moves file after file to a folder that is not there leaves only the last of them. */
  #pileUp({ target: { from, value }, where, paths: [path = ""], spots }: Use): Seen[] | undefined {
    const sources = from?.by === "move" && hasWildcard(from.value) && located(from.value, where.cwd);
    if (!sources || hasWildcard(value) || !spots.every(isWorkingPlace)) return undefined;
    if (!isResolved(path) || !this.#reach.earlier.mayRepeatOnto(joinPath("/", path), where)) return undefined;
    const there = this.#reach.ask("loss", [{ path, follows: true }])?.loss?.is;
    const shown = there === "absent" ? this.#reach.weigh([{ path: sources }], where) : undefined;
    const seen = shown?.loss && totalOf(shown.loss, "files") > 1 && this.#verdict(shown, false, spots);
    return seen && isHeld(seen) ? [seen] : undefined;
  }

  /** Shredding what nobody would miss is a delete like any other. */
  #shred(step: Step): SeenStep | undefined {
    const paths = step.args.flatMap(({ value }) =>
      /^(?:-|\d+$)/.test(value) ? [] : located(value, step.cwd),
    );
    const spots = this.#spotsOf(paths);
    if (paths.length === 0 || !spots?.every(isWorkingPlace)) return undefined;
    const questions = paths.map((path) => ({ path, follows: true, tree: true }));
    const shown = this.#reach.weigh(questions, step);
    const seen = shown && this.#verdict(shown, false, spots);
    return seen && !isHeld(seen) && !seen.loss?.kinds.older ? { replaces: "shred_files", seen } : undefined;
  }

  #discard(step: Step): SeenStep | undefined {
    const line = readGitLine(step.args);
    if (!line) return undefined;
    const folder = line.folders.reduce((from, to) => joinPath(from, to), step.cwd);
    const moved = line.name === "mv" ? line.operands.map((path) => joinPath(folder, path)) : [];
    for (const from of moved.slice(0, -1))
      this.#reach.earlier.arrived({ from, to: moved.at(-1)!, by: "move", where: step });

    const { questions, isRecursive = false, isGuarded } = this.#git.read(line, step, folder) ?? {};
    const replaces = "discard_changes";
    // A stash belongs to the repository, of which the folder may be only a worktree.
    if (
      questions?.length &&
      line.name !== "stash" &&
      questions.every((each) => this.#isScratch(each.folder, step))
    )
      return { replaces };
    const folders = questions?.map((question) => question.folder);
    const spots = folders?.every(isResolved) && this.#spotsOf(folders);
    const shown = questions && spots && this.#reach.ask("discard", questions);
    if (!shown) return undefined;
    const mayBeBranch = questions[0]?.orBranch ? questions[0].pathspecs![0]! : undefined;
    if (mayBeBranch && shown.loss?.is === "absent") return { replaces };
    if (mayBeBranch && shown.failed && !mayBeBranch.includes(".")) return undefined;
    const seen = this.#verdict(shown, isRecursive, spots);
    if (!isGuarded && spots.every(isWorkingPlace)) return { replaces, seen };
    // Elsewhere the disk can only add a reason to ask.
    return isHeld(seen) && seen.rule !== HELD.noSnapshot ? { replaces, seen } : undefined;
  }

  /** Whether the call itself made the folder, has surely entered it, and has moved or linked nothing into it. */
  #isScratch(folder: string, step: Step): boolean {
    const { earlier } = this.#reach;
    const below = NEW_TEMPORARY.exec(folder)?.[1];
    if (below === undefined || earlier.isOverrun || (below && earlier.folderIfNotEntered(step))) return false;
    return earlier.asOfNow({ path: folder, tree: true, follows: true }, step).length === 1;
  }

  /** Of these paths and of where they lead. */
  #spotsOf(paths: string[]): Spot[] | undefined {
    const reals = this.#reach.realPaths(paths, true);
    if (!Array.isArray(reals)) return undefined;
    return [...paths, ...reals].map((path) => survey(joinPath("/", path), this.layout));
  }
}
