import { cite, type Data, ORIGIN, type Range, setOf, UNKNOWN, wordsOf } from "../../shell/data";
import type { Site } from "../../shell/step";
import type { Inspector } from "../commands/call";
import { HOLD_SCORE } from "../types";
import { FILE_SINKS } from "./file-sinks";
import { bindImports } from "./imports";
import { judgeClientCall, judgeHelperCall, OUTWARD_SINKS } from "./outward-sinks";
import { type CallObserver, Scanner } from "./scan";
import { emptyScope, rootOf, type Scope } from "./scope";
import { type Script, ScriptCall, type Sink } from "./script";
import type { Language } from "./tokens";
import { likelyOwner } from "./unexplained";
import { opaque, originOf, type Value } from "./values";

const SINKS = new Map<string, Sink[]>();
for (const [names, sink] of [...FILE_SINKS, ...OUTWARD_SINKS]) {
  for (const name of wordsOf(names)) SINKS.set(name, [...(SINKS.get(name) ?? []), sink]);
}

const HARMLESS_MODULES = setOf(
  "sys os json re math datetime time pathlib collections itertools platform fs path hermes_tools glob",
);
const HARMLESS_CALL =
  /^(?:print|len|int|float|sum|min|max|range|round|repr|type|enumerate|zip|set|dict|(?:json\.(?:loads?|dumps)|JSON\.\w+|math\.\w+|Math\.\w+|re\.\w+|console\.log|os\.path\.\w+|platform\.\w+|hermes_tools\.(?:search_files|web_search)))$|\.(?:read|readlines|splitlines|lower|upper|items|keys|values|startswith|endswith|toString)$/;
const TRIAL_EFFORT = 50;
const ENVIRONMENT = /^(?:os\.environ|process\.env|\$?ENV)$/;
const HOME_VARIABLE = /^(?:(?:os\.environ|process\.env|\$?ENV)\.HOME|\$ENV\{HOME\})$/;
const LOOKS_UP_VARIABLE = /^(?:os\.getenv|os\.environ\.get|ENV\.fetch)$/;

function constant(name: string, { home }: Site, { machine }: Inspector): Value | undefined {
  if (/^(?:os\.environ|process\.env)\.HERMES_HOME$/.test(name)) return machine.scope.get("HERMES_HOME")?.[0];
  if (name === "sys.executable") return { value: "python", origin: 0 };
  if (name === "process.execPath") return { value: "node", origin: 0 };
  if (HOME_VARIABLE.test(name)) return { value: home, origin: 0 };
  if (ENVIRONMENT.test(name)) return opaque(ORIGIN.localData | ORIGIN.secret, name);
  // One variable, such as a token for a header, is not the whole environment.
  const isOneVariable = /^(?:os\.environ|process\.env)\.[A-Z_]+$/.test(name);
  return isOneVariable ? opaque(0, name) : undefined;
}

/** An earlier script's function does again what it was judged for then. */
function judgeDefinitions(used: Value[], range: Range, script: Script): void {
  const definitions = script.scope.kept?.definitions;
  for (const name of definitions?.size ? used.map((each) => rootOf(each.name)) : []) {
    const source = definitions?.get(name);
    if (definitions?.delete(name)) script.evaluate({ value: source!, origin: 0 }, range);
  }
}

/** By its full name, or after `from hermes_tools import *`. */
function isAgentsTool(name: string, { modules, kept }: Scope): boolean {
  if (/^hermes_tools\.\w+$/.test(name)) return true;
  return /^(?:terminal|write_file)$/.test(name) && modules.has("hermes_tools") && !kept?.defined.has(name);
}

/**
 * A call to one of the agent's tools that will wait at the gate need not hold its script too. The script still
 * answers for what is forbidden, and for secrets, since the gate does not see where they go next.
 */
function originIfAskedLater(call: ScriptCall, sink: Sink): number | undefined {
  const { name, receiver, args, range, script } = call;
  if (!isAgentsTool(name, script.scope) || originOf(args) & ORIGIN.secret) return undefined;
  let origin = 0;
  const alone = script.scope.judgeAlone?.((inspector, site) => {
    const trial = { ...script, inspector, site, listed: [] };
    origin = sink.apply(new ScriptCall(name, receiver, args, range, trial))?.origin ?? 0;
  });
  if (!alone) return undefined;
  script.inspector.machine.spend(alone.effort + TRIAL_EFFORT);
  const waits = alone.hits.some(({ score }) => score >= HOLD_SCORE) && !alone.hits.some(({ floor }) => floor);
  return waits && !(origin & ORIGIN.secret) && !alone.credentials.mayPrint() ? origin : undefined;
}

function judgeCall(callee: Value, args: Value[], range: Range, script: Script): Value {
  const { ledger, machine } = script.inspector;
  machine.spend(2);
  const name = callee.name ?? "";
  const dot = name.lastIndexOf(".");
  const [owner, method] = [dot === 0 ? "?" : name.slice(0, Math.max(dot, 0)), name.slice(dot + 1)];
  const call = new ScriptCall(name, callee.receiver, args, range, script);
  const inherited = callee.origin | originOf(args);
  if (LOOKS_UP_VARIABLE.test(name))
    return constant(`os.environ.${args[0]?.value.slice(0, 64)}`, script.site, script.inspector) ?? opaque();

  for (const arg of /^(?:print|console\.log)$/.test(name) ? [] : args) {
    const isPath = arg.value.length < 512 && arg.value.includes("/") && !arg.value.includes(" ");
    // The script's own functions are not followed, so a path handed to one may be put to any use.
    const isHandedOn = owner === "" && !SINKS.has(method);
    if (isPath && (isHandedOn || ledger.layout.mayNameDataFolder(arg.value))) {
      call.touch({ ...arg, items: undefined }, isHandedOn ? "use" : "list");
    }
  }
  judgeClientCall(call, method);
  judgeDefinitions([callee, ...args], range, script);
  const likely = call.isUnexplained ? likelyOwner(call, method) : undefined;
  const sink = SINKS.get(method)?.find((each) => each.owner?.test(likely ?? owner) ?? true);
  if (!sink) {
    if (!HARMLESS_CALL.test(name)) {
      script.reads = false;
      if (owner === "") judgeHelperCall(call);
    }
    return opaque(inherited, `${name}()`);
  }
  const sizeOf = ({ value, items }: Value): number =>
    value.length + (items?.reduce((total, item) => total + item.value.length + 8, 0) ?? 0);
  const used = /^(?:write|append)/.test(method) ? args.slice(0, 1) : args;
  const cost = used.reduce((total, arg) => total + sizeOf(arg), callee.receiver?.value.length ?? 0);
  if (!machine.afford(cost, range)) return opaque(inherited);
  const later = originIfAskedLater(call, sink);
  if (later === undefined) return sink.apply(call) ?? opaque(inherited, `${name}()`);
  script.reads = false;
  return opaque(later);
}

/** Judges a script by what it calls, and returns whether it only reads. */
export function applyCode(
  code: Data,
  language: Language,
  site: Site,
  inspector: Inspector,
  scope: Scope = emptyScope(),
): boolean {
  const { machine } = inspector;
  const enclosing = code.range ?? site.range;
  const frame = machine.deeper(site.frame, enclosing);
  if (!frame || !machine.afford(code.value.length, enclosing)) return false;
  const locate = ([start, end]: Range): Range =>
    code.source
      ? cite(enclosing, code.source, start)
      : code.at === undefined
        ? enclosing
        : [code.at + start, code.at + Math.min(end, code.value.length)];
  const modules = bindImports(code.value, language, scope.variables);
  for (const name of modules) scope.modules.add(name);
  const script: Script = {
    language,
    source: code.value,
    site: { ...site, frame },
    inspector,
    scope,
    modules,
    reads: language === "python" || language === "javascript",
    listed: [],
    evaluate({ value, origin }, range) {
      if (!applyCode({ value, origin, range }, language, script.site, inspector, scope)) script.reads = false;
    },
  };
  const observer: CallObserver = {
    call: (callee, args, range) => judgeCall(callee, args, locate(range), script),
    constant: (name) => constant(name, site, inspector),
    interpolated: (value, range) => script.evaluate({ value, origin: 0 }, locate(range)),
    isCommand: (name) => SINKS.has(name.slice(name.lastIndexOf(".") + 1)),
  };
  machine.scope.isolated(() => {
    new Scanner(language, scope.variables, observer).scan(code.value);
    // Comprehensions and callbacks hide which variable gets the names, so a listing is taken for what is deleted.
    for (const listed of script.listed) script.blindDelete?.touch(listed, "delete");
  });
  return (
    script.reads &&
    !code.value.includes(UNKNOWN) &&
    [...script.modules].every((name) => HARMLESS_MODULES.has(name))
  );
}
