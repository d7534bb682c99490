// What a shell command changes. Whatever is not known for certain is a gap, never a guess.
import { Inspection } from "../../risk/commands/inspection";
import { resolvePath } from "../../risk/paths";
import { isWithin } from "../../risk/paths/glob";
import { optionalText, requiredText } from "../../risk/tools/arguments";
import type { Call } from "../../risk/types";
import { type Arg, type Data, isKnown, joinPath, setOf } from "../../shell/data";
import type { Observer, Site, Step } from "../../shell/step";
import { absolutePath, type Draft, NotUndoable, ONLY_IN_WORKSPACE, quoted, TOO_MANY_PLACES } from "../draft";
import { WRITES, writesOneOf } from "../effects";
import type { Arrival, PathPattern } from "../places";
import { UNDO_LIMITS } from "../types";
import { CarefulWalk, IN_BACKGROUND } from "./careful-walk";
import { readGitStep } from "./git";
import { type Effects, opening, PROGRAMS, type Reach } from "./programs";
import { actsElsewhere, runsCode, whyBeyondWorkspace, whyUnknown } from "./wording";

const STREAM = /^\/dev\/(?:null|zero|std(?:in|out|err)|tty|fd\/\d+)$/;
const PLAIN_ECHO = /^echo ((?:[\w ,.:=/@%+-]|'[^'\\]*'|"[^"\\$`!]*")*) > ?[\w./-]+$/;
const SYSTEM_FOLDER = /^(?:\/usr)?\/bin\//;
/** They run their command at once, here, and as this user. */
const WRAPPERS = setOf("command builtin env time timeout nice stdbuf");
const SHELLS = setOf("sh bash dash");
const SETS_VARIABLES = setOf(
  "read mapfile readarray getopts let unset declare typeset local shift source . eval",
);
const REPEATS = "It has a loop or a function, whose steps may reach more files than it names";
/** Enough to know that the limit is passed, though some may be repeats. */
const MOST_PATHS = 4 * UNDO_LIMITS.places;

class Planner implements Observer {
  readonly draft: Draft = { places: [], gaps: [] };
  /** Then a file that is written may be the only copy of one that was moved, and must not go without a tick. */
  movesUnknown = false;
  readonly walk: CarefulWalk;
  /** Paths that earlier steps change, without their wildcards. */
  readonly #earlier: { path: string; step: Site & { program?: string }; arrival?: Arrival }[] = [];
  #inspection?: Inspection;
  #pathsSeen = 0;
  #firstGap?: string;
  #firstUnknown?: string;
  #isGitRedirected = false;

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
      if (!(isItself && program === "git" && this.#followGit(step))) this.#notFollowed(step);
    }
    return 0;
  }

  #notFollowed(step: Step): void {
    const beyond = whyBeyondWorkspace(step);
    if (beyond) this.#gap(beyond);
    if (actsElsewhere(step)) return this.#gap(`${whyUnknown(step)}, so it cannot be put back.`);
    this.draft.runsCode ||= runsCode(step);
    this.#unknown(whyUnknown(step), step);
  }

  /** False if it is not one of the commands whose targets are known. */
  #followGit(step: Step): boolean {
    const { walk } = this;
    const isPlain = step.words.every((word) => walk.isCertain(word, step.frame));
    if (!isPlain || this.#isGitRedirected) return false;
    const place = readGitStep(step, walk.isFolderCertain ? step.cwd : undefined);
    if (place) this.draft.places.push(place);
    if (place && walk.hasRepeats) this.#unknown(REPEATS, step);
    return place !== undefined;
  }

  redirect(access: "read" | "write" | "empty" | "append", target: Arg, site: Site): number {
    if (/^\/dev\/(?:tcp|udp)\//.test(target.value)) this.#gap("Data that was sent cannot be recalled.");
    else if (access !== "read" && !site.frame.remote) {
      const echoed = access !== "append" ? this.#echoed(site) : undefined;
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
      this.#unknown(`It sets ${name}, and its steps may not do what they usually do`, site);
    }
    this.#isGitRedirected ||= /^GIT_(?:DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|CONFIG\w*|\w+_PATHSPECS)$/.test(
      name,
    );
  }

  problem(): void {
    this.#unknown("Part of the command is only known once it runs");
  }

  foreignScript(): void {
    this.problem();
  }

  /** What no checkpoint covers is said first. */
  get gaps(): string[] {
    return [this.#firstGap ?? this.#firstUnknown ?? []].flat();
  }

  #gap(why: string): void {
    this.#firstGap ??= why;
  }

  /** A step whose targets are not known gets a checkpoint of where the call starts, and of where the step runs. */
  #unknown(cause: string, site?: Site): void {
    const folders = [this.place.cwd, this.walk.isFolderCertain ? site?.cwd : undefined].flatMap(
      (folder) => (folder && absolutePath(folder, undefined)) || [],
    );
    this.draft.places.push(...folders.map((checkpoint) => ({ checkpoint })));
    this.#firstUnknown ??= `${cause}, ${folders.length > 0 ? ONLY_IN_WORKSPACE : "so it cannot be put back."}`;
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
    if (this.walk.hasRepeats) this.#unknown(REPEATS, site);
    if (found) return found;
    const what = quoted(arg.range ? this.walk.written(arg.range) : arg.text, "one of its paths");
    this.#unknown(
      this.walk.isCertain(arg, site.frame)
        ? `The folder that ${what} is in is not known beforehand`
        : `Which file ${what} means is only known once it runs`,
      site,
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
    const gap = (cause = whyUnknown(step)): void => this.#unknown(cause, step);
    const single = (arg: Arg): string | undefined => {
      const found = this.#pathOf(arg, step);
      if (found?.glob) gap(`The names that ${step.program} will write depend on a wildcard`);
      return found?.glob ? undefined : found?.path;
    };
    return {
      gap,
      cannotUndo: (why) => this.#gap(why),
      isCertain: (word) => this.walk.isCertain(word, step.frame),
      changes: (paths, reach) => this.#change(paths, step, reach),
      readsWith: (args) => args.every(({ value }) => isKnown(value)) && this.#reads({ ...step, args }),
      makes: (arg, suffix) => {
        const path = single(arg);
        if (path) this.draft.places.push({ path: path + suffix, shallow: true, does: WRITES });
      },
      arrives: (args, target, how) => {
        const [destination, sources] = [single(target), args.flatMap((arg) => this.#pathOf(arg, step) ?? [])];
        this.movesUnknown ||= how.by === "move" && sources.length < args.length;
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
  const { draft, gaps, movesUnknown } = planner;
  return { ...draft, gaps, places: draft.places.filter((place) => !movesUnknown || "checkpoint" in place) };
}
