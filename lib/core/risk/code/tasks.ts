// Programs that load a Python file of the project, and call what the command line names.
import { byName, derive, setOf } from "../../shell/data";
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
