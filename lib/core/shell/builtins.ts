import { landing } from "./branches/paths";
import {
  type Arg,
  type Data,
  ENV_FILE,
  guessed,
  isKnown,
  isSingle,
  joinPath,
  joinWords,
  NOTHING,
  tail,
  UNKNOWN,
  unknownData,
} from "./data";
import { followed } from "./files/run";
import type { Machine, ShellFunction } from "./machine";
import { grammar, Options } from "./options";
import { exportKey } from "./parameters";
import { UNSURE, type Values } from "./scope";
import type { Frame, Step } from "./step";

const READ = grammar("-a -d -i -n -N -p -t -u");
const FOLDER_STACK = "pushd stack";
const CALL_COST = 32;
/** A file's function that calls itself is followed this deep with its arguments, and then once without them. */
const MOST_RECURSION = 3;
/** As in `export $(xargs < .env)`. */
const NAMES_ENV_FILE = /^[$`].*?[\s<]([\w./-]*\.env[\w.-]*)/;
const ASSIGNMENT = new RegExp(`^(\\w+|${ENV_FILE})=`);

export const functionKey = (name: string): string => `${name}()`;

/** Applies what a builtin does to the shell itself. */
export function applyBuiltin(machine: Machine, step: Step): void {
  const { scope } = machine;
  const { args, range, frame } = step;
  switch (step.program) {
    case "pushd":
    case "cd": {
      if (step.program === "pushd")
        scope.set(FOLDER_STACK, [
          { value: scope.cwd, origin: 0 },
          ...(scope.get(FOLDER_STACK)?.slice(0, 16) ?? []),
        ]);
      const target = args.find(({ value }) => !/^-[-LPe@n]/.test(value))?.value ?? machine.home;
      return machine.changeFolder(target === "-" ? (scope.text("OLDPWD") ?? UNKNOWN) : target, range);
    }
    case "popd":
      machine.changeFolder(scope.text(FOLDER_STACK) ?? UNKNOWN, range);
      return scope.set(FOLDER_STACK, scope.get(FOLDER_STACK)?.slice(1));
    case "read":
    case "mapfile":
    case "readarray": {
      const options = new Options(args, step.program === "read" ? READ : grammar("-d -n -O -s -u"));
      const names = [...options.operands, ...options.values("-a")];
      const line = names.length === 1 ? onlyLine(frame.stdin) : unknownData(frame.stdin?.origin);
      for (const { value } of names) scope.set(value, guessed([line]));
      return;
    }
    case "printf":
      if (args[0]?.value === "-v" && args[1]) scope.set(args[1].value, [unknownData(joinWords(args).origin)]);
      return;
    case "export":
    case "declare":
    case "typeset":
    case "local":
    case "readonly":
      for (const arg of args) {
        const isExported = step.program === "export" || /^-\w*x/.test(args[0]!.value);
        if (!arg.assigned) assignWord(machine, arg, step, isExported);
        if (isExported) scope.set(exportKey(arg.value.split("=", 1)[0]!), [NOTHING]);
      }
      return;
    case "unset":
      for (const { value } of args) {
        scope.set(functionKey(value), undefined);
        if (value !== "HOME") scope.set(value, [NOTHING]);
      }
      return;
    case "set": {
      const start =
        args[0] && !/^[-+]/.test(args[0].value) ? 0 : args.findIndex(({ value }) => value === "--") + 1 || -1;
      if (start >= 0) scope.set("@", args.slice(start));
      const switches = args
        .slice(0, start < 0 ? undefined : start)
        .map(({ value }) => value)
        .join(" ");
      if (/-\w*(?:a|o allexport)/.test(switches)) scope.set("set -a", [NOTHING]);
      if (/-\w*u|-\w*o nounset/.test(switches)) scope.set("set -u", [NOTHING]);
      return;
    }
    case "shift": {
      const positional = scope.get("@");
      if (!positional || !machine.afford(positional.length, range)) return scope.set("@", undefined);
      const count = Number(args[0]?.value ?? 1);
      if (!frame.follows) return scope.set("@", positional.slice(count || 1));
      // A word that may be several is still there after one of them has gone.
      const several = positional.slice(0, count).findIndex((word) => !isSingle(word));
      return scope.set(
        "@",
        Number.isNaN(count) ? undefined : positional.slice(several < 0 ? count : several),
      );
    }
  }
}

/** Makes the assignment in a word of the form NAME=value, as `env` and `export` do. */
export function assignWord(machine: Machine, word: Arg, step: Step, isExported = true): void {
  const name = ASSIGNMENT.exec(word.value)?.[1];
  if (!name) {
    const file = isKnown(word.value) ? undefined : NAMES_ENV_FILE.exec(word.text.slice(0, 300))?.[1];
    return file === undefined ? undefined : machine.scope.setText(ENV_FILE, joinPath(step.cwd, file));
  }
  const value = tail(word, name.length + 1);
  if (isExported) machine.scope.set(exportKey(name), [NOTHING]);
  machine.scope.set(name, [value]);
  machine.observer.assignment(name, value, step);
}

/** What `read` gets. A file search gives one line with a gap, which stands for every line. */
function onlyLine(stdin: Data | undefined): Data {
  const line = stdin && stdin.value.length < 4096 ? stdin.value.trim() : UNKNOWN;
  return { value: line.includes("\n") ? UNKNOWN : line, origin: stdin?.origin ?? 0 };
}

export function findFunction(machine: Machine, name: Arg): ShellFunction | undefined {
  if (machine.functions.length === 0 || !isKnown(name.value)) return undefined;
  return machine.functions[Number(machine.scope.text(functionKey(name.value)))];
}

export function callFunction(
  machine: Machine,
  called: ShellFunction,
  args: Arg[] | undefined,
  from: Frame,
): Data {
  const range = called.frame.enclosing;
  const { scope, locals } = machine;
  const { base, source, enclosing, holes, follows, script } = called.frame;
  const { running } = called;
  const isFollowed = follows && args && running.length < MOST_RECURSION;
  const key = isFollowed ? args.map(({ value }) => value).join("\0") : UNKNOWN;
  if (running.includes(key)) {
    if (from.concurrent) machine.observer.problem("fork_bomb", range, 0);
    scope.outcome = UNSURE;
    return unknownData();
  }
  // A file's steps are charged as they are walked, and most of a function's are skipped.
  if (called.called && !machine.afford((follows ? 0 : called.size * 4) + CALL_COST, range))
    return unknownData();
  const frame = machine.deeper(from, range, {
    base,
    source,
    enclosing,
    holes,
    follows,
    script,
    concurrent: false,
  });
  if (!frame) return unknownData();
  if (follows && args && !from.follows) machine.usedLibraries.add(script);
  const outer = new Map<string, Values>([["@", scope.get("@")]]);
  scope.set("@", follows && !isFollowed ? undefined : args);
  if (script !== from.script) {
    outer.set("BASH_SOURCE", scope.get("BASH_SOURCE"));
    scope.setText("BASH_SOURCE", script ?? "");
  }
  called.called = true;
  running.push(key);
  locals.push(outer);
  try {
    const walk = (): Data => machine.node(called.body, frame);
    return follows
      ? followed(machine, from, source !== undefined, () => landing(machine, "return", walk))
      : walk();
  } finally {
    running.pop();
    locals.pop();
    for (const [name, values] of outer) scope.set(name, values);
    if (!follows) scope.outcome = UNSURE;
  }
}
