// What a shell command changes. Whatever is not known for certain is a gap, never a guess.
import { Inspection } from "../../risk/commands/inspection";
import { resolvePath } from "../../risk/paths";
import { isWithin } from "../../risk/paths/glob";
import { optionalText, requiredText } from "../../risk/tools/arguments";
import type { Call } from "../../risk/types";
import { type Arg, type Data, isKnown, joinPath, setOf } from "../../shell/data";
import type { Observer, Site, Step } from "../../shell/step";
import { absolutePath, type Draft, NotUndoable, quoted, TOO_MANY_PLACES } from "../draft";
import { WRITES, writesOneOf } from "../effects";
import type { Arrival, PathPattern } from "../places";
import { UNDO_LIMITS } from "../types";
import { CarefulWalk, IN_BACKGROUND } from "./careful-walk";
import { type Effects, opening, PROGRAMS, type Reach } from "./programs";
import { whyNotCovered } from "./wording";

const STREAM = /^\/dev\/(?:null|zero|std(?:in|out|err)|tty|fd\/\d+)$/;
const PLAIN_ECHO = /^echo ((?:[\w ,.:=/@%+-]|'[^'\\]*'|"[^"\\$`!]*")*) > ?[\w./-]+$/;
const SYSTEM_FOLDER = /^(?:\/usr)?\/bin\//;
/** They run their command at once, here, and as this user. */
const WRAPPERS = setOf("command builtin env time timeout nice stdbuf");
const SHELLS = setOf("sh bash dash");
const SETS_VARIABLES = setOf(
  "read mapfile readarray getopts let unset declare typeset local shift source . eval",
);
/** Enough to know that the limit is passed, though some may be repeats. */
const MOST_PATHS = 4 * UNDO_LIMITS.places;

const FILLS_FOLDER =
  "A step that is not followed may move files into the folder that it makes, and an undo could delete their only copy.";
const MOVES_UNKNOWN =
  "Which files it moves is only known once it runs, and an undo could delete their only copy.";

class Planner implements Observer {
  readonly draft: Draft = { places: [], gaps: [] };
  readonly walk: CarefulWalk;
  /** Paths that earlier steps change, without their wildcards. */
  readonly #earlier: { path: string; step: Site & { program?: string }; arrival?: Arrival }[] = [];
  #inspection?: Inspection;
  #pathsSeen = 0;

  constructor(
    private readonly text: string,
    private readonly place: Pick<Call, "cwd" | "home">,
  ) {
    this.walk = new CarefulWalk(this, text, place.cwd, place.home);
  }

  command(step: Step): number {
    const { program, name, args, launches, frame } = step;
    if (frame.remote) return 0;
    const isItself = name.value.replace(SYSTEM_FOLDER, "") === program;
    if (SETS_VARIABLES.has(program) || (program === "printf" && args[0]?.value === "-v"))
      this.walk.areVariablesCertain = false;
    const known = isItself && !launches && PROGRAMS.get(program);
    if (known) {
      known(step, this.#effectsOf(step));
      const steering = [name, ...args.filter(({ value }) => /^-[\w-]*$/.test(value))];
      if (!steering.every((word) => this.walk.isCertain(word, frame))) this.problem();
    } else if (program === "cd" || program === "pushd" || program === "popd") this.#enter(step);
    else if (
      launches ? !(isItself && this.#isPlainLaunch(step)) : program === "shopt" || !this.#reads(step)
    ) {
      if (this.#earlier.some(({ step }) => step.program === "mkdir")) throw new NotUndoable(FILLS_FOLDER);
      this.#gap(whyNotCovered(step));
    }
    return 0;
  }

  redirect(access: "read" | "write" | "append", target: Arg, site: Site): number {
    if (/^\/dev\/(?:tcp|udp)\//.test(target.value)) this.#gap("Data that was sent cannot be recalled.");
    else if (access !== "read" && !site.frame.remote) {
      const echoed = access === "write" ? this.#echoed(site) : undefined;
      this.#change([target], site, opening(echoed === undefined ? WRITES : writesOneOf(echoed)));
    }
    return 0;
  }

  /** What a whole command of the form `echo WORDS > FILE` writes, where every shell would agree. */
  #echoed({ range, frame }: Site): string | undefined {
    const words = frame.base === undefined ? undefined : PLAIN_ECHO.exec(this.walk.written(range))?.[1];
    const text = words
      ?.trim()
      .replace(/'([^']*)'|"([^"]*)"| +/g, (_, single, double) => single ?? double ?? " ");
    return text === undefined || text.startsWith("-") ? undefined : `${text}\n`;
  }

  assignment(name: string, value: Data, site: Site): void {
    this.walk.noteAssignment(name, value, site);
    if (/^(?:PATH|LD_\w+|DYLD_\w+|BASH_ENV|GLOBIGNORE)$/.test(name)) {
      this.#gap(`It sets ${name}, so its steps may not do what they usually do.`);
    }
  }

  problem(): void {
    this.#gap(
      "Part of the command is only known once it runs, so what that part changes cannot be put back.",
    );
  }

  foreignScript(): void {
    this.problem();
  }

  #gap(why: string): void {
    if (this.draft.gaps.length === 0) this.draft.gaps.push(why);
  }

  /** By the same rules as the score. */
  #reads(step: Step): boolean {
    const inspection = (this.#inspection ??= new Inspection(
      { ...this.place, trustedHosts: [] },
      this.text.length,
    ));
    inspection.ledger.readOnly = true;
    inspection.command(step);
    return inspection.ledger.readOnly;
  }

  #isPlainLaunch({ program, args, words }: Step): boolean {
    if (SHELLS.has(program)) return /^-[eux]*c$/.test(words[1]?.value ?? "");
    return WRAPPERS.has(program) && args.every(({ value }) => !value.startsWith("-"));
  }

  /** A `cd` that fails leaves the next steps where they were, so the host checks that it will not. */
  #enter(step: Step): void {
    const [target, ...rest] = step.args;
    const isPlain = step.program === "cd" && target && rest.length === 0 && !target.value.startsWith("-");
    const folder = isPlain && this.#certain(target, step);
    this.walk.noteMove(step.frame);
    if (!folder || folder.glob) return void (this.walk.isFolderCertain = false);
    const entered = joinPath("/", folder.path);
    const makers = this.#earlier.filter(({ path }) => isWithin(entered, path));
    if (makers.some(({ step }) => step.program !== "mkdir")) this.walk.isFolderCertain = false;
    else if (!this.#earlier.some(({ path, step }) => step.program === "mkdir" && isWithin(path, entered)))
      this.draft.places.push({ entered });
  }

  #certain(arg: Arg, { cwd, frame }: Site): PathPattern | undefined {
    if (++this.#pathsSeen > MOST_PATHS) throw new NotUndoable(TOO_MANY_PLACES);
    const { walk } = this;
    const path =
      walk.isCertain(arg, frame) && absolutePath(arg.value, walk.isFolderCertain ? cwd : undefined);
    return path ? { path, ...(walk.isPattern(arg) && { glob: true }) } : undefined;
  }

  /** Notes a gap if the path is not certain. */
  #pathOf(arg: Arg, site: Site): PathPattern | undefined {
    const found = this.#certain(arg, site);
    if (this.walk.hasRepeats)
      this.#gap("It has a loop or a function, whose steps may reach more files than it names.");
    if (found) return found;
    const what = quoted(arg.range ? this.walk.written(arg.range) : arg.text, "one of its paths");
    this.#gap(
      this.walk.isCertain(arg, site.frame)
        ? `The folder that ${what} is in is not known beforehand, so no copy of it can be kept.`
        : `Which file ${what} means is only known once it runs, so no copy of it can be kept.`,
    );
    return undefined;
  }

  /** Marks the arrivals that a step goes on to use, and gives the part of its path that has no wildcard. */
  #revisit({ path, glob }: PathPattern, step: Site): string {
    const fixed = joinPath("/", glob ? path.replace(/\/[^/]*[*?[].*/s, "/") : path);
    for (const earlier of this.#earlier) {
      const meets = isWithin(fixed, earlier.path) || (glob && isWithin(earlier.path, fixed));
      if (earlier.arrival && earlier.arrival.by !== "copy" && meets && earlier.step !== step)
        earlier.arrival.revisited = true;
    }
    return fixed;
  }

  #note(found: PathPattern, step: Site, arrival?: Arrival): void {
    this.#earlier.push({ path: this.#revisit(found, step), step, arrival });
  }

  #change(args: Arg[], site: Site, reach: Reach): void {
    for (const arg of args) {
      const found = arg.value === "" || STREAM.test(arg.value) ? undefined : this.#pathOf(arg, site);
      if (!found) continue;
      this.#note(found, site);
      this.draft.places.push({ ...found, ...reach });
    }
  }

  #effectsOf(step: Step): Effects {
    const gap = (why = whyNotCovered(step)): void => this.#gap(why);
    const single = (arg: Arg): string | undefined => {
      const found = this.#pathOf(arg, step);
      if (found?.glob)
        gap(
          `The names that ${step.program} will write depend on a wildcard, so they are not known beforehand.`,
        );
      return found?.glob ? undefined : found?.path;
    };
    return {
      gap,
      isCertain: (word) => this.walk.isCertain(word, step.frame),
      changes: (paths, reach) => this.#change(paths, step, reach),
      readsWith: (args) => args.every(({ value }) => isKnown(value)) && this.#reads({ ...step, args }),
      makes: (arg, suffix) => {
        const path = single(arg);
        if (path) this.draft.places.push({ path: path + suffix, shallow: true, does: WRITES });
      },
      arrives: (args, target, how) => {
        const [destination, sources] = [single(target), args.flatMap((arg) => this.#pathOf(arg, step) ?? [])];
        if (how.by === "move" && sources.length < args.length) throw new NotUndoable(MOVES_UNKNOWN);
        if (!destination || sources.length === 0) return;
        const arrival: Arrival = { destination, sources, ...how };
        // A link that has just arrived may be moved or copied on.
        for (const source of sources) this.#revisit(source, step);
        this.#note({ path: destination }, step, arrival);
        this.draft.places.push(arrival);
      },
    };
  }
}

export function draftCommand({ args, cwd, home }: Call): Draft {
  if (args.background && args.background !== "false") throw new NotUndoable(IN_BACKGROUND);
  const workdir = optionalText(args, "workdir");
  const folder = workdir ? resolvePath(workdir, { cwd, home, trustedHosts: [] }) : cwd;
  const text = requiredText(args, "command");
  const planner = new Planner(text, {
    cwd: folder?.startsWith("/") ? folder : undefined,
    home: home?.startsWith("/") ? home : undefined,
  });
  planner.walk.whole(text);
  return planner.draft;
}
