import type { Assignment, Command } from "unbash";
import { applyBuiltin, assignWord, callFunction, findFunction } from "./builtins";
import {
  type Arg,
  baseName,
  concat,
  type Data,
  isKnown,
  NOTHING,
  ORIGIN,
  type Range,
  UNKNOWN,
  unknownData,
} from "./data";
import { expandSingle, expandWord, walkSubstitutions } from "./expand";
import { launcherFor } from "./launchers";
import type { Launch } from "./launchers/launch";
import { runFile } from "./launchers/shells";
import type { Machine } from "./machine";
import { predictOutput } from "./output";
import { withRedirects } from "./redirects";
import { type Frame, programName, rangeIn, type Step } from "./step";

/** Walks one simple command: its expansions, assignments and redirections, then the command itself. */
export function walkSimple(machine: Machine, node: Command, frame: Frame): Data {
  const range = rangeIn(frame, node);
  const words = node.name ? expandWord(machine, node.name, frame) : [];
  for (const item of node.suffix) {
    if (item.type === "Assignment") words.push(assign(machine, item, frame));
    else if (item.type === "Word") for (const arg of expandWord(machine, item, frame)) words.push(arg);
  }
  return withRedirects(machine, node.redirects, frame, range, (inner) => {
    const assignments = node.prefix.filter((item) => item.type === "Assignment");
    const before = assignments.map(({ name }) => [name, machine.scope.get(name)] as const);
    const written = assignments.map((assignment) => assign(machine, assignment, frame));
    // `$(< file)` prints the file.
    if (words.length === 0) return inner.stdin !== frame.stdin && inner.stdin ? inner.stdin : NOTHING;
    const called = findFunction(machine, words[0]!);
    let output = called ? callFunction(machine, called, words.slice(1), inner) : NOTHING;
    const surelyDefined = called && !called.frame.conditional && called.frame.shell === frame.shell;
    if (!surelyDefined) output = concat(output, runWords(machine, words, inner, range, written));
    for (const [name, values] of before) machine.scope.set(name, values);
    return output;
  });
}

function assign(machine: Machine, node: Assignment, frame: Frame): Arg {
  machine.spend(2);
  const { name, value, index, append } = node;
  const range = rangeIn(frame, node);
  if (index) walkSubstitutions(machine, index, frame);
  const given =
    value.type === "Word"
      ? [expandSingle(machine, value, frame)]
      : value.elements.flatMap((element) => expandWord(machine, element, frame));
  const first = given[0];
  let values: readonly Data[] = given;
  if (index) values = [unknownData(first?.origin)];
  else if (append) {
    const old = machine.scope.get(name) ?? [unknownData()];
    if (!machine.afford(old.length, range)) values = [unknownData()];
    else values = value.type === "Word" ? [concat(old[0] ?? NOTHING, first!)] : old.concat(given);
  }
  machine.scope.set(name, values);
  if (first) machine.observer.assignment(name, first, machine.site(frame, range));
  return {
    value: `${name}=${first?.value ?? ""}`,
    text: `${name}=${first?.text ?? ""}`,
    origin: first?.origin ?? 0,
    assigned: true,
    range,
  };
}

/** Reports a command to the observer, then follows whatever it runs in turn. */
export function runWords(
  machine: Machine,
  words: Arg[],
  frame: Frame,
  range: Range,
  prefix: Arg[] = [],
): Data {
  const name = words[0];
  if (!name) return NOTHING;
  machine.spend(1 + words.length);
  const args = words.slice(1);
  const program = programName(name.value);
  const step: Step = {
    cwd: machine.scope.cwd,
    home: machine.home,
    range,
    frame,
    program,
    name,
    args,
    words: prefix.length > 0 ? prefix.concat(words) : words,
    launches: false,
  };
  const file = baseName(name.value);
  if (!isKnown(file) || name.origin & ORIGIN.decoded || (file !== "[" && /[*?[]/.test(file))) {
    machine.observer.problem("unknown_code", range, name.origin);
  }

  const launch = (machine.observer.launcher?.(program) ?? launcherFor(program))?.(step, machine);
  if (launch) {
    step.args = launch.own;
    step.launches = true;
  }
  const origin = machine.observer.command(step);
  if (launch) return follow(machine, launch, step, origin);
  applyBuiltin(machine, step);
  const script = name.value.includes("/") ? machine.load(name, step) : undefined;
  return script ? runFile(machine, script, step) : predictOutput(machine, step, origin);
}

function follow(machine: Machine, launch: Launch, step: Step, origin: number): Data {
  const { scope } = machine;
  const frame = machine.deeper(step.frame, step.range, launch.frame);
  if (!frame) return unknownData();
  const run = (): Data => {
    for (const word of launch.environment ?? []) assignWord(machine, word, step);
    for (const folder of launch.folders ?? []) machine.changeFolder(folder, step.range);
    if (launch.positional) scope.set("@", launch.positional);
    let output = NOTHING;
    for (const words of launch.commands ?? []) {
      if (!machine.afford(words.length, step.range)) break;
      output = concat(output, runWords(machine, words, frame, step.range));
    }
    for (const script of launch.scripts ?? []) {
      output = concat(output, machine.script(script, { ...frame, enclosing: step.range }));
    }
    return output;
  };
  const output = launch.sameShell ? run() : scope.isolated(run);
  if (!launch.frame?.remote && origin === 0) return output;
  return { value: output.value || UNKNOWN, origin: output.origin | origin };
}
