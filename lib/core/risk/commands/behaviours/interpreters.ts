import { type Arg, byName, type Data, derive, isKnown, ORIGIN } from "../../../shell/data";
import type { Language } from "../../code/tokens";
import type { Call } from "../call";
import { hostOf } from "../hosts";
import { type Behaviour, unfamiliar } from "./unfamiliar";

const LANGUAGES = byName<Language>({
  "python pypy ipython": "python",
  "node tsx ts-node bun deno": "javascript",
  // PHP's calls and strings are near enough to Perl's.
  "perl php": "perl",
  ruby: "ruby",
});

export const languageOf = (program: string): Language | undefined => LANGUAGES.get(program);

function inlineCode(call: Call): Arg[] {
  const { program, options, operands } = call;
  if (program === "deno") return call.words[0] === "eval" ? operands.slice(1, 2) : [];
  if (languageOf(program) === "python") return options.values("-c").slice(0, 1);
  if (program === "php") return options.values("-r");
  const given = options.values("-e", "-E", "--eval", "--print");
  const takesOperand = languageOf(program) === "javascript" && call.has("-p", "-e", "--eval");
  return given.length === 0 && takesOperand ? operands.slice(0, 1) : given;
}

function inspect(call: Call, code: Data): boolean {
  const { machine } = call.inspector;
  const language = languageOf(call.program);
  const isOpaque = code.value.trim().length <= 1 && !isKnown(code.value);
  if (isOpaque || code.origin & ORIGIN.decoded)
    machine.observer.problem("unknown_code", call.step.range, code.origin);
  return (
    language !== undefined && call.inspector.inspectCode(code, language, call.step) && isKnown(code.value)
  );
}

function runScriptFile(call: Call, file: Arg): void {
  const { machine } = call.inspector;
  const contents = machine.load(file, call.step);
  const isUrl = /^https?:\/\//.test(file.value);
  if (isUrl) call.contact(hostOf(file.value), false);
  if (file.contents) inspect(call, file.contents);
  else if (isUrl || (contents && contents.origin & ORIGIN.download)) {
    machine.observer.problem("runs_downloaded_file", call.step.range, 0);
  } else if (contents && contents.value.length > 1) inspect(call, contents);
}

const interpreter: Behaviour = (call) => {
  if (call.step.launches) return void (call.reads = true);
  const code = inlineCode(call);
  if (code.length > 0) {
    const files = call.operands.filter((operand) => !code.includes(operand));
    const edits = /^(?:perl|ruby)$/.test(call.program) && call.has("-i");
    call.touch(files, edits ? "write" : call.has("-n", "-p") ? "read" : "use");
    call.reads = code.map((each) => inspect(call, each)).every(Boolean) && !edits;
    return;
  }
  unfamiliar(call);
  if (call.has("-m") && languageOf(call.program) === "python") return;
  const file = call.operands[call.words[0] === "run" ? 1 : 0];
  if (file && file.value !== "-" && file.value !== "/dev/stdin") return runScriptFile(call, file);
  if (call.stdin && !call.stdin.file) call.reads = inspect(call, call.stdin);
};

export const INTERPRETERS: Record<string, Behaviour> = {
  "java open": (call) => {
    unfamiliar(call);
    if (call.operands[0] && !call.operands[0].value.includes("://")) runScriptFile(call, call.operands[0]);
  },
  osascript: (call) => {
    for (const arg of call.args) {
      for (const [, script] of arg.value.matchAll(/do shell script "([^"]{0,2000})"/g))
        call.runs(derive(arg, script!));
    }
  },
  "python pypy ipython node tsx ts-node bun deno perl php ruby lua rscript pwsh": interpreter,
};
