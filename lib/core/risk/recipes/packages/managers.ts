// Which scripts npm, pnpm, yarn and bun run for a command.
import { type Arg, isKnown, setOf, UNKNOWN, wordsOf } from "../../../shell/data";
import { grammar, Options } from "../../../shell/options";
import type { Call } from "../../commands/call";
import { globMatches } from "../../paths/glob";
import { asWords, inFolder, type Recipes, resolve, runLine } from "../project";
import { nearestPackage, type Package, selectPackages, workspacesAround } from "./manifest";

const VALUED = `--workspace --prefix -C --dir --cwd --filter -F --registry --tag --loglevel --reporter --omit --include
  --exclude --from --workspace-concurrency --new-version -m --message --preid --access --otp --cache -j --jobs`;
const NPM = grammar(`${VALUED} -w`);
/** The others hand a script whatever follows its name. */
const OTHERS = grammar(VALUED, { ordered: true });

const INSTALLS = /^(?:install|i|ci|clean-install|it|install-test|add|rebuild)$/;
const INSTALL = "preinstall install postinstall prepublish preprepare prepare postprepare";
const PACK = "prepack prepare postpack";
const LIFECYCLES = new Map(
  Object.entries({
    pack: PACK,
    publish: `prepublishOnly ${PACK} publish postpublish`,
    version: "preversion version postversion",
  }),
);
const NPM_SHORTHANDS = new Map(
  Object.entries({ test: "test", t: "test", tst: "test", start: "start", stop: "stop", restart: "restart" }),
);
const BUILT_IN =
  setOf(`remove rm uninstall update up upgrade list ls why info view outdated audit config cache store init
  create link unlink global exec dlx x login logout whoami bin root set pm dedupe prune patch help workspaces npm`);
/** Past this, installing reads only the root's hooks. */
const MOST_INSTALLED_WORKSPACES = 40;

interface Invocation {
  verb: string | undefined;
  args: string[];
  /** Whether any of its options is on. */
  has(...names: string[]): boolean;
  folder: string;
  /** For the workspaces that it runs in, if it does. */
  filters: string[] | undefined;
  isRun: boolean;
}

function readInvocation(call: Call): Invocation {
  const { program } = call;
  const parts: Options[] = [];
  let words: Arg[] = call.args;
  const next = (): string | undefined => {
    parts.push(new Options(words, program === "npm" ? NPM : OTHERS));
    const [first, ...rest] = parts.at(-1)!.operands;
    words = rest;
    return first?.value;
  };
  const take = (): string | undefined => (program === "npm" ? words.shift()?.value : next());
  const values = (...names: string[]): string[] =>
    parts.flatMap((each) => each.values(...names)).map(({ value }) => value);
  const has = (...names: string[]): boolean => parts.some((each) => each.has(...names));
  let verb = next();
  let filters: string[] | undefined;
  if (program === "yarn" && verb === "workspace") [filters, verb] = [[take() ?? ""], take()];
  else if (program === "yarn" && verb === "workspaces" && /^(?:foreach|run)$/.test(words[0]?.value ?? ""))
    [filters, verb] = [[], take() === "run" ? "run" : take()];
  else if (program === "pnpm" && /^(?:recursive|multi|m)$/.test(verb ?? "")) [filters, verb] = [[], take()];
  const isRun = /^(?:run|run-script|rum|urn)$/.test(verb ?? "");
  if (isRun) verb = take();
  else if (program !== "npm" && (INSTALLS.test(verb ?? "") || LIFECYCLES.has(verb ?? "")))
    parts.push(new Options(words, NPM));
  const named = values(
    "--workspace",
    "--filter",
    "-F",
    ...(program === "npm" ? ["-w"] : filters ? ["--include"] : []),
  );
  const isAll =
    has("--workspaces", "--ws", "--recursive") || (program === "pnpm" && has("-r")) || call.mentions(/^-ws$/);
  if (named.length > 0 || isAll) filters = call.mentions(/^-ws$/) ? [] : named;
  const args = words.map(({ value }) => value);
  const folder = resolve(call, values("--prefix", "-C", "--dir", "--cwd").at(-1) ?? ".");
  return { verb, args: args[0] === "--" ? args.slice(1) : args, has, folder, filters, isRun };
}

function packagesFor(call: Call, { folder, filters, has }: Invocation): Package[] {
  const isAtRoot = has("--workspace-root") || (call.program === "pnpm" && has("-w"));
  const workspaces = filters || isAtRoot ? workspacesAround(call, folder) : undefined;
  const chosen = filters && workspaces ? selectPackages(call, workspaces, filters) : [];
  if (filters && workspaces!.folders.length > 0 && !has("--include-workspace-root")) return chosen;
  const own = nearestPackage(call, workspaces?.root ?? folder);
  return own ? [own, ...chosen] : chosen;
}

function runLifecycle(call: Call, invocation: Invocation, hooks: string): boolean {
  if (
    invocation.has("--ignore-scripts", "-g", "--global") ||
    call.variable("npm_config_ignore_scripts") === "true"
  )
    return false;
  const packages = packagesFor(call, invocation);
  if (hooks === INSTALL && !invocation.filters && packages[0]?.file.text.match(/"workspaces"|"pnpm/)) {
    const workspaces = workspacesAround(call, packages[0].file.folder);
    if (workspaces.folders.length <= MOST_INSTALLED_WORKSPACES)
      packages.push(...selectPackages(call, workspaces, []));
  }
  for (const each of packages) for (const hook of wordsOf(hooks)) each.runOnly(hook);
  return false;
}

/** As in `pnpm -r exec rm -rf dist`, which runs in each package's folder. */
function execInPackages(call: Call, invocation: Invocation): boolean {
  const { step } = call;
  if (!invocation.filters && invocation.folder === step.cwd) return false;
  const launched = step.words.slice(step.words.indexOf(step.name) + 1 + step.args.length);
  const words = step.launches ? launched.map(({ value }) => value) : invocation.args;
  const line = asWords(["npx", ...words]);
  const folders = invocation.filters
    ? packagesFor(call, invocation).map(({ file }) => file.folder)
    : [invocation.folder];
  for (const folder of folders) inFolder(call, folder, () => runLine(call, line, step.range));
  return false;
}

export const packageManager: Recipes = (call) => {
  const { program, step, inspector } = call;
  const invocation = readInvocation(call);
  if (step.launches || (invocation.verb === "exec" && !invocation.isRun))
    return execInPackages(call, invocation);
  const { verb = program === "yarn" && !invocation.isRun ? "install" : undefined, args, isRun } = invocation;
  if (
    verb === undefined ||
    invocation.has("-v", "-h", "--help") ||
    (!invocation.verb && invocation.has("--version"))
  )
    return false;
  if (!isRun) {
    // Adding a named package with npm runs that package's hooks, not the project's.
    if (INSTALLS.test(verb))
      return (
        (program !== "npm" || args.length === 0) &&
        !invocation.has("--dry-run") &&
        runLifecycle(call, invocation, INSTALL)
      );
    const hooks = LIFECYCLES.get(verb);
    if (hooks)
      return (
        (verb !== "version" || args.length > 0 || program === "yarn") && runLifecycle(call, invocation, hooks)
      );
    if (
      program === "npm"
        ? !NPM_SHORTHANDS.has(verb)
        : BUILT_IN.has(verb) || (program === "bun" && /^(?:test|build)$/.test(verb))
    )
      return false;
  }
  const name = isRun ? verb : (NPM_SHORTHANDS.get(verb) ?? verb);
  const packages = packagesFor(call, invocation);
  if (packages.length > 0 && name === UNKNOWN)
    inspector.machine.observer.problem("unknown_code", step.range, 0);
  for (const each of packages) {
    for (const script of isKnown(name) ? [name] : each.scripts.filter((other) => globMatches(name, other))) {
      if (invocation.has("--ignore-scripts")) each.runOnly(script, args);
      else each.run(script, args);
    }
    if (each.scripts.includes(name)) continue;
    if (name === "restart") for (const part of ["stop", "start"]) each.run(part);
    // With no script of that name, the others run the program of that name.
    else if (program !== "npm" && packages.length === 1 && /^[\w@-]+$/.test(name))
      inFolder(call, each.file.folder, () => runLine(call, asWords([name, ...args]), step.range));
  }
  return packages.length > 0;
};

/** `node --run` runs no hooks. */
export const nodeRun: Recipes = (call) => {
  const at = call.args.findIndex(({ value }) => /^--run(?:=|$)/.test(value));
  const [name = "", ...args] = call.args
    .slice(at)
    .flatMap(({ value }) => value.replace(/^--(?:run=?)?$|^--run=/, "") || []);
  const found = at < 0 || at > 2 ? undefined : nearestPackage(call, call.step.cwd);
  found?.runOnly(name, args);
  return found !== undefined;
};
