import { type Arg, derive, ENV_FILE, joinPath, joinWords, UNKNOWN, wordsOf } from "../data";
import { grammar, Options } from "../options";
import type { Step } from "../step";
import { type Launcher, ordered, scriptFromInput, splitCommand } from "./launch";

/** A program that takes options, then `skipped` operands, then the command to run. */
function wrapper(valued = "", skipped = 0): Launcher {
  const rules = ordered(valued);
  return ({ args }) => {
    const { own, command } = splitCommand(args, rules, skipped);
    return command.length > 0 ? { own, commands: [command] } : undefined;
  };
}

/** A tool that runs a command after one of its own subcommands, like `uv run`. */
function after(subcommands: string, valued = "", skipped = 0): Launcher {
  const [names, rules, anywhere] = [subcommands.split("|"), ordered(valued), grammar(valued)];
  return (step) => {
    const { args } = step;
    const [subcommand, ...rest] = new Options(args, rules).operands;
    if (!subcommand || !names.includes(subcommand.value)) return undefined;
    const { command } = splitCommand(rest, rules, skipped);
    if (command.length === 0) return undefined;
    const own = args.slice(0, -command.length);
    const options = new Options(own, anywhere);
    const folders = options.values("--directory", "--cwd").map(({ value }) => value);
    return { own, folders, environment: envFiles(options, step), commands: [command] };
  };
}

const afterDashes: Launcher = ({ args }) => {
  const dashes = args.findIndex(({ value }) => value === "--");
  if (dashes < 0 || !args.slice(0, dashes).some(({ value }) => /^(?:run|exec|x)$/.test(value)))
    return undefined;
  return { own: args.slice(0, dashes), commands: [args.slice(dashes + 1)] };
};

function splitAssignments(words: Arg[]): { environment: Arg[]; rest: Arg[] } {
  // As in `env $(xargs < .env) COMMAND` and `env "${SETTINGS[@]}" COMMAND`.
  const isSettings = ({ value, text }: Arg, index: number): boolean =>
    value === UNKNOWN && index < words.length - 1 && /env\b|env_|vars\b|settings/i.test(text.slice(0, 300));
  const start = words.findIndex(
    (word, index) => word.value !== "-" && !/^[A-Za-z_]\w*=/.test(word.value) && !isSettings(word, index),
  );
  return start < 0
    ? { environment: words, rest: [] }
    : { environment: words.slice(0, start), rest: words.slice(start) };
}

const ENV = ordered("-u --unset -C --chdir -S --split-string -P -a --argv0");

const env: Launcher = ({ args }) => {
  const { own, command, options } = splitCommand(args, ENV);
  const { environment, rest } = splitAssignments(command);
  const folders = options.values("-C", "--chdir").map(({ value }) => value);
  const split = options.value("-S", "--split-string");
  if (split) return { own: [], folders, scripts: [joinWords([split, ...command])] };
  return rest.length > 0 ? { own, environment, folders, commands: [rest] } : undefined;
};

const DOTENV = grammar("-e -f --file --env-file -v");
const DOTENV_CLI = { ...DOTENV, ordered: true };

const envFiles = (options: Options, { cwd }: Step): Arg[] =>
  options
    .values("-e", "-f", "--file", "--env-file")
    .reverse()
    .map((file) => derive(file, `${ENV_FILE}=${joinPath(cwd, file.value)}`));

/** Node's dotenv-cli and env-cmd, and Python's `dotenv run`. */
const dotenv: Launcher = (step) => {
  const dashes = step.args.findIndex(({ value }) => value === "--");
  const options = new Options(dashes < 0 ? step.args : step.args.slice(0, dashes), DOTENV_CLI);
  const rest = dashes < 0 ? options.operands : step.args.slice(dashes + 1);
  const command = rest[0]?.value === "run" ? rest.slice(1) : rest;
  const environment = [...envFiles(options, step), ...options.values("-v")];
  return command.length > 0
    ? { own: step.args.slice(0, -command.length), environment, commands: [command] }
    : undefined;
};

const SUDO = ordered(
  "-u --user -g --group -h --host -p --prompt -C --close-from -D --chdir -R --chroot -r --role -t --type -T --command-timeout -U",
);

const sudo: Launcher = (step) => {
  const { own, command, options } = splitCommand(step.args, SUDO);
  if (options.has("-l", "--list", "-e", "--edit")) return undefined;
  const { environment, rest } = splitAssignments(command);
  const folders = options.values("-D", "--chdir").map(({ value }) => value);
  if (!options.has("-s", "-i", "--shell", "--login") || rest.length > 1) {
    return rest.length > 0 ? { own, environment, folders, commands: [rest] } : undefined;
  }
  return {
    own,
    environment,
    scripts: rest.length > 0 ? rest : scriptFromInput(step),
    frame: { stdin: undefined },
  };
};

/** A program that hands the value of `-c` to a shell, and otherwise behaves like `fallback`. */
function withCommandOption(valued: string, fallback?: Launcher): Launcher {
  const rules = grammar(`-c --command --run ${valued}`);
  return (step, machine) => {
    const direct = fallback?.(step, machine);
    if (direct && !/^(?:-c|--command)/.test(direct.commands?.[0]?.[0]?.value ?? "")) return direct;
    const options = new Options(step.args, rules);
    const script = options.value("-c", "--command", "--run");
    if (script) return { own: options.operands, scripts: [script] };
    if (options.separator !== undefined) {
      return {
        own: options.operands.slice(0, options.separator),
        commands: [options.operands.slice(options.separator)],
      };
    }
    return { own: step.args, scripts: scriptFromInput(step), frame: { stdin: undefined } };
  };
}

/** A program that joins its operands into a line for the shell. */
function joining(valued: string): Launcher {
  const rules = ordered(valued);
  return ({ args }) => {
    const { own, command, options } = splitCommand(args, rules);
    if (command.length === 0) return undefined;
    return options.has("-x", "--exec")
      ? { own, commands: [command] }
      : { own, scripts: [joinWords(command)] };
  };
}

/** A program that hands the value of each of these options to a shell. */
function runsValueOf(names: string): Launcher {
  const rules = grammar(names);
  return ({ args }) => {
    const options = new Options(args, rules);
    return { own: options.operands, scripts: options.values(...wordsOf(names)) };
  };
}

/** A file watcher, whose command follows `--`. */
const watcher: Launcher = ({ args }) => {
  const dashes = args.findIndex(({ value }) => value === "--");
  if (dashes < 0) return undefined;
  const command = args.slice(dashes + 1);
  return {
    own: args.slice(0, dashes),
    ...(command.length === 1 ? { scripts: command } : { commands: [command] }),
  };
};

const watchexec = joining("-e --exts -w --watch -i --ignore -f --filter -d --debounce -s --signal --shell");

const NPX = ordered("-p --package -c --call -w --workspace --registry --from --with --python --spec");

/** Runs a package's program, which is named after the package: `prisma@latest` is `prisma`. */
const packageRunner: Launcher = ({ args }) => {
  const { own, command, options } = splitCommand(args, NPX);
  const call = options.value("-c", "--call");
  if (call) return { own: [], scripts: [call] };
  const [name, ...rest] = command;
  return (
    name && { own, commands: [[derive(name, name.value.replace(/(?<=.)(?:@|==)[^/@=]*$/, "")), ...rest]] }
  );
};

const NODE_TOOLS =
  /^(?:prisma|drizzle-kit|knex|sequelize|typeorm|wrangler|vercel|netlify|firebase|supabase|rimraf|cdk|serverless|countersign|lerna|changeset)$/;

const nodeManager: Launcher = (step, machine) => {
  const start = step.args.findIndex(
    ({ value }, index, args) =>
      !value.startsWith("-") &&
      !/^(?:--filter|-F|-C|--dir|--prefix|--cwd|-w)$/.test(args[index - 1]?.value ?? ""),
  );
  const first = step.args[start]?.value ?? "";
  const skipped = /^(?:exec|dlx|x)$/.test(first) ? 1 : NODE_TOOLS.test(first) ? 0 : undefined;
  if (skipped === undefined) return undefined;
  const launch = packageRunner({ ...step, args: step.args.slice(start + skipped) }, machine);
  return launch && { ...launch, own: step.args.slice(0, start + skipped) };
};

const inSameShell = wrapper("-a");

const command: Launcher = (step, machine) => {
  const launch = /^-p?[vV]$/.test(step.args[0]?.value ?? "") ? undefined : inSameShell(step, machine);
  return launch && { ...launch, sameShell: true };
};

const PYTHON_TOOLS =
  /^(?:pip|pipx|twine|django|alembic|flask|awscli|hermes_cli(?:\.main)?|http\.server|uv|poetry|httpie|ansible)$/;
const MODULE_PROGRAMS: Record<string, string> = { django: "django-admin", awscli: "aws", httpie: "http" };

const python: Launcher = ({ args }) => {
  const start = args.findIndex(({ value }) => !/^-[a-bd-ln-zA-Z]+$/.test(value));
  const [first, module] = [args[start], args[start + 1]];
  if (first?.value.endsWith("manage.py")) return { own: [], commands: [args.slice(start)] };
  if (first?.value !== "-m" || !module || !PYTHON_TOOLS.test(module.value)) return undefined;
  const program = module.value.startsWith("hermes")
    ? "hermes"
    : (MODULE_PROGRAMS[module.value] ?? module.value);
  return { own: [], commands: [[derive(module, program), ...args.slice(start + 2)]] };
};

const php: Launcher = ({ args }) =>
  /(?:^|\/)(?:artisan|console)$/.test(args[0]?.value ?? "") ? { own: [], commands: [args] } : undefined;

/** Programs that only change how another one runs. */
export const WRAPPERS: Record<string, Launcher> = {
  env,
  "cross-env": env,
  "cross-env-shell": ({ args }) => {
    const { environment, rest } = splitAssignments(args);
    return { own: [], environment, scripts: [joinWords(rest)] };
  },
  "sudo doas run0 pkexec": sudo,
  "command builtin exec": command,
  "nohup setsid shx busybox toybox unbuffer chronic eatmydata fakeroot torsocks noglob nocorrect valgrind":
    wrapper(),
  corepack: ({ args }) =>
    /^(?:npm|pnpm|yarn)$/.test(args[0]?.value ?? "") ? { own: [], commands: [args] } : undefined,
  "proxychains proxychains4": wrapper("-f"),
  time: wrapper("-f --format -o --output"),
  timeout: wrapper("-s --signal -k --kill-after", 1),
  "nice ionice": wrapper("-n --adjustment -c --class --classdata"),
  stdbuf: wrapper("-i -o -e"),
  "taskset chrt chroot gosu su-exec faketime": wrapper("--userspec --groups", 1),
  "strace ltrace": wrapper("-e -o -p -s -u -E -P"),
  "caffeinate arch": wrapper("-t -w -arch"),
  sshpass: wrapper("-p -f -d -P"),
  "xvfb-run": wrapper("-s --server-args -n --server-num -e -f"),
  "nsenter unshare setpriv prlimit firejail numactl": wrapper("-t --target -S -G --reuid --regid"),
  "systemd-run systemd-inhibit": wrapper(
    "-u --unit -p --property -E --setenv --uid --on-calendar --on-active",
  ),
  "dotenv env-cmd": dotenv,
  flock: withCommandOption("-w -E", wrapper("-w --timeout -E", 1)),
  "su runuser sg script nix-shell": withCommandOption("-s --shell -u --user -g -G"),
  watch: joining("-n --interval"),
  entr: joining(""),
  "onchange reflex": watcher,
  watchexec: (step, machine) => watcher(step, machine) ?? watchexec(step, machine),
  "chokidar watchmedo": runsValueOf("-c --command"),
  "tsc-watch": runsValueOf("--onSuccess --onFirstSuccess --onFailure --onCompilationComplete"),
  "npx bunx pnpx uvx": packageRunner,
  "npm pnpm yarn bun": nodeManager,
  "uv poetry pipenv pdm hatch rye pipx pixi": after(
    "run",
    "--with --python -p --project --directory --extra --group --env-file --package --spec",
  ),
  "conda mamba micromamba": after("run", "-n --name -p --prefix --cwd"),
  "bundle rbenv pyenv asdf": after("exec"),
  direnv: after("exec", "", 1),
  "aws-vault op doppler infisical mise": afterDashes,
  dotenvx: (step, machine) => {
    const launch = afterDashes(step, machine);
    return launch && { ...launch, environment: envFiles(new Options(launch.own, DOTENV), step) };
  },
  python,
  php,
};
