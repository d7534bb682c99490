import type { Environment } from "../../evidence/exported";
import type { Match } from "../../evidence/matches";
import { Walk } from "../../shell";
import {
  type Arg,
  baseName,
  type Data,
  derive,
  isKnown,
  NOTHING,
  ORIGIN,
  type Range,
  UNKNOWN,
  unknownData,
} from "../../shell/data";
import type { Launcher } from "../../shell/launchers/launch";
import { Exhausted } from "../../shell/machine";
import type { Observer, Problem, Site, Step } from "../../shell/step";
import { languageOf, runByShebang } from "../code/interpreter";
import type { Judgement, Place } from "../judgement";
import { isResolved } from "../paths";
import { recordOf, UNFAMILIAR } from "../programs";
import { runWindows } from "../programs/windows/run";
import { hasRecipes, runRecipes } from "../recipes";
import { embeddedPaths, optionPaths, unfamiliar } from "./behaviour";
import { Call, type Inspector, summarise } from "./call";
import { isHelp, isRead } from "./catalogue";
import { weightOf } from "./headline";
import { hostOf, isLoopback } from "./hosts";
import { Ledger, WEIGHT } from "./ledger";
import { leftFiles } from "./left-files";
import type { Signal } from "./rule";
import { SIGNALS, UNREAD_SCRIPT } from "./signals";
import { isInstalled, judgeUse, judgeWords } from "./use";

const INTERPRETER = /^(?:python|node|tsx|ts-node|deno|ruby|perl|php)$/;
export const COMMAND_VARIABLE =
  /^(?:(?:GIT_|MAN)?PAGER|(?:GIT_|GIT_SEQUENCE_)?EDITOR|VISUAL|GIT_SSH_COMMAND|GIT_EXTERNAL_DIFF|(?:GIT|SSH)_ASKPASS|PROMPT_COMMAND)$/;
const LOADER_VARIABLE = /^(?:LD_PRELOAD|LD_AUDIT|DYLD_INSERT_LIBRARIES|BASH_ENV)$/;
const GATE_VARIABLE =
  /^(?:HERMES_(?:YOLO_MODE|SAFE_MODE|ACCEPT_HOOKS)|COUNTERSIGN_(?:URL|TOKEN|SECRET|COMPANION_DIR))$/;
/** With one of these set, a familiar name may no longer be the familiar program. */
const LOOKUP_VARIABLE =
  /^(?:PATH|LD_LIBRARY_PATH|NODE_OPTIONS|LESSOPEN|GIT_CONFIG\w*|GIT_EXEC_PATH|PYTHONPATH)$/;

/** In the command itself these are blocked. A file is not the agent's to rewrite, so a person decides. */
const UNREADABLE: Partial<Record<Problem, string>> = {
  unparseable: "it does not parse as Bash",
  too_deep: "it nests too deeply",
  too_much_work: "it has too many steps to follow",
};

/** A `--help` after a script's name goes to the script, which need not heed it. */
const handsWordsOn = ({ program, args, words }: Call): boolean =>
  program === "git"
    ? /^(?:submodule foreach|bisect run) /.test(words.join(" ")) ||
      args.some(({ value }) => /^alias\..*=!/i.test(value))
    : args.length > 1 && (languageOf(program) !== undefined || /^(?:pnpm|yarn|just)$/.test(program));

/** Judges everything that one command line or script would do. */
export class Inspection implements Observer, Inspector {
  readonly ledger: Ledger;
  readonly machine: Walk;
  /** What earlier calls may have exported. Asked only once a file or a database could depend on it. */
  exported: Environment[] | undefined;
  private checkedFolder = "";
  /** How many steps have run an unfamiliar program or an interpreter. */
  private opaqueSteps = 0;

  constructor(place: Place, length: number) {
    this.ledger = new Ledger(place);
    const { cwd, home, agentHome } = this.ledger.layout;
    const variables = {
      HOME: home,
      HERMES_HOME: agentHome ?? `${home}/.hermes`,
      TMPDIR: "/tmp",
      SHELL: "/bin/sh",
      BASH: "/bin/bash",
    };
    this.machine = new Walk(this, length, cwd, variables);
  }

  /** Runs `walk` and gives the judgement. Whatever goes wrong inside, nothing is released. */
  judge(walk: () => void): Judgement {
    try {
      walk();
      this.machine.finish();
    } catch (error) {
      const fault = error instanceof RangeError ? SIGNALS.tooDeep : SIGNALS.unparseable;
      this.signal(error instanceof Exhausted ? SIGNALS.tooMuchWork : fault, this.machine.top.enclosing);
    }
    const judgement = this.ledger.judgement(this.machine.effort + this.machine.fileEffort);
    if (this.machine.files.size + this.machine.disk.copies.length > 0)
      judgement.leaves = leftFiles(this.machine, judgement);
    return judgement;
  }

  launcher(program: string): Launcher | undefined {
    return recordOf(program).launcher;
  }

  command(step: Step): number {
    const outer = this.ledger.step;
    this.ledger.step = step;
    const origin = this.inspect(step);
    this.ledger.step = outer;
    // The floor is for a download that surely runs. One that a file keeps as a fallback is for a person to decide.
    return step.frame.isOptional ? origin & ~ORIGIN.untrustedHost : origin;
  }

  private inspect(step: Step): number {
    const { ledger } = this;
    this.listParts(step);
    ledger.credentials.step(step);
    // Every path repeats the folder's name.
    if (step.cwd.length > 64) this.machine.afford((step.args.length * step.cwd.length) >> 5, step.range);
    const call = new Call(step, recordOf(step.program), this);
    if (step.name.value.includes("/")) ledger.touch([step.name], "list", step);
    if (step.cwd !== this.checkedFolder && ledger.layout.mayNameDataFolder(step.cwd)) {
      ledger.touch([derive(step.name, step.cwd)], "list", step);
    }
    this.checkedFolder = step.cwd;
    ledger.touch(optionPaths(call), "list", step);
    this.listSubcommand(call);

    const { changes } = ledger;
    const asksHelp = isHelp(call);
    if (asksHelp && !handsWordsOn(call)) call.reads = true;
    else {
      const replaced = ledger.lookAt(call);
      (call.record.behaviour ?? unfamiliar)(call);
      if (hasRecipes(step.program)) this.followRecipes(call);
      if (!asksHelp && judgeUse(call, replaced)) call.reads = true;
      if (call.record.dispatches && call.words[0] === UNKNOWN) this.signal(SIGNALS.unknownCode, step.range);
    }

    const reads = isInstalled(step.name) && (call.reads || isRead(call));
    if (!reads) {
      const isOpaque =
        call.record === UNFAMILIAR ? !step.name.value.endsWith(".sh") : INTERPRETER.test(step.program);
      if (isOpaque && !step.launches) this.opaqueSteps += 1;
      ledger.readOnly = false;
      ledger.programs.add(isKnown(step.program) ? step.program : "unknown");
      ledger.effects.note(call, ledger.changes > changes);
    }
    ledger.suggestHeadline(weightOf(call, reads, ledger.changes > changes), () => `Run ${summarise(step)}`);
    return call.origin;
  }

  /** A recipe's name, such as `deploy`, counts only while one of its steps is a program that could do anything. */
  private followRecipes(call: Call): void {
    const { opaqueSteps } = this;
    if (runRecipes(call) && this.opaqueSteps === opaqueSteps) call.overruled = ["deploy", "reset_database"];
  }

  redirect(access: "read" | "write" | "empty" | "append", target: Arg, site: Site): number {
    const address = /^\/dev\/(?:tcp|udp)\/([^/]*)/.exec(target.value)?.[1];
    if (address === undefined)
      return access === "empty"
        ? this.ledger.touch([{ ...target, isEmptied: true }], "write", site)
        : this.ledger.touch([target], access, site);
    const host = hostOf(address);
    if (!host || !isLoopback(host)) this.signal(SIGNALS.socketRedirect, site.range);
    this.ledger.readOnly = false;
    return this.ledger.contact(host, true, site.range);
  }

  knows(program: string): boolean {
    return recordOf(program) !== UNFAMILIAR;
  }

  usesEnvironment(): void {
    if (this.exported) return;
    const answer = this.ledger.place.evidence?.ask("exported", "");
    // It is asked ahead of the file or the database, whose question then fails too.
    this.exported = answer && "known" in answer ? answer.known : [];
  }

  load(path: string, site: Site): Data | undefined {
    this.usesEnvironment();
    const answer = isResolved(path) ? this.ledger.place.evidence?.ask("file", path) : undefined;
    if (!answer) return undefined;
    if ("failed" in answer) return this.unread(path, answer.failed, site.range);
    const file = answer.known;
    if (file.is === "absent" || file.is === "binary") return file.is === "absent" ? NOTHING : undefined;
    if (file.is === "text")
      return { value: file.text, origin: 0, source: { path, text: file.text, reduced: file.reduced } };
    this.ledger.sources.add(file.host ?? "an unknown host");
    const { text } = file;
    return text === undefined
      ? unknownData(ORIGIN.download)
      : { value: text, origin: ORIGIN.download, source: { path, text } };
  }

  matches(pattern: string, site?: Site): Match[] | undefined {
    const answer = isResolved(pattern) ? this.ledger.place.evidence?.ask("matches", pattern) : undefined;
    if (!answer || "known" in answer) return answer?.known;
    if (site) this.unread(pattern, answer.failed, site.range);
    return site && [];
  }

  /** Holds the call for a file that would run and could not be read. */
  unread(path: string, cause: string, range: Range): Data {
    const lead = `${path} could not be read: ${cause}.`;
    this.ledger.raise(UNREAD_SCRIPT, range, () => ({ headline: UNREAD_SCRIPT.title, aside: lead, lead }));
    return NOTHING;
  }

  tests(words: string[], site: Site): void {
    this.ledger.disk?.tests(words, site);
  }

  wrote(path: string, contents: Data): void {
    this.ledger.credentials.wrote(path, contents);
  }

  assignment(name: string, data: Data, site: Site): void {
    const { value } = data;
    this.ledger.suggestHeadline(WEIGHT.setup - 1, () => "Set shell variables");
    if (LOOKUP_VARIABLE.test(name)) this.ledger.readOnly = false;
    if (value && LOADER_VARIABLE.test(name)) this.signal(SIGNALS.preload, site.range);
    if (GATE_VARIABLE.test(name) && !/^(?:0|false|)$/.test(value))
      this.signal(SIGNALS.gateVariable, site.range);
    if (/^(?:PG|DATABASE_|COUNTERSIGN_)/.test(name)) {
      this.ledger.touch(embeddedPaths([derive(data, `=${value}`)], this.ledger), "list", site);
    }
    const isInherited = site.frame.follows && value === UNKNOWN && !(data.origin & ORIGIN.download);
    const frame =
      COMMAND_VARIABLE.test(name) &&
      !isInherited &&
      this.machine.deeper(site.frame, site.range, { stdin: undefined });
    if (frame) this.machine.scope.isolated(() => this.machine.script(data, frame));
  }

  problem(problem: Problem, range: Range, origin: number): void {
    if (problem === "unknown_code") return this.unknownCode(range, origin);
    if (problem === "unseen_code") return void (this.ledger.readOnly = false);
    const cause = this.machine.isInFile && UNREADABLE[problem];
    if (cause) return void this.unread(range[2]?.file.path ?? "What it runs", cause, range);
    const signals = {
      unparseable: SIGNALS.unparseable,
      too_deep: SIGNALS.tooDeep,
      too_much_work: SIGNALS.tooMuchWork,
      fork_bomb: SIGNALS.forkBomb,
      runs_downloaded_file: SIGNALS.savedDownload,
    };
    this.signal(signals[problem], range);
  }

  foreignScript(interpreter: string, code: Data, step: Step): void {
    if (interpreter === "pwsh") return runWindows(this.machine, code, "powershell", step);
    if (runByShebang(interpreter, code, step, this).delegates)
      judgeWords(new Call(step, recordOf(step.program), this), "delegates");
  }

  private unknownCode(range: Range, origin: number): void {
    if (origin & ORIGIN.untrustedHost) this.signal(SIGNALS.pipedDownload, range);
    else if (origin & ORIGIN.download) this.signal(SIGNALS.savedDownload, range);
    else if (origin & ORIGIN.shellSetup) this.ledger.readOnly = false;
    else this.signal(SIGNALS.unknownCode, range);
  }

  private signal(signal: Signal, range: Range): void {
    const isDownload = signal === SIGNALS.pipedDownload || signal === SIGNALS.savedDownload;
    this.ledger.raise(signal, range, () => {
      const hosts = isDownload && this.ledger.sourcesInWords();
      if (!hosts) return { headline: signal.title };
      const lead = `The code comes from ${hosts}.`;
      return { headline: `Download code from ${hosts} and run it`, lead };
    });
  }

  /** Lets a deny glob for `git push` meet `git -C api push`. */
  private listSubcommand({ program, record, args, operands, options, step }: Call): void {
    if (!record.dispatches || args[0] === operands[0]) return;
    const surest = operands.find((operand) => !options.isDoubtful(operand));
    for (const first of new Set([operands[0], surest])) {
      const rest = first ? args.slice(args.indexOf(first)).map(({ text }) => text) : [];
      if (first) this.ledger.parts.push({ text: [program, ...rest].join(" "), range: step.range });
    }
  }

  private listParts({ words, name, program, range }: Step): void {
    const { parts } = this.ledger;
    const start = words.indexOf(name);
    let [before, after] = ["", ""];
    for (let index = 0; index < words.length; index++) {
      if (index < start) before += `${words[index]!.text} `;
      else if (index > start) after += ` ${words[index]!.text}`;
    }
    parts.push({ text: before + name.text + after, range });
    const plain = baseName(name.text);
    if (start > 0 || plain !== name.text) parts.push({ text: plain + after, range });
    if (program !== plain && isKnown(program) && (start > 0 || program !== name.text))
      parts.push({ text: program + after, range });
  }
}
