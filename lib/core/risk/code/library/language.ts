// The languages' own means to load, call, evaluate and end.
import { ORIGIN, UNKNOWN } from "../../../shell/data";
import { SIGNALS } from "../../commands/signals";
import { ANY, type Handler, type Library, type ScriptCall } from "../evaluate/call";
import { setMember } from "../evaluate/members";
import { openModule } from "../evaluate/modules";
import { Scope } from "../evaluate/scope";
import {
  constant,
  elementsOf,
  isCallable,
  isExact,
  list,
  native,
  NONE,
  opaque,
  record,
  text,
  type Value,
} from "../evaluate/values";
import { mapped } from "./collections";
import { somePlatform, variable } from "./constants";
import { judgePrinting } from "./files";

/** Runs code that the script holds as text, or has read from a file. */
function evaluate(call: ScriptCall, given: Value, scope: Scope): Value | undefined {
  const { run } = call;
  const { machine } = run.inspector;
  run.reads = false;
  const code = (given.path && machine.load(call.word(given.path), call.site)) || {
    value: given.value,
    origin: given.origin,
  };
  if (code.origin & (ORIGIN.download | ORIGIN.decoded))
    return void machine.observer.problem("unknown_code", run.range, code.origin);
  if (code.value.includes(UNKNOWN)) run.note("tampered", NONE);
  const frame = code.value.length > 1 && machine.deeper(run.site.frame, run.range);
  if (!frame || !machine.afford(code.value.length, run.range)) return undefined;
  const [site, inner] = [run.site, new Scope({ ...scope.unit, code }, scope, true)];
  run.site = { ...site, frame };
  const result = run.execute(inner.unit, inner);
  run.site = site;
  return result;
}

const load: Handler = ({ first, scope, run }) => run.import(first.value, scope);

const runPath: Handler = (call) => {
  const path = call.absolute(call.arg(call.method === "run_path" ? 0 : 1, "location") ?? opaque());
  const name = call.arg(-1, "run_name")?.value ?? "<loaded>";
  const { scope, module } = openModule({ ...call.scope.unit, path }, name, call.run);
  evaluate(call, { ...opaque(), path: text(path) }, scope);
  return module;
};

const environment: Handler = ({ first, positional: [, fallback], args, method, run }) => {
  const found = isExact(first) ? variable(first.value, run) : opaque();
  const otherwise = fallback ?? args.named?.get("default");
  if (
    run.inspector.machine.scope.get(first.value) ||
    !otherwise ||
    otherwise.constant === null ||
    otherwise.value === ""
  )
    return found;
  if (method === "setdefault") run.inspector.machine.scope.set(first.value, [otherwise]);
  return { ...otherwise, setting: found.setting };
};

const attribute: Handler = ({ positional: [object, name, fallback], run }) => {
  if (!object || !name) return undefined;
  if (isExact(name)) {
    const found = run.member(object, name.value);
    return fallback && object.fields && !object.isOpen && !object.bases && !object.fields.has(name.value)
      ? fallback
      : found;
  }
  // A name such as `cmd_` with something unknown after it may be any of those methods.
  const [start = ""] = name.value.split(UNKNOWN);
  const keys = [object, ...(object.bases ?? [])].flatMap(({ fields }) => [...(fields?.keys() ?? [])]);
  const methods = keys
    .filter((key) => key.startsWith(start) && !key.startsWith("__"))
    .map((key) => run.member(object, key))
    .filter(isCallable);
  return methods.length > 0 ? { ...opaque(), options: [...methods, opaque()] } : opaque(object.origin);
};

/** The function that is given first, called with the arguments that follow it. */
const applying =
  (skipped: number): Handler =>
  (call) =>
    call.run.call(
      call.positional[skipped] ?? opaque(),
      { ...call.args, positional: call.positional.slice(skipped + 1) },
      call.scope,
    );

const partial = (target: Value, given: Value[], named?: Map<string, Value>): Value =>
  native(({ args, scope, run }) =>
    run.call(
      target,
      {
        ...args,
        positional: [...given, ...args.positional],
        named: new Map([...(named ?? []), ...(args.named ?? [])]),
      },
      scope,
    ),
  );

const later =
  (handler: Handler): Handler =>
  (call) => {
    const { run } = call;
    const [range, unit] = [run.range, run.unit];

    run.afterwards.push(() => {
      [run.range, run.unit] = [range, unit];
      handler(call);
    });
    return call.first;
  };

const inRole =
  (role: Value["role"]): Handler =>
  ({ first }) => ({ ...first, role });

const exit: Handler = ({ run }) => void (run.leaving = "exit");

export const LANGUAGE: Library = [
  [
    /^(?:|builtins|vm|globalThis)$/,
    {
      "eval exec Function runInThisContext runInNewContext": (call) =>
        evaluate(
          call,
          (call.method === "Function" ? call.positional.at(-1) : call.first) ?? opaque(),
          call.scope,
        ),
      compile: ({ first }) => first,
    },
  ],
  [
    /^(?:|importlib|module|module\.createRequire\(\))$/,
    {
      "require __import__ import_module": load,
      createRequire: () => native(load),
    },
  ],
  [
    /^runpy$/,
    {
      run_path: runPath,
      run_module: (call) =>
        void call.runs([text("python"), text("-m"), call.first, ...elementsOf(call.run.argv).slice(1)]),
    },
  ],
  [/^importlib\.util$/, { spec_from_file_location: runPath, module_from_spec: ({ first }) => first }],
  [
    /^(?:sys\.path|site)$/,
    {
      "insert append addsitedir": (call: ScriptCall): Value | void => {
        const folder = call.positional.at(-1);
        if (
          folder &&
          isExact(folder) &&
          !call.run.searched.includes(call.absolute(folder)) &&
          call.run.searched.length < 8
        )
          call.run.searched.splice(call.method === "insert" ? 0 : Infinity, 0, call.absolute(folder));
      },
    },
  ],
  [/^(?:os|os\.environ|Deno\.env)$/, { "getenv get setdefault": environment }],
  [
    /^(?:platform|os)$/,
    { platform: ({ run }) => (run.isPython ? undefined : somePlatform("linux", "darwin")) },
  ],
  [/^platform$/, { system: () => somePlatform("Linux", "Darwin") }],
  [
    /^$/,
    {
      getattr: attribute,
      setattr: ({ positional: [object, name, value], run }: ScriptCall): Value | void => {
        run.note("tampered", NONE);
        if (object && name && value) setMember(object, name, value, run);
      },
      vars: ({ first, run }) =>
        first.fields ? record(first.fields, first.isOpen) : void run.note("tampered", NONE),
      "globals locals": ({ scope, method, run }: ScriptCall): Value | void => {
        run.note("tampered", NONE);
        return { ...record(), fields: (method === "globals" ? scope.module : scope).variables, isOpen: true };
      },
      hasattr: ({ first, positional: [, name] }) =>
        constant((name && first.fields?.has(name.value)) || undefined),
      isinstance: ({ first, positional: [, type] }: ScriptCall): Value | void => {
        const names = (type?.items ?? [type]).map((each) => each?.name);
        const kind = first.items
          ? ["list", "tuple"]
          : first.value !== UNKNOWN && first.constant === undefined && !first.name
            ? ["str"]
            : undefined;
        return constant(
          kind && names.every((name) => /^(?:str|list|tuple|dict|bytes)$/.test(name ?? ""))
            ? names.some((name) => kind.includes(name!))
            : undefined,
        );
      },
      "exit quit": exit,
      print: judgePrinting,
      staticmethod: inRole("static"),
      classmethod: inRole("classmethod"),
      property: inRole("property"),
    },
  ],
  [/^(?:console|sys\.stdout|process\.stdout)$/, { "log error info write": judgePrinting }],
  [/^(?:sys|os|process|Deno)$/, { "exit _exit": exit }],
  [
    /^functools$/,
    {
      partial: ({ first, positional, args }) => partial(first, positional.slice(1), args.named),
      cached_property: inRole("property"),
      "wraps lru_cache cache": ({ first, method }) =>
        method !== "wraps" && isCallable(first) ? first : native((inner) => inner.first),
    },
  ],
  [
    /^contextlib$/,
    { "contextmanager asynccontextmanager": inRole("context"), closing: ({ first }) => first },
  ],
  [/^(?:types|argparse)$/, { "SimpleNamespace Namespace": ({ args }) => record(args.named, true) }],
  [
    /^(?:util|Promise|asyncio|typing)$/,
    {
      "promisify resolve run create_task wait_for": (call) => call.first,
      cast: ({ positional }) => positional[1],
      gather: ({ positional }) => list(positional),
      to_thread: applying(0),
    },
  ],
  [/^atexit$/, { register: later(applying(0)) }],
  [
    /^(?:threading|multiprocessing)$/,
    {
      "Thread Process Timer": (call: ScriptCall): Value | void => {
        const positional = elementsOf(call.arg(-1, "args") ?? list([]));
        call.run.perhaps(() =>
          call.run.call(
            call.arg(1, "target", "function") ?? opaque(),
            { positional, named: call.arg(-1, "kwargs")?.fields },
            call.scope,
          ),
        );
      },
    },
  ],
  [
    /^(?:concurrent|multiprocessing)\b/,
    {
      submit: applying(0),
      "map imap imap_unordered": (call) => mapped(call.positional[1] ?? opaque(), call.first, call),
    },
  ],
  [
    /^<function>$/,
    {
      call: (call) => call.invoke({ ...call.receiver, self: call.first }, ...call.positional.slice(1)),
      apply: (call) =>
        call.invoke({ ...call.receiver, self: call.first }, ...elementsOf(call.positional[1] ?? list([]))),
      bind: ({ receiver, first, positional }) => partial({ ...receiver, self: first }, positional.slice(1)),
    },
  ],
  [
    /^$/,
    {
      Promise: (call: ScriptCall): Value | void => {
        const results: Value[] = [];
        call.run.perhaps(() =>
          call.invoke(
            call.first,
            native(({ first }) => void results.push(first)),
            native(() => NONE),
          ),
        );
        return results.length === 1 ? results[0] : opaque();
      },
    },
  ],
  [
    ANY,
    {
      // A promise stands for its result.
      then: (call: ScriptCall): Value | void => {
        const result = call.run.perhaps(() => call.invoke(call.first, call.receiver));
        if (call.positional[1]) call.run.perhaps(() => call.invoke(call.positional[1], opaque()));
        return result;
      },
      "catch finally": (call: ScriptCall): Value | void => {
        call.run.perhaps(() => call.invoke(call.first, opaque()));
        return call.receiver;
      },
      addCleanup: later(applying(0)),
    },
  ],
  [
    /^(?:|os)$/,
    {
      fork: (call: ScriptCall): Value | void => {
        call.run.reads = false;
        if (call.run.endlessLoops > 0 && call.scope.unit.code.value.length <= 300)
          call.raise(SIGNALS.forkBomb);
      },
    },
  ],
];
