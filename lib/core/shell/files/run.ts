// Runs a file of shell, or a recipe's line, as a script of its own.
import { PROJECT_BIN } from "../../evidence/matches";
import { landing } from "../branches/paths";
import {
  type Arg,
  baseName,
  concat,
  type Data,
  derive,
  ENV_FILE,
  isKnown,
  joinPath,
  NOTHING,
  ORIGIN,
  UNKNOWN,
  unknownData,
} from "../data";
import type { Machine } from "../machine";
import { exportKey } from "../parameters";
import { UNSURE } from "../scope";
import { type Frame, programName, type Step } from "../step";
import { withTraps } from "../traps";

export const SHELL_NAMES = "sh bash zsh dash ksh ash mksh rbash fish csh tcsh";
/** A file may run itself this often with the same arguments, as when it sets a variable first. */
const MOST_REENTRIES = 2;
const INHERITED = /^(?:HOME|PATH|PWD|SHELL|BASH|TMPDIR|HERMES_HOME)$/;
const HIDDEN_VALUE = new RegExp(`(\\w+)=${UNKNOWN}(?=$|;)`, "gm");
/** What is installed there is judged by its name and arguments, like any other program. */
const INSTALLED =
  /^(?:\/usr(?:\/local)?|\/opt\/(?:homebrew|local)|\/snap|\/nix\/.+|\/home\/linuxbrew\/.+)?\/s?bin\/|^\/usr\/lib|\/node_modules\/\.bin\/|\/vendor\/bin\/|\/(?:\.?venv[\w.-]*|\.?env|\.tox|\.nox|\.?virtualenvs|\.(?:nvm|pyenv|rbenv|asdf|cargo|bun|deno|volta|sdkman)|\w*conda3?|miniforge3)\/(?:.+\/)?(?:bin|shims)\//;

export const isInstalled = (path: string): boolean => INSTALLED.test(path) && !path.endsWith(".sh");

/** Whether it was the session, and no installer, that put this file among a project's installed programs. */
export const isHandwritten = ({ observer, disk }: Machine, path: string): boolean =>
  PROJECT_BIN.test(path) &&
  (disk.copies.some(({ from, to }) => path === to || path === `${to}/${baseName(from)}`) ||
    observer.matches?.(path)?.[0]?.isHandwritten === true);

export interface Invocation {
  /** The file as it was named, which becomes `$0`. */
  name?: string;
  /** Without them, a sourced file keeps those of its caller. */
  args?: readonly Data[];
  isSourced?: boolean;
}

/** Walks `body` with its branches followed. What is written in the command itself goes on whatever it does. */
export function followed(machine: Machine, outer: Frame, isOnDisk: boolean, body: () => Data): Data {
  const output = (isOnDisk ? machine.withinFile(outer.enclosing, body) : body()) ?? unknownData();
  if (!outer.follows) machine.scope.ended = false;
  return output;
}

/** Walks `body` as a shell of its own. Any step may end it early, so it is never sure to succeed. */
export function asProcess(machine: Machine, body: () => Data): Data {
  const { scope } = machine;
  let fails = false;
  const output = scope.isolated(() => {
    const printed = withTraps(machine, () => landing(machine, "exit", body));
    fails = !scope.ended && scope.outcome.ok === false;
    return printed;
  });
  if (fails) scope.outcome = { ok: false };
  return output;
}

function startShell(machine: Machine, { name = "sh", args }: Invocation): void {
  const { scope } = machine;
  machine.spend(scope.variables.size / 16);
  for (const [variable, values] of scope.variables) {
    const isOwn = values && /^\w+$/.test(variable) && !INHERITED.test(variable);
    if (isOwn && !scope.get(exportKey(variable))) scope.set(variable, undefined);
  }
  for (const option of ["set -a", "set -u"]) scope.set(option, undefined);
  scope.setText("0", name);
  scope.set("@", args);
}

function source(machine: Machine, code: Data, frame: Frame, { args }: Invocation): Data {
  const { scope } = machine;
  const positional = scope.get("@");
  if (!scope.get("0")) scope.setText("0", "bash");
  scope.set("@", args ?? positional);
  const output = landing(machine, "return", () => machine.script(code, frame));
  if (args) scope.set("@", positional);
  if (code.source?.reduced !== "secrets") return output;
  const keptIn = code.source.path;
  for (const [, name] of code.value.matchAll(HIDDEN_VALUE)) scope.set(name!, [{ ...unknownData(), keptIn }]);
  scope.setText(ENV_FILE, keptIn);
  return output;
}

/** Walks a text of shell as a file: with its own arguments, and only down the branches that they can take. */
export function runScript(machine: Machine, code: Data, outer: Frame, invocation: Invocation): Data {
  const { scope, running } = machine;
  const { name, args, isSourced } = invocation;
  if (code.origin & ORIGIN.download && (name !== undefined || code.source)) {
    machine.observer.problem("runs_downloaded_file", outer.enclosing, code.origin);
    if (!code.source) return unknownData();
  }
  if (code.origin & ORIGIN.edited) machine.observer.problem("unknown_code", outer.enclosing, 0);
  const key = [scope.cwd, code.source?.path ?? code.value, ...(args ?? []).map(({ value }) => value)].join(
    "\0",
  );
  if (running.filter((each) => each === key).length >= MOST_REENTRIES) {
    if (outer.concurrent && !outer.conditional && name)
      machine.observer.problem("fork_bomb", outer.enclosing, 0);
    scope.outcome = UNSURE;
    return unknownData();
  }
  const text = code.source
    ? { ...code, origin: code.origin & ~(ORIGIN.download | ORIGIN.untrustedHost) }
    : code;
  const frame = { ...outer, follows: true, script: name, shell: isSourced ? outer.shell : outer.shell + 1 };
  const walk = (): Data => {
    if (isSourced) {
      const caller = scope.get("BASH_SOURCE");
      scope.setText("BASH_SOURCE", name ?? "");
      const walkSourced = (): Data => source(machine, text, frame, invocation);
      const output = outer.follows ? walkSourced() : withTraps(machine, walkSourced);
      scope.set("BASH_SOURCE", caller);
      return output;
    }
    return asProcess(machine, () => {
      startShell(machine, invocation);
      scope.setText("BASH_SOURCE", name ?? "");
      scope.outcome = UNSURE;
      return machine.script(text, frame);
    });
  };
  running.push(key);
  try {
    return followed(machine, outer, code.source !== undefined, walk);
  } finally {
    running.pop();
  }
}

/** The words of a `#!` line, from the program on. */
export function shebangOf(text: string): string[] {
  const words = /^#![ \t]*(\S.{0,255})/.exec(text)?.[1]!.trim().split(/\s+/) ?? ["sh"];
  if (programName(words[0]!) !== "env") return words;
  const start = words.findIndex(
    (word, index) => index > 0 && !/^-|=/.test(word) && words[index - 1] !== "-u",
  );
  return start < 0 ? ["sh"] : words.slice(start);
}

function runExecutable(machine: Machine, contents: Data, file: Arg, step: Step): Data {
  const frame = machine.deeper(step.frame, step.range, { enclosing: step.range });
  if (!frame) return unknownData();
  // Runners such as `uv run` take a file with no first line by its ending.
  const byEnding = /\.py$/.test(file.value) ? "python" : /\.[cm]?[jt]s$/.test(file.value) ? "node" : "sh";
  const words = contents.value.startsWith("#!") ? shebangOf(contents.value) : [byEnding];
  const interpreter = programName(words[0]!);
  if (SHELL_NAMES.split(" ").includes(interpreter))
    return runScript(machine, contents, frame, { name: file.value, args: step.args });
  if (contents.origin & ORIGIN.download)
    machine.observer.problem("runs_downloaded_file", step.range, contents.origin);
  // As in `#!/usr/bin/env -S uv run --script` and `#!/usr/bin/make -f`.
  else if (/^(?:uv|npx|pnpm|bunx|poetry|pipx|deno|make|just)$/.test(interpreter)) {
    const runner = interpreter === "uv" && !words.includes("python") ? ["uv", "run", "python"] : words;
    return machine.command(
      [...runner.map((word) => derive(file, word)), file, ...step.args],
      frame,
      step.range,
    );
  } else machine.observer.foreignScript(interpreter, contents, step);
  return unknownData();
}

/** Where a name could lead: to its own path, or into a folder that the command put on PATH. */
function candidates(machine: Machine, name: Arg): Arg[] {
  if (name.value.includes("/") || name.value.endsWith(".py")) return [name];
  const folders = machine.scope.text("PATH")?.split(":", 16) ?? [];
  return folders
    .filter((folder) => folder && isKnown(folder))
    .map((folder) => derive(name, `${folder}/${name.value}`));
}

/** Follows a command that is a script. Nothing if it is none, or cannot be seen. */
export function runByName(machine: Machine, step: Step): Data | undefined {
  if (step.name.value.includes("/") && !isInstalled(joinPath(step.cwd, step.name.value)))
    machine.unforeseen.check(step.name, step, true);
  for (const file of candidates(machine, step.name)) {
    const scripts = machine.loadAll(file, step, (path) => isInstalled(path) && !isHandwritten(machine, path));
    if (scripts.length > 0)
      return scripts.map((each) => runExecutable(machine, each, file, step)).reduce(concat, NOTHING);
  }
  return undefined;
}
