// argparse, optparse, Click, Typer and Fire.
import type { Handler, Library, ScriptCall } from "../evaluate/call";
import { truthOf } from "../evaluate/operators";
import {
  constant,
  either,
  isCallable,
  isExact,
  list,
  native,
  NONE,
  opaque,
  record,
  type Value,
} from "../evaluate/values";
import { Command, type Parameter, type Reached } from "./command-line";
import { dispatch, objectWith, parse } from "./objects";

const snakeCase = (name: string): string => name.replace(/^-+/, "").replaceAll("-", "_");
const dashed = (name: string): string => name.replaceAll("_", "-");
const isOn = (call: ScriptCall, key: string): boolean =>
  truthOf(call.arg(-1, key) ?? NONE, call.run) === true;

/** `--force/--no-force` is two flags for one value. */
function switches(key: string, names: string[], fallback: Value | undefined): Parameter[] {
  const [on, off] = [0, 1].map((side) => names.flatMap((name) => name.split("/")[side]?.trim() ?? []));
  return [
    { key, flags: on!, takes: "nothing", means: constant(true), fallback: fallback ?? constant(false) },
    ...(off!.length > 0 ? [{ key, flags: off!, takes: "nothing" as const, means: constant(false) }] : []),
  ];
}

/** From the arguments of `add_argument`, `click.option` and their kin, which agree on most names. */
function declared(call: ScriptCall): Parameter[] {
  const names = call.positional.map(({ value }) => value);
  const flags = names.filter((name) => name.startsWith("-"));
  const own =
    names.find((name) => !name.startsWith("-")) ??
    flags.find((name) => name.startsWith("--")) ??
    names[0] ??
    "";
  const key = call.arg(-1, "dest")?.value ?? snakeCase(own.split("/")[0]!);
  const [action, count, type] = ["action", "nargs", "type"].map((name) => call.arg(-1, name));
  const fallback = call.arg(-1, "prompt") && !call.arg(-1, "default") ? opaque() : call.arg(-1, "default");
  if (action?.name?.endsWith("BooleanOptionalAction"))
    return switches(
      key,
      flags.map((flag) => `${flag}/--no-${flag.slice(2)}`),
      fallback,
    );
  if (action?.value === "store_true" || isOn(call, "is_flag") || own.includes("/"))
    return switches(key, flags, fallback);
  if (action?.value === "store_false")
    return [{ key, flags, takes: "nothing", means: constant(false), fallback: fallback ?? constant(true) }];
  if (/const|count|version/.test(action?.value ?? "") || isOn(call, "count"))
    return [{ key, flags, takes: "nothing", means: call.arg(-1, "const") ?? opaque(), fallback }];
  const isOptional = count?.value === "?" || call.arg(-1, "required")?.constant === false;
  const takes =
    count && count.value !== "?" && count.constant !== 1
      ? "many"
      : isOptional && (count || flags.length === 0)
        ? "maybe"
        : "one";
  const converts =
    type && (isCallable(type) || /^(?:int|pathlib\.Path|os\.path\.\w+)$/.test(type.name ?? ""));
  const convert = converts ? (word: Value): Value => call.invoke(type, word) : undefined;
  const isText = fallback && isExact(fallback) && fallback.constant === undefined;
  const collects = action?.value === "append" || isOn(call, "multiple");
  return [
    {
      key,
      flags,
      takes,
      convert,
      collects,
      means: call.arg(-1, "const"),
      fallback: isText && convert ? convert(fallback) : fallback,
    },
  ];
}

function namespaceOf(reached: Reached[]): Value {
  const values = new Map<string, Value>();
  for (const each of reached)
    for (const [key, value] of each.values)
      values.set(key, each.isGuess && values.has(key) ? either([values.get(key)!, value]) : value);
  return record(values, true);
}

function parser(command: Command, made: ScriptCall): Value {
  for (const parent of made.arg(-1, "parents")?.items ?? [])
    command.parameters.push(...(parent.command?.parameters ?? []));
  const add: Handler = (call) => void command.parameters.push(...declared(call));
  const parsing =
    (withRest: boolean): Handler =>
    (call) => {
      const reached = parse(call, command, call.arg(0, "args"));
      return withRest ? list([namespaceOf(reached), list(reached.at(-1)?.rest ?? [])]) : namespaceOf(reached);
    };
  const object = objectWith({
    add_argument: add,
    add_option: add,
    set_defaults: ({ args }) => args.named?.forEach((value, key) => command.defaults.set(key, value)),
    add_subparsers: (call) => {
      command.chosenKey = call.arg(-1, "dest")?.value;
      return objectWith({
        add_parser: (inner) => {
          const subcommand = new Command();
          for (const { value } of [inner.first, ...(inner.arg(-1, "aliases")?.items ?? [])])
            command.subcommands.set(value, subcommand);
          return parser(subcommand, inner);
        },
      });
    },
    parse_args: parsing(made.method === "OptionParser"),
    parse_known_args: parsing(true),
    error: ({ run }) => void (run.leaving = "exit"),
  });
  return Object.assign(object, { command });
}

/** Typer and Fire make a command of a function's parameters. */
function signatureOf(handler: Value, call: ScriptCall, optionsAreOperands: boolean): Command {
  const command = Object.assign(new Command(), { handler });
  for (const { value, fallback: written, spread } of handler.closure?.node.parameters.slice(
    handler.self ? 1 : 0,
  ) ?? []) {
    if (value.type !== "name" || spread || value.name === "ctx") continue;
    const [key, flag] = [value.name, `--${dashed(value.name)}`];
    const given = written && call.run.evaluate(written, handler.closure!.scope);
    const described = given?.command?.parameters[0];
    const fallback = described ? described.fallback : given;
    const flags = described?.flags.length ? described.flags : [flag, `--${key}`];
    const isOperand = !given || described?.key === "Argument";
    if (typeof fallback?.constant === "boolean")
      command.parameters.push(
        ...switches(
          key,
          described?.flags.length ? flags : [`${flag}/--no-${dashed(key)}`, `--${key}`],
          fallback,
        ),
      );
    else if (!isOperand || optionsAreOperands)
      command.parameters.push({ key, flags, takes: "one", fallback });
    if (isOperand) command.parameters.push({ key, flags: [], takes: "one", fallback });
  }
  return command;
}

function invoke(call: ScriptCall, top: Command, words?: Value): void {
  const context = objectWith(
    {
      invoke: (inner) =>
        inner.run.call(
          inner.first.command?.handler ?? inner.first,
          { ...inner.args, positional: [] },
          inner.scope,
        ),
    },
    (key) => (key === "invoked_subcommand" ? opaque() : undefined),
  );
  context.fields!.set("obj", record([], true));
  dispatch(call, parse(call, top, words), ({ command, values }) => {
    const first = command.handler!.closure?.node.parameters[0]?.value;
    const takesContext = first?.type === "name" && !values.has(first.name) && !command.handler!.self;
    const positional = takesContext
      ? [/^c(?:tx|ontext)$/.test(first.name) ? context : context.fields!.get("obj")!]
      : [];
    return call.run.call(command.handler!, { positional, named: values }, call.scope);
  });
}

/** A Click group or a Typer app: called, it reads the command line. */
function application(command: Command, isTyper: boolean): Value {
  const adding =
    (add: (handler: Value, call: ScriptCall) => Value): Handler =>
    (call) =>
      call.first.closure ? add(call.first, call) : native((inner) => add(inner.first, call));
  const subcommand = adding((handler, call) => {
    const made = isTyper ? signatureOf(handler, call, false) : commandOf(handler);
    const given = call.first.closure ? undefined : call.arg(0, "name");
    const own = handler.closure?.node.name ?? "";
    for (const name of given
      ? [given.value]
      : [own, dashed(own), dashed(own).replace(/-(?:command|cmd|group)$/, "")])
      command.subcommands.set(name, made);
    return isTyper ? handler : application(made, false);
  });
  const attach: Handler = (call) => {
    const added = call.first.command;
    const name = call.arg(1, "name")?.value ?? dashed(added?.handler?.closure?.node.name ?? "");
    if (added) command.subcommands.set(name, added);
  };
  const run: Handler = (call) => {
    const only = new Set(command.subcommands.values());
    invoke(
      call,
      isTyper && only.size === 1 && !command.handler ? [...only][0]! : command,
      call.arg(0, "args"),
    );
  };
  const callback = adding((handler, call) => {
    command.handler = handler;
    command.parameters.push(...signatureOf(handler, call, false).parameters);
    return handler;
  });
  return {
    ...objectWith({
      command: subcommand,
      group: subcommand,
      add_command: attach,
      add_typer: attach,
      callback,
      main: run,
    }),
    native: run,
    command,
  };
}

function commandOf(handler: Value): Command {
  return Object.assign(handler.command ?? new Command(), { handler });
}

const clickCommand: Handler = ({ first }) =>
  first.closure
    ? application(commandOf(first), false)
    : native((inner) => application(commandOf(inner.first), false));

const clickParameter: Handler = (call) =>
  native(({ first }) => {
    const command = first.command ?? new Command();
    command.parameters.unshift(
      ...(call.method === "confirmation_option" ? switches("", ["--yes"], undefined) : declared(call)),
    );
    return { ...first, command };
  });

const typerParameter: Handler = (call) => {
  const command = new Command();
  const flags = call.positional.map(({ value }) => value).filter((value) => value.startsWith("-"));
  command.parameters.push({ key: call.method, flags, takes: "one", fallback: call.arg(0, "default") });
  return { ...opaque(), command };
};

const fire: Handler = (call) => {
  const { run, scope } = call;
  const subject = call.positional[0] ?? { ...record(), fields: scope.module.variables };
  const target = subject.isClass ? run.call(subject, { positional: [], isOpen: true }, scope) : subject;
  if (target.closure) return invoke(call, signatureOf(target, call, true));
  const command = new Command();
  for (const name of [target, ...(target.bases ?? [])].flatMap(({ fields }) => [...(fields?.keys() ?? [])])) {
    const method = name.startsWith("_") ? undefined : run.member(target, name);
    if (method?.closure)
      for (const each of [name, dashed(name)]) command.subcommands.set(each, signatureOf(method, call, true));
  }
  invoke(call, command);
};

/** A `setup.py` may bring commands of its own. */
const setup: Handler = (call) => {
  const { run } = call;
  [run.reads, run.delegates] = [false, true];
  for (const [name, type] of call.arg(-1, "cmdclass")?.fields ?? [])
    if (run.argv.items?.some(({ value }) => value === name))
      call.invoke(run.member(call.invoke(type), "run"));
};

/** Invoke runs other tasks before and after one. */
const task: Handler = (call) => {
  const others = ["pre", "post"].flatMap((key) => call.arg(-1, key)?.items ?? []);
  if (others.length === 0) return undefined;
  return native(({ first: body }) =>
    native((inner) => {
      for (const other of others) inner.invoke(other, inner.first);
      return inner.run.call(body, inner.args, inner.scope);
    }),
  );
};

export const PYTHON_COMMAND_LINES: Library = [
  [/^(?:argparse|optparse)$/, { "ArgumentParser OptionParser": (call) => parser(new Command(), call) }],
  [
    /^(?:rich_)?click$/,
    { "command group": clickCommand, "option argument confirmation_option": clickParameter },
  ],
  [
    /^typer$/,
    {
      Typer: () => application(new Command(), true),
      "Option Argument": typerParameter,
      run: (call) => invoke(call, signatureOf(call.first, call, false)),
    },
  ],
  [/^fire$/, { Fire: fire }],
  [/^(?:invoke|fabric)$/, { task }],
  [/^(?:setuptools|distutils\.core)$/, { setup }],
];
