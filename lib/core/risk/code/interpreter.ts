// What an interpreter's command line runs.
import { type Arg, byName, type Data, derive, isKnown, joinPath, ORIGIN, tail } from "../../shell/data";
import { isHandwritten } from "../../shell/files/run";
import { joined } from "../../shell/files/disk";
import type { Step } from "../../shell/step";
import { type Behaviour, unfamiliar } from "../commands/behaviour";
import type { Call, Inspector } from "../commands/call";
import { hostOf } from "../commands/hosts";
import { applyCode, type Outcome, type Start } from "./apply";
import { candidatesFor } from "./evaluate/modules";
import { isForeign, judgeForeignCode } from "./foreign";
import { isWellKnown } from "./library/names";
import type { Language } from "./syntax/tree";

const LANGUAGES = byName<Language>({
  "python pypy ipython": "python",
  "node tsx ts-node vite-node babel-node esno jiti zx bun deno": "javascript",
});
const INSTALLED = /\/(?:node_modules|site-packages|dist-packages)\//;
/** Python's debuggers, profilers and launchers, which run the script that they are given. */
const RUNS_A_SCRIPT =
  /^(?:i?pdb|cProfile|profile|trace|debugpy|pyinstrument|kernprof|scalene|viztracer|torchrun|torch\.distributed\.\w+|deepspeed|spark-submit)$/;
/** These do so after `run` or `launch`. */
const MAY_RUN_A_SCRIPT = /^(?:coverage|memray|mprof|streamlit|accelerate)$/;
const NOT_FOLLOWED: Outcome = { reads: false, delegates: true };

/** A script may start itself, as when it does its work in a child process. */
const MOST_REENTRIES = 2;
/** The files that are running, innermost last. */
const running = new WeakMap<Inspector, (string | undefined)[]>();

export const languageOf = (program: string): string | undefined =>
  LANGUAGES.get(program) ?? (isForeign(program) ? program : undefined);

type Details = Partial<Start>;

function inspect(program: string, code: Data, details: Details, step: Step, inspector: Inspector): Outcome {
  const [language, outer] = [details.language ?? LANGUAGES.get(program), running.get(inspector) ?? []];
  if (details.path && outer.filter((path) => path === details.path).length >= MOST_REENTRIES)
    return NOT_FOLLOWED;
  const judge = (): Outcome | void =>
    language
      ? applyCode(code, { ...details, language }, step, inspector)
      : inspector.ledger.credentials.code(code, () =>
          judgeForeignCode(code, program, step, inspector, details.path === undefined),
        );
  running.set(inspector, [...outer, details.path]);
  const outcome = code.source ? inspector.machine.withinFile(step.range, judge) : judge();
  running.set(inspector, outer);
  return outcome ?? NOT_FOLLOWED;
}

export function runByShebang(program: string, code: Data, step: Step, inspector: Inspector): Outcome {
  return inspect(
    program,
    code,
    { path: code.source?.path ?? joinPath(step.cwd, step.name.value), args: step.args },
    step,
    inspector,
  );
}

function runCode(call: Call, code: Data, details: Details): Outcome {
  const { program, options, step, inspector } = call;
  const isOpaque = code.value.trim().length <= 1 && !isKnown(code.value);
  if (isOpaque || code.origin & ORIGIN.decoded)
    inspector.machine.observer.problem("unknown_code", step.range, code.origin);
  const preloads =
    LANGUAGES.get(program) === "javascript" ? options.values("-r", "--require", "--import", "--preload") : [];
  const given = { preloads: preloads.map(({ value }) => value), ...details };
  const outcome = inspect(program, code, given, step, inspector);
  call.delegates = outcome.delegates;
  return outcome;
}

/** Returns whether the file is there. */
export function runScriptFile(call: Call, file: Arg, args: Arg[], details: Details = {}): boolean {
  const { machine } = call.inspector;
  const path = joinPath(call.step.cwd, file.value);
  const isUrl = /^https?:\/\//.test(file.value);
  const contents = isUrl
    ? undefined
    : INSTALLED.test(path) && !isHandwritten(machine, path)
      ? machine.recall(file)
      : machine.load(file, call.step);
  if (isUrl) call.contact(hostOf(file.value), false);
  if (file.contents) runCode(call, file.contents, { args });
  else if (isUrl || (contents && contents.origin & ORIGIN.download))
    machine.observer.problem("runs_downloaded_file", call.step.range, 0);
  else if (contents && contents.value.length > 1)
    runCode(call, contents, { path: contents.source?.path ?? path, args, ...details });
  else return contents?.source !== undefined;
  return true;
}

/** For a file that the command names, where others are only tried. A bare word may be a subcommand. */
function runNamedFile(call: Call, file: Arg, args: Arg[], details?: Details): boolean {
  const isPath = /[./]/.test(file.value) && !/^\w+:/.test(file.value);
  if (isPath && !INSTALLED.test(joinPath(call.step.cwd, file.value)))
    call.inspector.machine.unforeseen.check(file, call.step);
  return runScriptFile(call, file, args, details);
}

/** Returns whether this tool was given something to run. */
export function runThroughTool(call: Call, tool: string, args: Arg[]): boolean {
  const runs = MAY_RUN_A_SCRIPT.test(tool)
    ? /^(?:run|launch)$/.test(args[0]?.value ?? "")
    : RUNS_A_SCRIPT.test(tool);
  const at = runs ? args.findIndex(({ value }) => value === "-m" || /^[^-].*\.py$/.test(value)) : -1;
  if (at < 0) return false;
  const [first, ...rest] = args.slice(at);
  if (first!.value !== "-m") runNamedFile(call, first!, rest, { language: "python" });
  else if (rest[0]) runModule(call, rest[0], rest.slice(1));
  return true;
}

function runModule(call: Call, module: Arg, args: Arg[]): void {
  if (runThroughTool(call, module.value, args)) return;
  const parts = module.value.split(".");
  if (!/^[\w.]{1,200}$/.test(module.value) || isWellKnown(parts[0]!)) return;
  const extra =
    call
      .variable("PYTHONPATH")
      ?.split(":", 4)
      .filter((each) => each && isKnown(each)) ?? [];
  for (const folder of new Set([".", ...extra, "src"].map((each) => joinPath(call.step.cwd, each)))) {
    const details: Details = {
      language: "python",
      folder,
      preloads: parts.length > 1 ? [parts.slice(0, -1).join(".")] : [],
    };
    const files = [".py", "/__main__.py"].map((end) => derive(module, `${folder}/${parts.join("/")}${end}`));
    if (files.some((file) => runScriptFile(call, file, args, details))) return;
  }
}

/** Python's own options end with `-c` or `-m`, whatever follows. */
function pythonMode({ args, operands }: Call): { mode: string; given: Arg; rest: Arg[] } | undefined {
  const end = operands[0] ? args.indexOf(operands[0]) : args.length;
  const at = args.slice(0, end).findIndex(({ value }) => /^-[a-zA-VYZ]*?[cm]/.test(value));
  const flag = /^-\w*?([cm])/.exec(args[at]?.value ?? "");
  if (!flag) return undefined;
  const isAttached = flag[0] !== args[at]!.value;
  const given = isAttached ? tail(args[at]!, flag[0].length) : args[at + 1];
  return given && { mode: flag[1]!, given, rest: args.slice(at + (isAttached ? 1 : 2)) };
}

function inlineCode(call: Call): Arg[] {
  const { program, options, operands } = call;
  if (program === "deno" || program === "crystal")
    return call.words[0] === "eval" ? operands.slice(1, 2) : [];
  if (program === "php") return options.values("-r");
  if (/^(?:expect|guile|vi|n?vim|ex)$/.test(program)) return options.values("-c", "--cmd");
  const given = options.values("-e", "-E", "--eval", "-eval", "-batch", "--print");
  const takesOperand = LANGUAGES.has(program) && call.has("-p", "-e", "--eval");
  return given.length === 0 && takesOperand ? operands.slice(0, 1) : given;
}

function runInline(call: Call, code: Arg[], args: Arg[]): void {
  const edits = /^(?:perl|ruby)$/.test(call.program)
    ? call.has("-i")
    : /^(?:vi|n?vim|ex|emacs)$/.test(call.program);
  const files = call.operands.filter((operand) => !code.includes(operand));
  call.touch(files, edits ? "edit" : call.has("-n", "-p") ? "read" : "use");
  call.reads = code.map((each) => runCode(call, each, { args }).reads).every(Boolean) && !edits;
}

export const interpreter: Behaviour = (call) => {
  const { program, operands, args, words } = call;
  if (call.step.launches) return void (call.reads = true);
  const language = LANGUAGES.get(program);
  const python = language === "python" ? pythonMode(call) : undefined;
  if (python?.mode === "c") return runInline(call, [python.given], python.rest);
  const code = language === "python" ? [] : inlineCode(call);
  if (code.length > 0)
    return runInline(
      call,
      code,
      operands.filter((operand) => !code.includes(operand)),
    );
  unfamiliar(call);
  if (python) return runModule(call, python.given, python.rest);
  // These only check a file, or run a test suite.
  if (
    program === "node"
      ? call.has("-c", "--check", "--test")
      : /^(?:perl|ruby|php)$/.test(program) && call.has(program === "php" ? "-l" : "-c")
  )
    return;
  const file =
    call.options.value(...(program === "php" ? ["-f"] : [])) ??
    operands[/^(?:run|watch)$/.test(words[0] ?? "") && operands[1] ? 1 : 0];
  const rest = file ? args.slice(args.indexOf(file) + 1) : [];
  if (!file || file.value === "-" || file.value === "/dev/stdin") {
    const { stdin, step, inspector } = call;
    const parts = stdin && inspector.machine.disk.openStream(stdin, step);
    const input = parts ? joined(parts) : stdin;
    if (input && !input.file) call.reads = runCode(call, input, { args: rest }).reads && !input.source;
  } else if (
    !runNamedFile(call, file, rest) &&
    !/\.\w+$/.test(file.value) &&
    !/^(?:bun|deno)$/.test(program) &&
    language
  ) {
    const others =
      language === "python" ? [`${file.value}/__main__.py`] : candidatesFor(file.value, undefined);
    others.some((each) => runScriptFile(call, derive(file, each), rest));
  }
};
