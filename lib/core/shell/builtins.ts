import { type Arg, type Data, isKnown, joinWords, NOTHING, tail, UNKNOWN, unknownData } from "./data";
import type { Machine, ShellFunction } from "./machine";
import { grammar, Options } from "./options";
import type { Frame, Step } from "./step";

const READ = grammar("-a -d -i -n -N -p -t -u");
const FOLDER_STACK = "pushd stack";
const CALL_COST = 32;

export const functionKey = (name: string): string => `${name}()`;

/** Applies what a builtin does to the shell itself. */
export function applyBuiltin(machine: Machine, step: Step): void {
  const { scope } = machine;
  const { args, range, frame } = step;
  switch (step.program) {
    case "pushd":
    case "cd": {
      if (step.program === "pushd") scope.setText(FOLDER_STACK, scope.cwd);
      const target = args.find(({ value }) => !/^-[-LPe@n]/.test(value))?.value ?? machine.home;
      return machine.changeFolder(target === "-" ? (scope.text("OLDPWD") ?? UNKNOWN) : target, range);
    }
    case "popd":
      machine.changeFolder(scope.text(FOLDER_STACK) ?? UNKNOWN, range);
      return scope.set(FOLDER_STACK, undefined);
    case "read":
    case "mapfile":
    case "readarray": {
      const options = new Options(args, step.program === "read" ? READ : grammar("-d -n -O -s -u"));
      const names = [...options.operands, ...options.values("-a")];
      const line = names.length === 1 ? onlyLine(frame.stdin) : unknownData(frame.stdin?.origin);
      for (const { value } of names) scope.set(value, [line]);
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
      for (const arg of args) if (!arg.assigned) assignWord(machine, arg, step);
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
      return;
    }
    case "shift": {
      const positional = scope.get("@");
      if (!positional || !machine.afford(positional.length, range)) return scope.set("@", undefined);
      return scope.set("@", positional.slice(Number(args[0]?.value) || 1));
    }
  }
}

/** Makes the assignment in a word of the form NAME=value, as `env` and `export` do. */
export function assignWord(machine: Machine, word: Arg, step: Step): void {
  const name = /^(\w+)=/.exec(word.value)?.[1];
  if (!name) return;
  const value = tail(word, name.length + 1);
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
  if (called.running) {
    if (from.concurrent) machine.observer.problem("fork_bomb", range, 0);
    return unknownData();
  }
  if (called.called && !machine.afford(called.size * 4 + CALL_COST, range)) return unknownData();
  const { base, enclosing, holes } = called.frame;
  const frame = machine.deeper(from, range, { base, enclosing, holes, concurrent: false });
  if (!frame) return unknownData();
  const outer = machine.scope.get("@");
  machine.scope.set("@", args);
  called.called = called.running = true;
  const output = machine.node(called.body, frame);
  called.running = false;
  machine.scope.set("@", outer);
  return output;
}
