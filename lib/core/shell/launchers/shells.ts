import { type Arg, ENV_FILE, isKnown, joinWords, tail, UNKNOWN } from "../data";
import { SHELL_NAMES } from "../files/run";
import type { Machine } from "../machine";
import type { Step } from "../step";
import { setTrap } from "../traps";
import { type Launch, type Launcher, scriptFromInput } from "./launch";

const STANDARD_INPUT = /^(?:-|\/dev\/stdin|\/dev\/fd\/0|\/proc\/self\/fd\/0)$/;

/** What a shell runs when it is given this file. */
function scriptIn(file: Arg, step: Step, machine: Machine): Pick<Launch, "scripts" | "file"> | undefined {
  if (STANDARD_INPUT.test(file.value)) return { scripts: scriptFromInput(step) };
  if (file.contents) return { scripts: [file.contents] };
  machine.unforeseen.check(file, step);
  const scripts = machine.loadAll(file, step);
  return scripts.length > 0 ? { scripts, file } : undefined;
}

const shell: Launcher = (step, machine): Launch | undefined => {
  const { args } = step;
  let [index, letters] = [0, ""];
  for (; /^[-+]./.test(args[index]?.value ?? ""); index++) {
    const { value } = args[index]!;
    if (value === "--") {
      index++;
      break;
    }
    if (value === "--version" || value === "--help") return undefined;
    if (value === "--command") letters += "c";
    else if (/^-[^-]/.test(value)) letters += value;
    if (/^(?:--rcfile|--init-file|[-+][a-zA-Z]*[oO])$/.test(value)) index++;
  }
  const [own, first] = [args.slice(0, index), args[index]];
  const frame = { shell: step.frame.shell + 1 };
  if (letters.includes("n") && !letters.includes("i")) return { own: args };
  if (letters.includes("c"))
    return { own, scripts: first ? [first] : [], positional: args.slice(index + 2), frame };
  if (!first || letters.includes("s")) {
    const scripts = scriptFromInput(step);
    const launch = { own, scripts, positional: args.slice(index), frame: { ...frame, stdin: undefined } };
    return scripts.length > 0 ? launch : undefined;
  }
  const scripts = scriptIn(first, step, machine);
  // `bash "$file"` says no more than `"$file"` does.
  if (!scripts && !machine.isInFile && first.value === UNKNOWN)
    machine.observer.problem("unknown_code", step.range, 0);
  return scripts && { own: args, ...scripts, positional: args.slice(index + 1), frame };
};

const source: Launcher = (step, machine) => {
  const [file, ...rest] = step.args[0]?.value === "--" ? step.args.slice(1) : step.args;
  const scripts = file && scriptIn(file, step, machine);
  // A file that cannot be found may set any variable.
  if (file && !scripts && !isKnown(file.value)) machine.scope.setText(ENV_FILE, UNKNOWN);
  const positional = scripts?.file && rest.length > 0 ? rest : undefined;
  return scripts && { own: step.args, ...scripts, positional, sameShell: true };
};

export const SHELLS: Record<string, Launcher> = {
  [SHELL_NAMES]: shell,
  "source .": source,
  eval: ({ args }) => {
    const words = args[0]?.value === "--" ? args.slice(1) : args;
    return { own: [], scripts: [joinWords(words)], sameShell: true };
  },
  trap: ({ args, frame, range }, machine) => {
    const action = args[args[0]?.value === "--" ? 1 : 0];
    if (!action || args.length === 1 || action.value.startsWith("-")) return undefined;
    const inner = machine.deeper(frame, range, { enclosing: range, conditional: true });
    if (inner) setTrap(machine, action, inner);
    return { own: [] };
  },
  alias: ({ args, frame }) => ({
    own: [],
    frame: { isDormant: frame.follows },
    scripts: args
      .filter(({ value }) => /^[\w.-]+=/.test(value))
      .map((arg) => tail(arg, arg.value.indexOf("=") + 1)),
  }),
  "at batch": (step) => ({ own: step.args, scripts: scriptFromInput(step), frame: { stdin: undefined } }),
};
