import { setOf, wordsOf } from "../../../shell/data";
import { type Grammar, grammar } from "../../../shell/options";
import { interpreter, languageOf, runScriptFile } from "../../code/interpreter";
import { type Behaviour, unfamiliar } from "../../commands/behaviour";
import { RUNS_OPERATOR_COMMAND } from "../machine/agents";
import type { Program, Programs } from "../program";

export { interpreter, languageOf };

const withCode = (valued: string, attached = ""): Grammar =>
  grammar(valued, { ordered: true, attached: setOf(attached) });

/** For a program that has other work, and also takes code. */
export const alsoEvaluates = (otherwise: Behaviour = unfamiliar, flags = "-e --eval"): Program => ({
  options: grammar(flags),
  behaviour: (call) => (call.has(...wordsOf(flags)) ? interpreter : otherwise)(call),
});

export const INTERPRETERS: Programs = {
  "python pypy ipython": {
    options: withCode("-c -m -W -X"),
    behaviour: interpreter,
    holds: { publish_package: "setup.py ** upload" },
  },
  "node tsx ts-node vite-node babel-node esno jiti zx": {
    options: withCode(
      "-e --eval --print -r --require --import --loader --input-type --env-file -C --conditions -P --project --tsconfig",
    ),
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
    options: grammar("-c --config --import-map --cert"),
    behaviour: interpreter,
    holds: { console_operator: RUNS_OPERATOR_COMMAND, publish_package: "publish" },
  },
  perl: { options: withCode("-e -E -I", "-i -M -m -F -x -C -d"), behaviour: interpreter },
  "ruby jruby": { options: withCode("-e -I -r -C", "-i -F -x"), behaviour: interpreter },
  php: { options: withCode("-r -d -c -f"), behaviour: interpreter },
  "lua luajit rscript r julia elixir groovy scala raku racket bb ghc clj clojure kotlin jshell ocaml crystal":
    {
      options: withCode("-e -E --eval"),
      behaviour: interpreter,
    },
  "tclsh wish expect guile sbcl octave": { options: withCode("-c --eval"), behaviour: interpreter },
  "erl matlab": { options: grammar("-eval -batch", { singleDash: true }), behaviour: interpreter },
  "java open": {
    behaviour(call) {
      unfamiliar(call);
      if (call.operands[0] && !call.operands[0].value.includes("://"))
        runScriptFile(call, call.operands[0], []);
    },
  },
};
