import { type Arg, type Data, joinWords, ORIGIN, tail, unknownData } from "../data";
import type { Machine } from "../machine";
import { programName, type Step } from "../step";
import { type Launch, type Launcher, scriptFromInput } from "./launch";

const SHELL_NAMES = "sh bash zsh dash ksh ash mksh rbash fish csh tcsh";
const STANDARD_INPUT = /^(?:-|\/dev\/stdin|\/dev\/fd\/0|\/proc\/self\/fd\/0)$/;

/** The scripts to walk when a shell runs this file. */
function scriptIn(file: Arg, step: Step, machine: Machine): Data[] | undefined {
  if (STANDARD_INPUT.test(file.value)) return scriptFromInput(step);
  if (file.contents) return [file.contents];
  const contents = machine.load(file, step);
  if (contents && contents.origin & ORIGIN.download) {
    machine.observer.problem("runs_downloaded_file", step.range, contents.origin);
    return undefined;
  }
  return contents && contents.value.length > 1 ? [contents] : undefined;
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
  return scripts && { own: args, scripts, positional: args.slice(index + 1), frame };
};

const source: Launcher = (step, machine) => {
  const scripts = step.args[0] && scriptIn(step.args[0], step, machine);
  return scripts && { own: step.args, scripts, sameShell: true };
};

/** Follows a file that is run by its path. */
export function runFile(machine: Machine, contents: Data, step: Step): Data {
  if (contents.origin & ORIGIN.download) {
    machine.observer.problem("runs_downloaded_file", step.range, contents.origin);
    return unknownData();
  }
  const shebang = /^#! ?(?:\S{0,64}env (?:-S )?)?(\S{1,64})/.exec(contents.value)?.[1];
  const interpreter = shebang ? programName(shebang) : "sh";
  const frame = machine.deeper(step.frame, step.range, { shell: step.frame.shell + 1 });
  if (!frame || contents.value.length <= 1) return unknownData();
  if (!SHELL_NAMES.split(" ").includes(interpreter)) {
    machine.observer.foreignScript(interpreter, contents, step);
    return unknownData();
  }
  return machine.scope.isolated(() => {
    machine.scope.set("@", step.args);
    return machine.script(contents, frame);
  });
}

export const SHELLS: Record<string, Launcher> = {
  [SHELL_NAMES]: shell,
  "source .": source,
  eval: ({ args }) => {
    const words = args[0]?.value === "--" ? args.slice(1) : args;
    return { own: [], scripts: [joinWords(words)], sameShell: true };
  },
  trap: ({ args }) => {
    const action = args[args[0]?.value === "--" ? 1 : 0];
    return action && args.length > 1 && !action.value.startsWith("-")
      ? { own: [], scripts: [action] }
      : undefined;
  },
  alias: ({ args }) => ({
    own: [],
    scripts: args
      .filter(({ value }) => /^[\w.-]+=/.test(value))
      .map((arg) => tail(arg, arg.value.indexOf("=") + 1)),
  }),
  "at batch": (step) => ({ own: step.args, scripts: scriptFromInput(step), frame: { stdin: undefined } }),
};
