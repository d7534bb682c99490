// What a path in a command reaches on the agent's disk, found by asking about it.
import type { DiscardQuestion, Loss, LossQuestion } from "../../evidence/loss";
import type { Evidence } from "../../evidence/topics";
import { baseName, isKnown, joinPath, ORIGIN, UNKNOWN } from "../../shell/data";
import { isWithin } from "../paths/glob";
import { isResolved } from "../paths/layout";
import { EarlierSteps, type Where } from "./earlier-steps";
import { Searches, withAnyDepth } from "./searches";
import { sumOf } from "./verdict";
import type { Shown } from "./words";

/** A name that `mktemp` and its kin have just made up. */
const MADE_UP = new RegExp(`^/tmp/tmp\\.?${UNKNOWN}|XXX[^/]*${UNKNOWN}`);
/** Their links mean something else to each process. */
const VIRTUAL = /^\/(?:proc|dev(?!\/shm\/)|sys)(?:\/|$)/;
/** A number that is not known is written with a 1 before it. */
const UNKNOWN_STRETCH = new RegExp(`1?${UNKNOWN}+`, "g");
const LONGEST_PATH = 4096;

export const isRelative = (path: string): boolean => !path.startsWith("/") && !path.startsWith(UNKNOWN);

/** Not normalised, since only the disk can tell where `..` leads from a link. */
export const located = (path: string, cwd: string): string => (isRelative(path) ? `${cwd}/${path}` : path);

export interface Deletion {
  /** The origin of the word that names it. */
  origin: number;
  tree: boolean;
  /** It is `find` itself that deletes. */
  byFind: boolean;
}

export interface Questions {
  questions: LossQuestion[];
  /** The path has gaps in it, and these are about all that it might be. */
  isBound?: true;
}

export class Reach {
  readonly earlier = new EarlierSteps();
  readonly searches = new Searches();

  constructor(
    private readonly evidence: Evidence,
    private readonly project: string,
  ) {}

  /** The other paths that links make of these. Without `follows`, a link at the very end is left as it is. */
  realPaths(paths: string[], follows: boolean): string[] | { failed: string } {
    const reals = paths.flatMap((path) => this.earlier.throughLinks(path, follows));
    for (const path of [...paths, ...reals]) {
      const gap = path.indexOf(UNKNOWN);
      const isWhole = gap < 0 && (follows || /\/\.{0,2}$/.test(path));
      const end = isWhole ? path.length : path.lastIndexOf("/", gap < 0 ? Infinity : gap);
      const known = path.slice(0, Math.max(end, 0));
      if (!known || known.length > LONGEST_PATH || !isResolved(known) || VIRTUAL.test(known)) continue;
      const answer = this.evidence.ask("link", known);
      if (answer && "failed" in answer) return answer;
      for (const real of answer?.known ?? []) reals.push(real + path.slice(end));
    }
    return reals.map((real) => joinPath("/", real));
  }

  /** In `cd build; rm -r *`, a `cd` that fails leaves the delete in the folder before. */
  ifNotEntered(path: string, where: Where): string[] {
    const before = isRelative(path) ? this.earlier.folderIfNotEntered(where) : undefined;
    if (!before || !isResolved(where.cwd)) return [];
    const folder = this.ask("loss", [{ path: where.cwd, follows: true }]);
    return folder?.loss?.is === "absent" ? [located(path, before)] : [];
  }

  /** Undefined if the path could be anything. */
  questionsFor(path: string, { origin, tree, byFind }: Deletion): Questions | undefined {
    const absolute = joinPath("/", path);
    if (this.#isNew(absolute)) return { questions: [{ path, tree }] };
    const searched = origin & ORIGIN.found ? this.searches.questionsFor(absolute, tree, byFind) : undefined;
    if (searched) return { questions: searched };
    if (searched === null || !path.startsWith("/")) return undefined;
    const isListed = (origin & ORIGIN.fileSearch) !== 0;
    if (isKnown(path)) {
      const takesHidden = (isListed || this.earlier.matchesDots) && /\/[*?][^/]*$/.test(path);
      const paths = takesHidden ? [path, path.replace(/\/(?=[^/]*$)/, "/.")] : [path];
      return { questions: paths.map((each) => withAnyDepth({ path: each, tree })) };
    }
    const isAnyName = baseName(absolute) === UNKNOWN;
    const folder = isAnyName ? absolute.slice(0, -2) : absolute;
    if (!isListed && isAnyName && isWithin(this.project, folder)) return undefined;
    // A variable may be empty, or hold several names.
    const pattern = folder.replaceAll(`/${UNKNOWN}/`, "/**/").replace(UNKNOWN_STRETCH, "*");
    const question = withAnyDepth({ path: isAnyName ? `${pattern}/` : pattern, tree: tree || isAnyName });
    return { questions: [question], isBound: true };
  }

  /** Of the disk as earlier steps will have left it. Undefined where only the text can say. */
  weigh(questions: LossQuestion[], where: Where): Shown | undefined {
    const asked = questions.flatMap((question) => this.earlier.asOfNow(question, where));
    const present = asked.filter(({ path }) => !this.#isNew(joinPath("/", path)));
    if (this.earlier.isOverrun || !present.every(({ path }) => isResolved(path))) return undefined;
    const shown = this.ask("loss", present);
    // A file that was moved into a folder is not named by the folder's name.
    const isMovedIn = asked.length > questions.length && questions.some(({ tree }) => tree);
    return isMovedIn && shown?.loss?.is === "file" ? { loss: { ...shown.loss, is: "many" } } : shown;
  }

  ask(topic: "loss" | "discard", questions: (LossQuestion | DiscardQuestion)[]): Shown | undefined {
    const losses: Loss[] = [];
    for (const about of new Set(questions.map((question) => JSON.stringify(question)))) {
      const answer = this.evidence.ask(topic, about);
      if (!answer || "failed" in answer) return answer;
      if (answer.known.is === "no_repository") return undefined;
      losses.push(answer.known);
    }
    return { loss: sumOf(losses) };
  }

  /** In a folder that the command itself makes, under a name that is only known then. */
  #isNew(path: string): boolean {
    if (isKnown(path)) return false;
    return MADE_UP.test(path) || (/^\/tmp\/\w/.test(path) && this.earlier.hasMade(path));
  }
}
