import type { Assignment, Command } from "unbash";
import { followCommand } from "./branches/builtins";
import { either, forEachChoice, jump, variablesIn } from "./branches/paths";
import { applyBuiltin, assignWord, callFunction, findFunction, functionKey } from "./builtins";
import {
  type Arg,
  baseName,
  concat,
  type Data,
  isKnown,
  isSure,
  NOTHING,
  ORIGIN,
  type Range,
  tail,
  UNKNOWN,
  unknownData,
} from "./data";
import { expandSingle, expandWord, walkSubstitutions } from "./expand";
import { runByName, runScript } from "./files/run";
import { isFoundTool, likelyCommand } from "./files/tools";
import { launcherFor } from "./launchers";
import type { Launch } from "./launchers/launch";
import type { Machine } from "./machine";
import { predictOutput } from "./output";
import { exportKey } from "./parameters";
import { withRedirects } from "./redirects";
import { UNSURE } from "./scope";
import { type Frame, programName, rangeIn, type Step } from "./step";
import { withTraps } from "./traps";

const DECLARES = /^(?:local|declare|typeset)$/;

/** Walks one simple command: its expansions, assignments and redirections, then the command itself. */
export function walkSimple(machine: Machine, node: Command, frame: Frame): Data {
  if (!frame.follows) return walkOnce(machine, node, frame);
  const name = node.name?.text ?? "";
  if (DECLARES.test(name)) declareLocals(machine, node);
  const isMessage =
    /^(?:echo|printf)$/.test(name) && !frame.captured && !frame.concurrent && node.redirects.length === 0;
  const names = isMessage ? [] : [functionKey(name), ...variablesOf(node)];
  return forEachChoice(machine, frame, names, () => walkOnce(machine, node, frame));
}

function variablesOf({ name, prefix, suffix }: Command): string[] {
  const names = /^(?:shift|getopts)$/.test(name?.text ?? "") ? ["@"] : variablesIn(name?.text ?? "");
  for (const item of [...prefix, ...suffix]) {
    if (item.type === "Assignment" && item.append) names.push(item.name);
    const text = "text" in item ? item.text : item.type === "HereDoc" ? "" : (item.target?.text ?? "");
    for (const each of variablesIn(text)) names.push(each);
  }
  return names;
}

function declareLocals({ scope, locals }: Machine, { args }: Command): void {
  const outer = locals.at(-1);
  if (!outer || args.some(({ text }) => /^-\w*[gfFp]/.test(text))) return;
  for (const arg of args) {
    const name = arg.type === "Assignment" ? arg.name : arg.value;
    if (outer.has(name) || !/^\w+$/.test(name)) continue;
    outer.set(name, scope.get(name));
    if (arg.type !== "Assignment") scope.set(name, /^-\w*[aA]/.test(args[0]!.text) ? [] : [NOTHING]);
  }
}

function walkOnce(machine: Machine, node: Command, frame: Frame): Data {
  const { scope } = machine;
  const range = rangeIn(frame, node);
  const words = node.name ? expandWord(machine, node.name, frame) : [];
  for (const item of node.suffix) {
    if (item.type === "Assignment") words.push(assign(machine, item, frame));
    else if (item.type === "Word") for (const arg of expandWord(machine, item, frame)) words.push(arg);
  }
  const run = (inner: Frame): Data => {
    const assignments = node.prefix.filter((item) => item.type === "Assignment");
    const names = words.length > 0 ? assignments.flatMap(({ name }) => [name, exportKey(name)]) : [];
    const before = names.map((name) => [name, scope.get(name)] as const);
    const written = assignments.map((assignment) => assign(machine, assignment, frame));
    if (scope.ended) return NOTHING;
    if (words.length === 0) {
      if (frame.follows)
        scope.outcome = {
          ok:
            assignments.some(({ text }) => /\$\(|`/.test(text)) || node.redirects.length > 0
              ? undefined
              : true,
        };
      // `$(< file)` prints the file.
      return inner.stdin !== frame.stdin && inner.stdin ? { ...inner.stdin, file: false } : NOTHING;
    }
    for (const { name } of assignments) scope.set(exportKey(name), [NOTHING]);
    const output = runCommand(machine, words, inner, range, written);
    for (const [name, values] of before) scope.set(name, values);
    return output;
  };
  return withRedirects(
    machine,
    node.redirects,
    frame,
    range,
    run,
    node.redirects.length > 0 && printsNothing(words),
  );
}

const printsNothing = (words: Arg[]): boolean =>
  words.length < 3 && /^(?:|:|true|echo -n|cat \/dev\/null)$/.test(words.map(({ value }) => value).join(" "));

/** Runs a function of that name, the program, or both where it is not sure that the function is defined. */
function runCommand(machine: Machine, words: Arg[], frame: Frame, range: Range, prefix: Arg[]): Data {
  const called = findFunction(machine, words[0]!);
  if (!called) return runWords(machine, words, frame, range, prefix);
  const call = (): Data => callFunction(machine, called, words.slice(1), frame);
  const run = (): Data => runWords(machine, words, frame, range, prefix);
  const isDoubted = called.frame.follows
    ? !isSure(machine.scope.get(functionKey(called.name))![0]!) && machine.observer.knows?.(called.name)
    : called.frame.conditional;
  if (!isDoubted && called.frame.shell === frame.shell) return call();
  return frame.follows ? either(machine, frame, [call, run]) : concat(call(), run());
}

function assign(machine: Machine, node: Assignment, frame: Frame): Arg {
  machine.spend(2);
  const { name, value, index, append } = node;
  const range = rangeIn(frame, node);
  if (index) walkSubstitutions(machine, index, frame);
  const given =
    value.type === "Word"
      ? [expandSingle(machine, value, frame)]
      : value.elements.flatMap((element) => {
          if (!frame.follows || !/^\[.+?\]=/.test(element.text)) return expandWord(machine, element, frame);
          const pair = expandSingle(machine, element, frame);
          const end = pair.value.indexOf("]=");
          return { ...tail(pair, end + 2), key: pair.value.slice(1, end) };
        });
  const first = given[0];
  let values: readonly Data[] = given;
  if (index) values = [unknownData(first?.origin)];
  else if (append) {
    const old = machine.scope.get(name) ?? [unknownData()];
    if (!machine.afford(old.length, range)) values = [unknownData()];
    else values = value.type === "Word" ? [concat(old[0] ?? NOTHING, first!)] : old.concat(given);
  }
  machine.scope.set(name, values);
  if (machine.scope.get("set -a")) machine.scope.set(exportKey(name), [NOTHING]);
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
  const { scope } = machine;
  const before = scope.outcome.ok;
  scope.outcome = UNSURE;
  const likely = frame.follows && name.value.startsWith(UNKNOWN) && likelyCommand(machine, words);
  if (likely) return runWords(machine, likely, frame, range, prefix);
  if (frame.isDormant && words.some(({ value }) => !isKnown(value))) return unknownData();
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
    if (!isFoundTool(name, frame)) machine.observer.problem("unknown_code", range, name.origin);
  }

  const launch = (machine.observer.launcher?.(program) ?? launcherFor(program))?.(step, machine);
  if (launch) {
    step.args = launch.own;
    step.launches = true;
  }
  const origin = machine.observer.command(step);
  if (launch) {
    const output = follow(machine, launch, step, origin);
    if (frame.follows && program === "exec") jump(machine, "exit", 1, undefined);
    return output;
  }
  applyBuiltin(machine, step);
  const printed = runByName(machine, step);
  if (printed) return printed;
  machine.disk.note(step);
  const output = predictOutput(machine, step, origin);
  if (frame.follows) scope.outcome = { ok: followCommand(machine, step, before) };
  return output;
}

function follow(machine: Machine, launch: Launch, step: Step, origin: number): Data {
  const { scope } = machine;
  const frame = machine.deeper(step.frame, step.range, launch.frame);
  if (!frame) return unknownData();
  const run = (): Data => {
    for (const word of launch.environment ?? []) assignWord(machine, word, step);
    for (const folder of launch.folders ?? []) machine.changeFolder(folder, step.range);
    if (launch.positional && !launch.file) scope.set("@", launch.positional);
    let output = NOTHING;
    for (const words of launch.commands ?? []) {
      if (!machine.afford(words.length, step.range)) break;
      output = concat(output, runWords(machine, words, frame, step.range));
    }
    for (const script of launch.scripts ?? []) {
      const inner = { ...frame, enclosing: step.range };
      const name =
        launch.file && (/[*?]/.test(launch.file.value) ? (script.source?.path ?? "") : launch.file.value);
      const invocation = { name, args: launch.positional, isSourced: launch.sameShell };
      output = concat(
        output,
        launch.file ? runScript(machine, script, inner, invocation) : machine.script(script, inner),
      );
    }
    return output;
  };
  const output = launch.sameShell ? run() : scope.isolated(() => withTraps(machine, run));
  if (!launch.frame?.remote && origin === 0) return output;
  return { value: output.value || UNKNOWN, origin: output.origin | origin };
}
