// Deno's tasks, Composer's scripts and Taskfiles.
import { UNKNOWN } from "../../shell/data";
import { grammar, Options } from "../../shell/options";
import {
  asWords,
  entriesOf,
  exportVariable,
  inFolder,
  jsonIn,
  keyIn,
  type ProjectFile,
  readFile,
  readFirst,
  readNearest,
  type Recipes,
  resolve,
  runLine,
  textsIn,
  under,
  yamlIn,
} from "./project";

export const denoTask: Recipes = (call) => {
  const [verb, name = "", ...args] = call.args
    .map(({ value }) => value)
    .filter((word) => !/^(?:-q|--quiet)$/.test(word));
  const file =
    verb === "task"
      ? readNearest(call, call.step.cwd, ["deno.json", "deno.jsonc", "package.json"])
      : undefined;
  if (!file) return false;
  const json = jsonIn(file);
  const section = under(json, "tasks") ? "tasks" : "scripts";
  const wanted = new Set([name]);
  for (const each of wanted) {
    const task = under(json, section, each);
    for (const needed of textsIn(under(task, "dependencies"))) wanted.add(needed);
    for (const command of textsIn(under(task, "command") ?? task))
      inFolder(call, file.folder, () =>
        runLine(call, `${command} ${asWords(each === name ? args : [])}`, keyIn(file, section, each)),
      );
  }
  return true;
};

const COMPOSER = grammar("-d --working-dir");

export const composer: Recipes = (call) => {
  const options = new Options(call.args, COMPOSER);
  const words = options.operands.map(({ value }) => value);
  const [verb = "", ...args] = /^run(?:-script)?$/.test(words[0] ?? "") ? words.slice(1) : words;
  const file =
    verb &&
    !options.has("--no-scripts", "--dry-run") &&
    readFile(call, `${options.value("-d", "--working-dir")?.value ?? "."}/composer.json`);
  if (!file) return false;
  const scripts = under(jsonIn(file), "scripts");
  const event =
    verb === "install" ? "install" : /^(?:update|require|remove)$/.test(verb) ? "update" : undefined;
  const wanted = new Set(event ? [`pre-${event}-cmd`, "post-autoload-dump", `post-${event}-cmd`] : [verb]);
  for (const name of wanted) {
    // A line with `::` names a PHP method.
    for (const line of textsIn(under(scripts, name)).filter((each) => !/^[\w\\]+::\w+$/.test(each))) {
      const other = /^@(?!(?:php|composer|putenv) )(\S+)/.exec(line)?.[1];
      const command = `${line.replace(/^@(?:putenv)?/, "")} ${asWords(name === verb ? args : [])}`;
      if (other) wanted.add(other);
      else inFolder(call, file.folder, () => runLine(call, command, keyIn(file, "scripts", name)));
    }
  }
  return true;
};

const TASK = grammar("-t --taskfile -d --dir -C --concurrency -o --output");
const TASKFILES = ["Taskfile.yml", "Taskfile.yaml", "taskfile.yml", "taskfile.yaml", "Taskfile.dist.yml"];
const TEMPLATE =
  /\{\{-?\s*(?:\.(\w+)(?:\s*\|\s*default\s+"([^"]*)")?|default\s+"([^"]*)"\s+\.(\w+)|(.{0,500}?))\s*-?\}\}/g;

type Variables = Map<string, string>;

export const taskfile: Recipes = (call) => {
  const options = new Options(call.args, TASK);
  if (options.has("-l", "--list", "-a", "--list-all", "-n", "--dry", "--summary", "--status")) return true;
  const named = options.value("-t", "--taskfile")?.value;
  const root = named
    ? readFile(call, named)
    : readNearest(call, resolve(call, options.value("-d", "--dir")?.value ?? "."), TASKFILES);
  if (!root) return false;
  const all = options.operands.map(({ value }) => value);
  const words = all.slice(0, options.separator);
  const given = words
    .filter((word) => word.includes("="))
    .map((word) => word.split(/=(.*)/s, 2) as [string, string]);
  const documents = new Map<string, unknown>();
  const done = new Set<string>();

  const fill = (text: string, variables: Variables): string =>
    text.replace(
      TEMPLATE,
      (_, name?: string, fallback?: string, first?: string, second?: string, other?: string) => {
        if (other !== undefined) return /^(?:if|else|end|range|exeExt)\b/.test(other) ? "" : UNKNOWN;
        const key = (name ?? second)!;
        return variables.get(key) || (call.variable(key) ?? fallback ?? first ?? "");
      },
    );
  const withVariables = (file: ProjectFile, written: unknown, outer: Variables): Variables => {
    const variables = new Map(outer);
    for (const [name, value] of entriesOf(written)) {
      const [command] = textsIn(under(value, "sh"));
      const printed =
        command &&
        runLine(call, fill(command, variables), file.at(file.text.indexOf(command)), {
          captured: true,
        }).value.trim();
      variables.set(name, printed ?? (typeof value === "object" ? UNKNOWN : fill(String(value), variables)));
      call.inspector.machine.spend(1 + variables.get(name)!.length / 256);
    }
    return variables;
  };
  const run = (file: ProjectFile, name: string, passed: Variables): void => {
    const key = [file.path, name, ...passed].join();
    if (done.has(key)) return;
    done.add(key);
    call.inspector.machine.spend(8 + key.length / 64);
    if (!documents.has(file.path)) documents.set(file.path, yamlIn(call, file));
    const document = documents.get(file.path);
    const [, task] =
      entriesOf(under(document, "tasks")).find(
        ([each, value]) => each === name || textsIn(under(value, "aliases")).includes(name),
      ) ?? [];
    if (task === undefined) {
      const [space = "", ...rest] = name.split(":");
      const include = under(document, "includes", space);
      const [path] = textsIn(under(include, "taskfile") ?? include);
      const included =
        path &&
        (readFile(call, `${file.folder}/${path}`) ?? readFirst(call, `${file.folder}/${path}`, TASKFILES));
      if (included)
        inFolder(call, textsIn(under(include, "dir"))[0] ?? ".", () =>
          run(included, rest.join(":") || "default", passed),
        );
      return space ? undefined : run(root, rest.join(":"), passed);
    }
    const special: Variables = new Map([
      ["ROOT_DIR", root.folder],
      ["TASKFILE_DIR", file.folder],
      ["USER_WORKING_DIR", call.step.cwd],
      ["CLI_ARGS", asWords(all.slice(words.length))],
      ["TASK", name],
      ["ITEM", UNKNOWN],
    ]);
    const global = withVariables(file, under(document, "vars"), new Map([...special, ...passed]));
    const variables = withVariables(file, under(task, "vars"), new Map([...global, ...passed]));
    const steps = [under(task, "deps")]
      .flat()
      .map((each) => (typeof each === "string" ? { task: each } : each));
    for (const step of [...steps, ...[under(task, "cmds") ?? under(task, "cmd") ?? task].flat()]) {
      const [other] = textsIn(under(step, "task"));
      if (other)
        run(
          file,
          fill(other, variables),
          withVariables(file, under(step, "vars"), new Map([...variables, ...given])),
        );
      for (const command of textsIn(under(step, "cmd") ?? under(step, "defer") ?? step)) {
        inFolder(call, fill(textsIn(under(task, "dir"))[0] ?? ".", variables), () => {
          for (const [variable, value] of [
            ...entriesOf(under(document, "env")),
            ...entriesOf(under(task, "env")),
          ])
            exportVariable(
              call,
              variable,
              typeof value === "object" ? UNKNOWN : fill(String(value), variables),
            );
          runLine(
            call,
            fill(command, variables),
            file.at(file.text.indexOf(command.split("\n", 1)[0]!, file.text.indexOf(`${name}:`))),
          );
        });
      }
    }
  };
  const names = words.filter((word) => !word.includes("="));
  inFolder(call, root.folder, () => {
    for (const name of names.length > 0 ? names : ["default"]) run(root, name, new Map(given));
  });
  return true;
};
