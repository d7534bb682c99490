import { type Arg, byName, type Data, isKnown, ORIGIN, setOf } from "../../../shell/data";
import { type Grammar, grammar } from "../../../shell/options";
import type { Language } from "../../code/tokens";
import { type Behaviour, unfamiliar } from "../../commands/behaviour";
import type { Call } from "../../commands/call";
import { hostOf } from "../../commands/hosts";
import { RUNS_OPERATOR_COMMAND } from "../machine/agents";
import type { Programs } from "../program";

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

export const interpreter: Behaviour = (call) => {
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

const withCode = (valued: string, attached = ""): Grammar =>
  grammar(valued, { ordered: true, attached: setOf(attached) });

export const INTERPRETERS: Programs = {
  "python pypy": {
    options: withCode("-c -m -W -X"),
    behaviour: interpreter,
    holds: { publish_package: "setup.py ** upload" },
  },
  "node tsx ts-node": {
    options: withCode("-e --eval --print -r --require --import --loader --input-type"),
    behaviour: interpreter,
    holds: { console_operator: RUNS_OPERATOR_COMMAND },
    examples: {
      console_operator: [
        "node bin/countersign.js disconnect hermes",
        "node bin/countersign.js audit restart --reason x",
      ],
      passes: ["node scripts/other.js token"],
    },
  },
  deno: {
    behaviour: interpreter,
    holds: { console_operator: RUNS_OPERATOR_COMMAND, publish_package: "publish" },
  },
  perl: { options: withCode("-e -E -I", "-i -M -m -F -x -C -d"), behaviour: interpreter },
  ruby: { options: withCode("-e -I -r -C", "-i -F -x"), behaviour: interpreter },
  php: { options: withCode("-r -d -c -f"), behaviour: interpreter },
  "ipython lua rscript": { behaviour: interpreter },
  "java open": {
    behaviour(call) {
      unfamiliar(call);
      if (call.operands[0] && !call.operands[0].value.includes("://")) runScriptFile(call, call.operands[0]);
    },
  },
};
