// Programs that load a script of the project, and call what the command line names.
import { byName, derive, setOf, wordsOf } from "../../shell/data";
import type { Recipes } from "../recipes/project";
import { runScriptFile, runThroughTool } from "./interpreter";

const NAME = /^[a-z_][\w-]{0,80}$/i;
const DJANGOS_OWN =
  setOf(`check test runserver migrate makemigrations showmigrations sqlmigrate shell dbshell flush
  collectstatic createsuperuser loaddata dumpdata makemessages compilemessages startapp startproject help`);
const RUNNERS = byName<[file: string, library: string, context: string]>({
  "invoke inv": ["tasks.py", "invoke", "Context"],
  fab: ["fabfile.py", "fabric", "Connection"],
  nox: ["noxfile.py", "nox", "Session"],
});
const GULPFILES = wordsOf("gulpfile.js gulpfile.mjs gulpfile.cjs gulpfile.ts gulpfile.babel.js Gulpfile.js");
const HANDLES = `import argparse
_parser, _command = argparse.ArgumentParser(), Command()
_command.add_arguments(_parser)
_command.handle(**vars(_parser.parse_args()))`;

export const pythonTool: Recipes = (call) => (runThroughTool(call, call.program, call.args), false);

/** Invoke's and Fabric's tasks, and the sessions of Nox that are named. With any option, a task's switches may be on or off. */
export const invokeTasks: Recipes = (call) => {
  if (call.has("-l", "--list", "-h", "--help", "--dry")) return false;
  const [file, library, context] = RUNNERS.get(call.program)!;
  const more = call.mentions(/^-/) ? ", **_options" : "";
  const calls = call.args
    .filter(({ value }) => NAME.test(value))
    .map(({ value }) => value.replaceAll("-", "_"))
    .map((name) => `if "${name}" in globals(): ${name}(__import__("${library}").${context}()${more})`);
  if (calls.length > 0)
    runScriptFile(call, derive(call.step.name, file), [], { language: "python", caller: calls.join("\n") });
  return false;
};

/** The tasks of a gulpfile that are named, or else its default one. */
export const gulpTasks: Recipes = (call) => {
  if (call.has("-T", "--tasks", "--tasks-simple", "-h", "--help", "-v", "--version")) return false;
  const { args, step } = call;
  const at = args.findIndex(({ value }) => value === "-f" || value === "--gulpfile");
  const given = at < 0 ? undefined : args[at + 1];
  const names = args
    .filter((arg) => arg !== given && /^\w[\w:.-]*$/.test(arg.value))
    .map(({ value }) => value);
  const caller = `require("gulp").series(${JSON.stringify(names.length > 0 ? names : ["default"])})()`;
  const files = given ? [given] : GULPFILES.map((name) => derive(step.name, name));
  files.some((file) => runScriptFile(call, file, args, { language: "javascript", caller }));
  return false;
};

/** A management command that one of the project's apps adds. */
export const djangoCommand: Recipes = (call) => {
  const [name, ...args] = call.args;
  if (!name || !NAME.test(name.value) || DJANGOS_OWN.has(name.value)) return false;
  const { cwd } = call.step;
  for (const apps of ["*", "*/*"]) {
    const found = call.inspector.ledger.place.evidence?.ask(
      "matches",
      `${cwd}/${apps}/management/commands/${name.value}.py`,
    );
    const path = found && "known" in found ? found.known[0]?.path : undefined;
    if (
      path &&
      runScriptFile(call, derive(name, path), args, { language: "python", folder: cwd, caller: HANDLES })
    )
      break;
  }
  return false;
};
