// Programs whose effect is written in the project's files: package scripts, recipes, migrations and test set-up.
import { byName } from "../../shell/data";
import { djangoCommand, gulpTasks, invokeTasks, pythonTool } from "../code/tasks";
import type { Call } from "../commands/call";
import { migration, MIGRATIONS } from "./databases/migrations";
import { prismaExecute, redisCommands } from "./databases/sql-files";
import { testSetUp } from "./databases/test-setup";
import { just } from "./just";
import { make } from "./make";
import { nodeRun, packageManager } from "./packages/managers";
import { concurrently, lerna, nodemon, nx, runAll, startServerAndTest, turbo } from "./packages/runners";
import type { Recipes } from "./project";
import { composer, denoTask, taskfile } from "./tasks";

const runsPytest: Recipes = (call) => !call.step.launches && call.mentions(/^pytest$/) && testSetUp(call);

const RECIPES = byName<Recipes>({
  [[...MIGRATIONS.keys()].join(" ")]: migration,
  prisma: (call) => (prismaExecute(call), migration(call)),
  artisan: (call) => (call.words[0] === "test" ? testSetUp(call) : migration(call)),
  "pytest py.test jest vitest mocha rspec phpunit pest": testSetUp,
  "manage.py django-admin": (call) => djangoCommand(call) || migration(call),
  python: runsPytest,
  coverage: (call) => pythonTool(call) || runsPytest(call),
  "pyinstrument kernprof scalene viztracer memray mprof torchrun deepspeed accelerate spark-submit streamlit":
    pythonTool,
  "invoke inv fab nox": invokeTasks,
  gulp: gulpTasks,
  playwright: (call) => call.words[0] === "test" && testSetUp(call),
  "redis-cli valkey-cli": redisCommands,
  "npm pnpm yarn bun": packageManager,
  node: nodeRun,
  "npm-run-all npm-run-all2 run-s run-p": runAll,
  "concurrently conc": concurrently,
  "start-server-and-test start-test server-test": startServerAndTest,
  turbo,
  lerna,
  nx,
  nodemon,
  deno: denoTask,
  composer,
  "make gmake": make,
  just,
  "task go-task": taskfile,
});

export const hasRecipes = (program: string): boolean => RECIPES.has(program);

/** Judges what a program would find in the project and run. Returns whether that could be read. */
export function runRecipes(call: Call): boolean {
  return call.inspector.machine.withinFile(call.step.range, () => RECIPES.get(call.program)?.(call)) ?? false;
}
