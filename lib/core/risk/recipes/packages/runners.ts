// Programs that run several of a project's package scripts.
import { escaped, expressionOf } from "../../../shell/branches/patterns";
import { grammar, Options } from "../../../shell/options";
import type { Call } from "../../commands/call";
import {
  asWords,
  inFolder,
  jsonIn,
  keyIn,
  listed,
  readFile,
  type Recipes,
  runLine,
  textsIn,
  under,
} from "../project";
import { nearestPackage, type Package, selectPackages, workspacesAround } from "./manifest";

const valuesOf = (options: Options, ...names: string[]): string[] =>
  options.values(...names).map(({ value }) => value);

/** The operands before `--`, and those after it. */
function splitOperands({ operands, separator = operands.length }: Options): [string[], string[]] {
  const words = operands.map(({ value }) => value);
  return [words.slice(0, separator), words.slice(separator)];
}

function scriptsLike(found: Package | undefined, glob: string, star: string): string[] {
  const pattern = expressionOf(escaped(glob).replaceAll("\\*\\*", ".*").replaceAll("\\*", star));
  return found?.scripts.filter((name) => pattern?.matches(name)) ?? [];
}

const RUN_ALL = grammar("--max-parallel --npm-path");

export const runAll: Recipes = (call) => {
  const found = nearestPackage(call, call.step.cwd);
  const [tasks, passed] = splitOperands(new Options(call.args, RUN_ALL));
  for (const task of tasks) {
    const [glob = "", ...args] = task.trim().split(/\s+/);
    const filled = args.flatMap((arg) =>
      arg === "--"
        ? []
        : /^\{[@*]\}$/.test(arg)
          ? passed
          : /^\{\d\}$/.test(arg)
            ? (passed[Number(arg[1]) - 1] ?? [])
            : arg,
    );
    for (const name of scriptsLike(found, glob, "[^:]*")) found!.run(name, filled);
  }
  return found !== undefined;
};

const CONCURRENTLY =
  grammar(`-n --names -c --prefix-colors -p --prefix -m --max-processes -s --success -l -t --hide
  --restart-tries --restart-after --kill-signal --name-separator --timestamp-format --default-input-target`);

export const concurrently: Recipes = (call) => {
  for (const command of splitOperands(new Options(call.args, CONCURRENTLY))[0]) {
    const [, glob, rest] = /^(?:npm|pnpm|yarn|bun|node):([^\s(]+)\S*(.*)/s.exec(command) ?? [];
    if (glob === undefined) runLine(call, command, call.step.range);
    else
      for (const name of scriptsLike(nearestPackage(call, call.step.cwd), glob, ".*"))
        runLine(call, `npm run ${asWords([name])}${rest}`, call.step.range);
  }
  return true;
};

/** Each operand is a script's name, a command, or an address to wait for. */
export const startServerAndTest: Recipes = (call) => {
  const found = nearestPackage(call, call.step.cwd);
  for (const word of call.words.length < 3 ? ["start", ...call.words, "test"] : call.words) {
    if (found?.scripts.includes(word)) found.run(word);
    else if (word.includes(" ")) runLine(call, word, call.step.range);
  }
  return found !== undefined;
};

const TURBO = grammar(
  "--filter -F --concurrency --cache-dir --cwd --log-order --output-logs --env-mode --ui",
);

export const turbo: Recipes = (call) => {
  const options = new Options(call.args, TURBO);
  const [words, args] = splitOperands(options);
  if (options.has("--dry", "--dry-run", "--graph") || words.length === 0) return true;
  const workspaces = workspacesAround(call, call.step.cwd);
  const root = nearestPackage(call, workspaces.root);
  if (!root) return false;
  const config = jsonIn(readFile(call, `${workspaces.root}/turbo.json`));
  const tasks = under(config, "tasks") ?? under(config, "pipeline");
  const select = (filters: string[]): Package[] =>
    workspaces.folders.length > 0 ? selectPackages(call, workspaces, filters) : [root];
  const chosen = select(valuesOf(options, "--filter", "-F"));
  const wanted = new Set(/^(?:run|watch)$/.test(words[0]!) ? words.slice(1) : words);
  for (const task of wanted) {
    const [name = "", owner] = task.split("#").reverse();
    const owners = owner === undefined ? chosen : owner === "//" ? [root] : select([owner]);
    if (owner === undefined && under(tasks, `//#${name}`)) wanted.add(`//#${name}`);
    for (const key of [task, ...owners.map((each) => `${each.name}#${name}`)])
      for (const needed of textsIn(under(tasks, key, "dependsOn"))) wanted.add(needed.replace(/^\^/, ""));
    for (const each of owners) each.run(name, words.includes(task) ? args : []);
  }
  return true;
};

const LERNA = grammar("--scope --ignore --concurrency --since --loglevel");

export const lerna: Recipes = (call) => {
  const options = new Options(call.args, LERNA);
  const [verb, ...words] = options.operands.map(({ value }) => value);
  if (verb !== "run" && verb !== "exec") return false;
  const workspaces = workspacesAround(call, call.step.cwd);
  const patterns =
    workspaces.folders.length > 0
      ? []
      : textsIn(under(jsonIn(readFile(call, "lerna.json")), "packages") ?? "packages/*");
  for (const pattern of patterns) workspaces.folders.push(...listed(call, pattern));
  for (const each of selectPackages(call, workspaces, valuesOf(options, "--scope"))) {
    if (verb === "run") each.run(words[0] ?? "", words.slice(1));
    else inFolder(call, each.file.folder, () => runLine(call, words.join(" "), call.step.range));
  }
  return true;
};

const NX = grammar("-t --target --targets -p --projects -c --configuration --exclude --base --head");

export const nx: Recipes = (call) => {
  const options = new Options(call.args, NX);
  const [verb = "", second = "", ...rest] = splitOperands(options)[0];
  const lists = (...names: string[]): string[] =>
    valuesOf(options, ...names).flatMap((value) => value.split(","));
  const isMany = verb === "run-many" || verb === "affected";
  const [project = "", ...target] = second.split(":");
  const targets = isMany
    ? [...lists("-t", "--target", "--targets"), second, ...rest]
    : verb === "run"
      ? [target.join(":"), target[0] ?? ""]
      : [verb];
  const projects = isMany ? lists("-p", "--projects") : project ? [project] : [];
  const workspaces = workspacesAround(call, call.step.cwd);
  const packages = selectPackages(call, workspaces, projects);
  for (const each of packages) for (const name of new Set(targets)) each.run(name);
  const files = ["apps", "libs", "packages"].flatMap((folder) =>
    listed(call, `${workspaces.root}/${folder}/*/project.json`),
  );
  for (const path of files) {
    const file = readFile(call, path);
    const json = jsonIn(file);
    if (
      !file ||
      (projects.length > 0 &&
        !projects.some((name) => name === under(json, "name") || file.folder.endsWith(`/${name}`)))
    )
      continue;
    for (const name of new Set(targets)) {
      const own = under(json, "targets", name);
      const commands = [
        under(own, "command"),
        under(own, "options", "command"),
        under(own, "options", "commands"),
      ].flat();
      inFolder(call, `${workspaces.root}/${textsIn(under(own, "options", "cwd"))[0] ?? "."}`, () => {
        for (const command of textsIn(commands.map((each) => under(each, "command") ?? each)))
          runLine(call, command.replaceAll("{projectRoot}", file.folder), keyIn(file, "targets", name));
      });
    }
  }
  return false;
};

export const nodemon = (call: Call): boolean => {
  const at = call.args.findIndex(({ value }) => value === "-x" || value === "--exec");
  if (at >= 0) runLine(call, call.args[at + 1]?.value ?? "", call.step.range);
  return false;
};
