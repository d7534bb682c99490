// The disk is seen as it is before the command runs. This says what its earlier steps will have done to it by then.
import type { LossQuestion } from "../../evidence/loss";
import { baseName, isKnown, joinPath } from "../../shell/data";
import type { Frame, Site, Step } from "../../shell/step";
import { globMatches, hasWildcard, isWithin } from "../paths/glob";

/** Where a path is used. A file tool has no frame. */
export interface Where {
  cwd: string;
  frame?: Frame;
  /** Of a command, and not of a redirection or a script's call. */
  program?: string;
}

interface Arrival {
  from: string;
  to: string;
  by: "move" | "copy" | "link";
  where: Where;
}

/** A path on the disk as it is now, which a later step will reach under another name. */
interface Traced {
  path: string;
  /** It is reached as part of a folder. */
  isInside: boolean;
  /** How many arrivals come before the one that takes it there. */
  before: number;
}

const MOST_ARRIVALS = 200;
const MOST_TRACED = 64;

const isChained = ({ chain, depth }: Frame): boolean => chain?.depth === depth;

const mayBeSame = (a: string, b: string): boolean =>
  a === b || globMatches(a, b) || globMatches(b, a) || (hasWildcard(a) && hasWildcard(b));

/** What `path` has beyond `place`: "" for the place itself, else from a slash on. Either may hold wildcards. */
function beyond(path: string, place: string): string | "above" | undefined {
  const [names, wanted] = [joinPath("/", path).split("/"), place.split("/")];
  if (!names.slice(0, wanted.length).every((name, at) => mayBeSame(name, wanted[at]!))) return undefined;
  if (names.length < wanted.length) return "above";
  return ["", ...names.slice(wanted.length)].join("/") || (/\/\.?$/.test(path) ? "/" : "");
}

export class EarlierSteps {
  /** Too many files have changed places to follow. */
  isOverrun = false;
  /** Wildcards match names that start with a dot. */
  matchesDots = false;
  readonly #arrivals: Arrival[] = [];
  readonly #made = new Set<string>();
  readonly #written = new Set<string>();
  /** Each `cd`, by where it leads. */
  readonly #moves = new Map<string, Step>();
  #lastMove?: string;
  /** The latest test of whether each path exists. */
  readonly #tests = new Map<string, { isNegated: boolean; frame: Frame }>();
  /** The shells in which `set -e` holds. */
  readonly #strict = new Set<number>();

  /** Whether the later step runs only if the earlier one did, without an error. */
  readonly hasSucceeded = ({ frame: earlier }: Where, { frame: later }: Where): boolean =>
    earlier !== undefined &&
    (isChained(earlier)
      ? earlier.chain === later?.chain
      : this.#strict.has(earlier.shell) && !earlier.conditional);

  step(step: Step): void {
    const { program, args, cwd, frame } = step;
    const words = (): string => args.map(({ value }) => value).join(" ");
    if (program === "cd" || program === "pushd") {
      const target = args.find(({ value }) => !value.startsWith("-"));
      this.#lastMove = target && joinPath(cwd, target.value);
      if (this.#lastMove && this.#moves.size < MOST_ARRIVALS) this.#moves.set(this.#lastMove, step);
      return;
    }
    if (program === "test" || program === "[")
      this.tests(
        args.flatMap(({ value }) => (value === "]" ? [] : value)),
        step,
      );
    // As in `cd build || exit`.
    if (/^(?:exit|return|die|fail|continue)$/.test(program) && frame.conditional)
      this.#moves.delete(this.#lastMove ?? "");
    if (program !== "echo") this.#lastMove = undefined;
    if (program === "set" && /(?:^| )-[a-z]*e|-o errexit/.test(words())) this.#strict.add(frame.shell);
    if (program === "set" && /\+[a-z]*e|\+o errexit/.test(words())) this.#strict.delete(frame.shell);
    if (program === "shopt" || program === "setopt") this.matchesDots ||= /dotglob|glob_?dots/i.test(words());
  }

  tests(words: string[], { cwd, frame }: Site): void {
    const isNegated = words[0] === "!";
    const [operator = "", path, ...more] = words.slice(isNegated ? 1 : 0);
    if (/^-[efsr]$/.test(operator) && path && more.length === 0 && this.#tests.size < MOST_ARRIVALS)
      this.#tests.set(joinPath(cwd, path), { isNegated, frame });
  }

  /**
   * Whether a step runs only if a file is not there yet, as in `[ -f .env ] || cp …`. The walk does not say which
   * branch of an `if` a step is in, so that is taken to be the first, or for a step that `setsUp` the fitting one.
   */
  runsIfAbsent(path: string, { frame }: Where, setsUp: boolean): boolean {
    const test = this.#tests.get(path);
    if (!test || !frame?.conditional) return false;
    if (!isChained(test.frame))
      return test.frame.depth > 0 && frame.depth >= test.frame.depth && (test.isNegated || setsUp);
    return frame.chain !== undefined && test.isNegated === (frame.chain === test.frame.chain);
  }

  made(path: string, isWritten = false): void {
    const paths = isWritten ? this.#written : this.#made;
    if (paths.size < MOST_ARRIVALS) paths.add(path);
  }

  /** Whether a step may be a loop's, and no earlier step has made a folder at the path. */
  mayRepeatOnto(path: string, { frame }: Where): boolean {
    if (!frame?.conditional || isChained(frame)) return false;
    return ![...this.#made].some((made) => isWithin(made, path));
  }

  hasWritten(path: string): boolean {
    return this.#written.has(joinPath("/", path));
  }

  /** Whether it lies in a folder that an earlier step made under a name that is not known. */
  hasMade(path: string): boolean {
    return [...this.#made].some((folder) => !isKnown(baseName(folder)) && isWithin(path, folder));
  }

  arrived(arrival: Arrival): void {
    if (this.#arrivals.length < MOST_ARRIVALS) this.#arrivals.push(arrival);
    else this.isOverrun ||= arrival.by !== "copy";
    this.made(arrival.to);
  }

  /** Where a step would run if the `cd` before it failed, when nothing stops it from running there. */
  folderIfNotEntered(where: Where): string | undefined {
    const move = this.#moves.get(where.cwd);
    if (
      !move ||
      this.hasSucceeded(move, where) ||
      (this.#strict.has(move.frame.shell) && !isChained(move.frame))
    )
      return undefined;
    return [...this.#made].some((path) => isWithin(path, where.cwd)) ? undefined : move.cwd;
  }

  /** Where the links that earlier steps make will lead. */
  throughLinks(path: string, follows: boolean): string[] {
    return this.#arrivals.length > 0 ? this.#trace(path, follows, true).map((each) => each.path) : [];
  }

  /** The paths that `path` will be another name for, or will hold. */
  #trace(path: string, follows: boolean, onlyLinks = false): Traced[] {
    const traced: Traced[] = [{ path, isInside: false, before: this.#arrivals.length }];
    for (let before = this.#arrivals.length - 1; before >= 0; before--) {
      const { from, to, by } = this.#arrivals[before]!;
      if (by === "copy" || (onlyLinks && by !== "link")) continue;
      // If the destination is a folder, it goes inside.
      for (const place of [to, `${to}/${baseName(from)}`]) {
        for (const later of traced.filter((each) => each.before > before)) {
          const rest = beyond(later.path, place);
          const isLinkItself = by === "link" && (rest === "above" || (rest === "" && !follows));
          if (rest === undefined || isLinkItself) continue;
          const found = { path: rest === "above" ? from : from + rest, isInside: rest === "above", before };
          if (traced.length >= MOST_TRACED) this.isOverrun = true;
          else if (!traced.some((each) => each.path === found.path && each.before === before))
            traced.push(found);
        }
      }
    }
    return traced.slice(1);
  }

  /** The questions that together say what one about the disk as it will be would find. */
  asOfNow(question: LossQuestion, where: Where): LossQuestion[] {
    const less = (asked: LossQuestion, before?: number): LossQuestion => {
      const gone = this.#arrivals
        .slice(0, before)
        .filter(({ by, from }) => by === "move" && isKnown(from) && beyond(asked.path, from) !== undefined)
        .filter((each) => this.hasSucceeded(each.where, where));
      return gone.length > 0 ? { ...asked, except: gone.map(({ from }) => from) } : asked;
    };
    const traced = this.#trace(question.path, question.follows ?? false).flatMap(
      ({ path, isInside, before }) => {
        if (isInside && !question.tree && !question.find) return [];
        const find = question.find && { words: question.find.words };
        return less({ ...question, path, find, mirrors: undefined }, before);
      },
    );
    return [less(question), ...traced];
  }

  /** Whether an earlier step set this file aside under that name. */
  wasSetAside(path: string, as: string): boolean {
    return this.#arrivals.some(({ from, to, by }) => by !== "link" && from === path && to === as);
  }

  /** Whether a file was copied first. The copy is then all there is of it, as if it had been moved. */
  leaveToCopy(path: string, where: Where): boolean {
    const copy = this.#arrivals.find((each) => each.by === "copy" && each.from === path);
    if (!copy || !this.hasSucceeded(copy.where, where)) return false;
    copy.by = "move";
    return true;
  }
}
