// Judges a call to something that the script did not define.
import { ORIGIN, UNKNOWN, wordsOf } from "../../../shell/data";
import { hostOf, isLoopback } from "../../commands/hosts";
import { HOLD_SCORE } from "../../types";
import { COMMAND_LINES } from "../arguments";
import { type Handler, type Library, ScriptCall, TEMPORARY } from "../evaluate/call";
import { originOfPart, shortened } from "../evaluate/members";
import {
  combinations,
  either,
  isCallable,
  native,
  opaque,
  originOf,
  text,
  type Value,
} from "../evaluate/values";
import { callAll, isTestMethod, runCallbacks } from "./callbacks";
import { judgeClientCall } from "./clients";
import { COLLECTIONS } from "./collections";
import { DATABASES, judgeDatabaseCall, judgeQuery } from "./databases";
import { FILES } from "./files";
import { LANGUAGE } from "./language";
import { MOCKS } from "./mocks";
import { isStandard, rootOf, staysHere } from "./names";
import { NETWORK } from "./network";
import { PATHS } from "./paths";
import { PROCESSES, start } from "./processes";
import { TEXTS } from "./texts";
import { likelyOwner } from "./unexplained";

interface Entry {
  owner: RegExp;
  handler: Handler;
  /** It acts outside the script, and then calls back. */
  acts: boolean;
  /** It takes a value that is one of several as it is. */
  takesOptions: boolean;
}

const TESTS: Library = [
  [
    /^unittest$/,
    {
      main: ({ run }) => {
        run.isTesting = true;
        callAll(run, isTestMethod);
        run.isTesting = false;
      },
    },
  ],
  [
    /^pytest(?:_asyncio)?$/,
    {
      fixture: ({ first }) =>
        first.closure
          ? { ...first, role: "context" }
          : native((inner) => ({ ...inner.first, role: "context" })),
    },
  ],
];

const ENTRIES = new Map<string, Entry[]>();
for (const library of [
  COLLECTIONS,
  COMMAND_LINES,
  TESTS,
  MOCKS,
  PATHS,
  TEXTS,
  LANGUAGE,
  PROCESSES,
  FILES,
  NETWORK,
  DATABASES,
]) {
  const traits = {
    acts: [PROCESSES, FILES, NETWORK].includes(library),
    takesOptions: [COLLECTIONS, COMMAND_LINES].includes(library),
  };
  for (const [owner, handlers] of library)
    for (const [names, handler] of Object.entries(handlers))
      for (const name of wordsOf(names))
        ENTRIES.set(name, [...(ENTRIES.get(name) ?? []), { owner, handler, ...traits }]);
}

const HARMLESS_CALL =
  /^(?:len|float|sum|min|max|range|round|repr|type|(?:json\.(?:loads?|dumps)|JSON\.\w+|math\.\w+|Math\.\w+|re\.\w+|os\.path\.\w+|platform\.\w+|hermes_tools\.(?:search_files|web_search)))$|\.(?:read|readlines|splitlines|lower|upper|strip|items|keys|values|startswith|endswith|toString)$/;
const RUNS_QUERY =
  /^\$?(?:exec|query|raw|run|sql|prepare|unsafe|batch|command|fetch)|^(?:all|get|none)$|^(?:postgres|neon)\(\)$/;
const SHELL_HELPER = /^(?:run_?)?(?:sh|bash|shell|cmd|command)$/;
const KEY = /token|key|secret|password|auth|credential/i;
const SERVER = /^(?:host(?:s|name)?|brokers?|(?:bootstrap_)?servers?|endpoint(?:_url)?)$/;
const HOST_NAME = /^(?:[\w-]{1,63}\.){2,6}[a-z]{2,20}(?::\d+)?$/;
const SIGNS_IN = /^(?:log_?in|sign_?in|authenticate)$/i;
const CONFIGURES =
  /^(?:config(?:ure)?|init(?:ialize)?|setup|set_?(?:config|(?:api_?|access_?)?(?:key|token)))$/i;
const TRIAL_EFFORT = 50;

function entryFor(call: ScriptCall): Entry | undefined {
  const owner = (call.isUnexplained ? likelyOwner(call, call.method) : undefined) ?? call.owner;
  const fits = (entry: Entry): boolean => entry.owner.test(owner);
  return ENTRIES.get(call.method)?.find(fits) ?? ENTRIES.get("*")!.find(fits);
}

/** What a client is made with says that it is one: an address, or a key. */
function addressOf(call: ScriptCall): Value | undefined {
  if (call.callee.address || call.owner.startsWith("<")) return call.callee.address;
  const named = [...(call.args.named ?? call.first.fields ?? [])];
  const values = [...call.positional, ...named.map(([, value]) => value)];
  // Nodemailer's JSON and stream transports only build the mail.
  const isKeptHere = named.some(
    ([name, value]) => /^(?:json|stream)Transport$/.test(name) && value.constant === true,
  );
  if (isKeptHere || values.some(({ value }) => value === ":memory:")) return text("localhost");
  const given =
    values.find(({ address }) => address)?.address ??
    values.find(({ value }) => /^(?:http|amqp|mqtt|nats|ldap|grpc)s?:\/\//.test(value)) ??
    (/Connect|Client/.test(call.method) && HOST_NAME.test(call.first.value) ? call.first : undefined) ??
    [...named, ...(call.arg(-1, "connection")?.fields ?? [])].flatMap(([name, value]) =>
      SERVER.test(name) ? (value.items ?? value) : [],
    )[0];
  return (
    given ??
    (named.some(([name]) => KEY.test(name) && name !== "key") ||
    values.some(({ setting }) => KEY.test(setting ?? ""))
      ? opaque()
      : undefined)
  );
}

/** A path that is handed to something unknown may be put to any use. */
function judgePaths(call: ScriptCall): void {
  const isHandedOn = call.owner === "" && !isStandard(call.method);
  for (const arg of call.values) {
    const isPath = arg.value.length < 512 && arg.value.includes("/") && !arg.value.includes(" ");
    if (isPath && (isHandedOn || call.run.inspector.ledger.layout.mayNameDataFolder(arg.value)))
      call.touch(arg, isHandedOn ? "use" : "list");
  }
}

function judgeUnknown(call: ScriptCall): Value {
  const { run, name, callee, values } = call;
  const root = rootOf(name);
  if (!HARMLESS_CALL.test(name)) run.reads = false;
  // A name that stood for the agent's tool may now stand for anything that runs its text.
  if (values.length > 0 && (call.written === "terminal" || (call.isUnexplained && SHELL_HELPER.test(name))))
    return start(call, call.first);
  if (
    RUNS_QUERY.test(call.method) ||
    call.args.isTemplate ||
    (call.isUnexplained && call.owner === "" && /^\s{0,40}[A-Z]{4}/.test(call.first.value))
  ) {
    if ((!staysHere(root) && root !== "<pattern>") || /^(?:django|sqlite3)$/.test(root)) judgeQuery(call);
  }
  // What signs in is a client from then on.
  if (SIGNS_IN.test(call.method) && !staysHere(root) && !call.receiver.address)
    run.memory.change(call.receiver, { address: opaque() });
  const configured = CONFIGURES.test(call.method) && call.owner === root ? addressOf(call) : undefined;
  if (configured && !isLoopback(hostOf(configured.value) ?? "")) run.note(`key of ${root}`, configured);
  const opened = judgeDatabaseCall(call);
  if (!opened) judgeClientCall(call);
  // A thread's own class does its work in `run`.
  if (call.method === "start" && callee.self && /^(?:threading|multiprocessing)$/.test(root))
    call.invoke(run.member(callee.self, "run"));
  if (!isStandard(root) && !root.startsWith("<")) {
    run.delegates ||=
      !staysHere(root) ||
      values.includes(run.argv) ||
      /^(?:main|cli|execute_from_command_line)$/.test(call.method);
    if (!staysHere(root)) for (const each of values) if (each.fields) run.memory.loosen(each);
  }
  // Whatever is made of a temporary path alone, such as `six.text_type(folder)`, is taken to be that path.
  if (values.length === 1 && call.first.value.startsWith(TEMPORARY) && /text|str|path/i.test(call.method))
    return call.first;
  const inherited = (callee.origin | originOf(values)) & ~ORIGIN.fileSearch;
  const result =
    typeof opened === "object"
      ? opened
      : {
          value: UNKNOWN,
          origin: isStandard(root) ? inherited : originOfPart(opaque(inherited)),
          name: root.startsWith("<") ? undefined : shortened(`${name}()`),
          address: addressOf(call),
        };
  runCallbacks(call, result);
  return result;
}

/**
 * A call to one of the agent's tools that will wait at the gate need not hold its script too. The script still
 * answers for what is forbidden, and for secrets, since the gate does not see where they go next.
 */
function originIfAskedLater(call: ScriptCall, handler: Handler): number | undefined {
  const { run } = call;
  if (call.owner !== "hermes_tools" || originOf(call.values) & ORIGIN.secret) return undefined;
  const here = { inspector: run.inspector, site: run.site, range: run.range };
  let origin = 0;
  const alone = run.start.judgeAlone?.((inspector, site) => {
    Object.assign(run, { inspector, site });
    origin = handler(call)?.origin ?? 0;
  });
  Object.assign(run, here);
  if (!alone) return undefined;
  run.inspector.machine.spend(alone.effort + TRIAL_EFFORT);
  const waits = alone.hits.some(({ score }) => score >= HOLD_SCORE) && !alone.hits.some(({ floor }) => floor);
  if (!waits || origin & ORIGIN.secret || alone.credentials.mayPrint()) return undefined;
  run.leftToGate.push(() => {
    Object.assign(run, here);
    handler(call);
  });
  return origin;
}

function judgeKnown(call: ScriptCall, { handler, acts }: Entry): Value {
  const { run, values } = call;
  const sizeOf = ({ value, items }: Value): number => value.length + 8 * (items?.length ?? 0);
  const cost = (/^(?:write|append)/.test(call.method) ? values.slice(0, 1) : values).reduce(
    (total, each) => total + sizeOf(each),
    sizeOf(call.receiver),
  );
  run.inspector.machine.spend(cost / 16);
  const later = acts ? originIfAskedLater(call, handler) : undefined;
  const result =
    later === undefined
      ? (handler(call) ??
        opaque(
          originOf([call.callee, ...values]) & ~ORIGIN.fileSearch,
          acts && !call.owner.startsWith("<") ? shortened(`${call.name}()`) : undefined,
        ))
      : opaque(later);
  if (acts) runCallbacks(call, result);
  return result;
}

export function judgeCall(call: ScriptCall): Value {
  const { run, callee, args, scope } = call;
  run.inspector.machine.spend(1);
  if (run.mocks.some((takes) => takes(call))) return opaque(0, "mock");
  const entry = entryFor(call);
  if (call.method !== "print" && call.owner !== "console" && !entry?.acts && !entry?.takesOptions)
    judgePaths(call);
  if (!entry) return judgeUnknown(call);
  const rows = entry.takesOptions ? [args.positional] : combinations(args.positional);
  if (rows.length === 1) return judgeKnown(call, entry);
  const results = rows.map((positional) =>
    judgeKnown(new ScriptCall(callee, { ...args, positional }, scope, run), entry),
  );
  return either(results);
}

/** What a library's decorator makes of a function, if it is one that is modelled. The rest only keep it. */
export function judgeDecorator(call: ScriptCall): Value | undefined {
  const entry = isCallable(call.first) ? entryFor(call) : undefined;
  return (entry && !entry.acts && entry.handler(call)) || undefined;
}
