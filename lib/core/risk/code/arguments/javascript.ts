// Commander, yargs, minimist and Node's own parseArgs.
import type { Handler, Library, ScriptCall } from "../evaluate/call";
import { constant, isCallable, list, NONE, opaque, record, text, type Value } from "../evaluate/values";
import { camelCase, Command, type Parameter, type Reached } from "./command-line";
import { dispatch, objectWith, parse } from "./objects";

const takes = (spelled: string): Parameter["takes"] =>
  spelled.includes("..")
    ? "many"
    : spelled.includes("<")
      ? "one"
      : spelled.includes("[")
        ? "maybe"
        : "nothing";

/** From `<file>` or `[files...]`. */
const operand = (spelled: string, fallback?: Value): Parameter => ({
  key: spelled.replace(/[^\w-]/g, ""),
  flags: [],
  takes: spelled.match(/^\w/) ? "one" : takes(spelled),
  fallback,
});

/** From `remove <name> [reason]`. */
function subcommandOf(parent: Command, spelled: string): Command {
  const [name = "", ...operands] = spelled.trim().split(/\s+/);
  const command = /^(?:\$0|\*|[[<].*)$/.test(name) ? parent : new Command();
  if (command !== parent) parent.subcommands.set(name, command);
  command.parameters.push(...operands.map((each) => operand(each)));
  return command;
}

/** Values under both spellings of their names, and the words left over as `_`. */
function optionsObject(reached: Reached[]): Value {
  const entries = reached
    .flatMap(({ values }) => [...values])
    .flatMap(([key, value]): [string, Value][] => [
      [key, value],
      [camelCase(key), value],
    ]);
  const names = reached
    .slice(1)
    .map(({ command }, index) =>
      text([...reached[index]!.command.subcommands].find(([, each]) => each === command)?.[0] ?? ""),
    );
  const isGuess = reached.some((each) => each.isGuess);
  return record(
    [...entries, ["_", isGuess ? opaque() : list([...names, ...reached.flatMap(({ rest }) => rest)])]],
    isGuess,
  );
}

function commander(command: Command, parent?: Command, state: { reached?: Reached[] } = {}): Value {
  const own = (): Reached[] => state.reached?.filter((each) => each.command === command) ?? [];
  const option: Handler = ({ first, positional }) => {
    const flags = first.value.match(/(?<![\w-])--?[\w-]+/g) ?? [];
    const name = (flags.at(-1) ?? "").replace(/^--?/, "");
    const isNegated = name.startsWith("no-");
    const fallback = isNegated
      ? constant(true)
      : (positional[2]?.fields?.get("default") ??
        positional.slice(2).findLast((each) => !isCallable(each) && !each.name));
    command.parameters.push({
      key: name.replace(/^no-/, ""),
      flags,
      takes: takes(first.value),
      means: constant(!isNegated),
      fallback,
    });
  };
  const run: Handler = (call) => {
    const reached = (state.reached = parse(call, command, undefined));
    dispatch(
      call,
      reached.filter((each) => each.isGuess ?? each === reached.at(-1)),
      (each) => {
        const operands = each.command.parameters
          .filter(({ flags }) => flags.length === 0)
          .map(({ key }) => each.values.get(key) ?? NONE);
        return call.invoke(each.command.handler, ...operands, optionsObject([each]), opaque());
      },
    );
  };
  const object: Value = objectWith(
    {
      option,
      requiredOption: option,
      argument: ({ first, positional }) => void command.parameters.push(operand(first.value, positional[2])),
      arguments: ({ first }) =>
        void command.parameters.push(...first.value.split(" ").map((each) => operand(each))),
      command: ({ first }) => commander(subcommandOf(command, first.value), command, state),
      addCommand: ({ first }) =>
        void (first.command && command.subcommands.set(first.command.chosenKey ?? "", first.command)),
      name: ({ first }) => void (command.chosenKey = first.value),
      alias: ({ first }) => void parent?.subcommands.set(first.value, command),
      action: ({ first }) => void (command.handler = first),
      parse: run,
      parseAsync: run,
      opts: () => (own().length > 0 ? optionsObject(own()) : opaque()),
      optsWithGlobals: () => (state.reached ? optionsObject(state.reached) : opaque()),
    },
    (key) => (key === "args" ? opaque() : undefined),
  );
  return Object.assign(object, { command });
}

/** From `{ type, default, alias }`, as yargs and Node describe an option. */
function described(key: string, { fields }: Value): Parameter[] {
  const aliases = [fields?.get("alias"), fields?.get("short")].flatMap((each) => each?.items ?? each ?? []);
  const flags = [key, camelCase(key), ...aliases.map(({ value }) => value)].map((name) =>
    name.length > 1 ? `--${name}` : `-${name}`,
  );
  const [type, fallback] = [fields?.get("type")?.value, fields?.get("default")];
  const isSwitch = type === "boolean" || fields?.has("boolean") || typeof fallback?.constant === "boolean";
  return [{ key, flags, takes: isSwitch ? "nothing" : type === "array" ? "many" : "maybe", fallback }];
}

const loose = (): Command => Object.assign(new Command(), { isLoose: true });
const describeAll = (options: Value | undefined): Parameter[] =>
  [...(options?.fields ?? [])].flatMap(([key, value]) => described(key, value));

function yargs(command: Command, made: ScriptCall): Value {
  const run = (call: ScriptCall): Value => {
    const reached = parse(call, command, undefined);
    dispatch(
      call,
      reached.filter((each) => each.isGuess ?? each === reached.at(-1)),
      (each) => call.invoke(each.command.handler, optionsObject(reached)),
    );
    return optionsObject(reached);
  };
  const option: Handler = ({ first, positional }) =>
    void command.parameters.push(
      ...(first.fields ? describeAll(first) : described(first.value, positional[1] ?? opaque())),
    );
  return objectWith(
    {
      option,
      options: option,
      boolean: ({ first }) =>
        void command.parameters.push(
          ...(first.items ?? [first]).flatMap(({ value }) => described(value, record([["boolean", NONE]]))),
        ),
      default: ({ first, positional }) => void command.defaults.set(first.value, positional[1] ?? opaque()),
      command: (call) => {
        const [spelled, builder] = [call.arg(0, "command") ?? opaque(), call.arg(2, "builder")];
        const subcommand = subcommandOf(command, (spelled.items?.[0] ?? spelled).value);
        subcommand.handler = call.arg(3, "handler");
        if (builder && isCallable(builder)) call.invoke(builder, yargs(subcommand, call));
        else subcommand.parameters.push(...describeAll(builder));
      },
      parse: run,
      parseSync: run,
      parseAsync: run,
    },
    (key) => (key === "argv" ? run(made) : undefined),
  );
}

const minimist: Handler = (call) => {
  const command = loose();
  const setting = (name: string): Value | undefined => call.positional[1]?.fields?.get(name);
  const switches = (setting("boolean")?.items ?? [setting("boolean")]).flatMap((each) => each?.value ?? []);
  const aliases = [...(setting("alias")?.fields ?? [])].map(([name, other]) =>
    [name, (other.items?.[0] ?? other).value].toSorted((a, b) => b.length - a.length),
  );
  for (const key of new Set([...switches, ...aliases.map(([name]) => name!)])) {
    const alias = list(aliases.filter(([name]) => name === key).map(([, short]) => text(short!)));
    command.parameters.push(
      ...described(
        key,
        record([
          ["alias", alias],
          ["type", text(switches.includes(key) ? "boolean" : "")],
        ]),
      ),
    );
  }
  for (const [key, value] of setting("default")?.fields ?? []) command.defaults.set(key, value);
  return optionsObject(parse(call, command, call.first));
};

const parseArgs: Handler = (call) => {
  const command = loose();
  command.parameters.push(...describeAll(call.arg(-1, "options")));
  const values = optionsObject(parse(call, command, call.arg(-1, "args")));
  return record([
    ["values", values],
    ["positionals", values.fields!.get("_")!],
  ]);
};

const newProgram = (): Value => commander(new Command());

export const JAVASCRIPT_COMMAND_LINES: Library = [
  [
    /^(?:commander|cac|)$/,
    {
      "Command createCommand cac": (call) =>
        commander(Object.assign(new Command(), { chosenKey: call.positional[0]?.value })),
    },
  ],
  [/^(?:|yargs)$/, { yargs: (call) => yargs(loose(), call), "minimist mri yargs-parser": minimist }],
  [/^(?:util)$/, { parseArgs }],
  [/^@std\/cli$/, { parseArgs: minimist }],
  // These two also come ready made.
  [
    /^commander(?:\.program)?$/,
    {
      "*": (call) =>
        call.run.call(call.run.member(shared(call, newProgram), call.method), call.args, call.scope),
    },
  ],
  [
    /^yargs$/,
    {
      "*": (call) =>
        call.run.call(
          call.run.member(
            shared(call, () => yargs(loose(), call)),
            call.method,
          ),
          call.args,
          call.scope,
        ),
    },
  ],
];

function shared({ owner, run }: ScriptCall, make: () => Value): Value {
  const key = `<${owner.split(".")[0]}>`;
  if (!run.session.patched.has(key)) run.session.patched.set(key, make());
  return run.session.patched.get(key)!;
}
