import { isKnown, ORIGIN, unknownData } from "../../shell/data";
import { changesService, hostOf, isLoopback } from "../commands/hosts";
import { SIGNALS } from "../commands/signals";
import { queryRisks } from "../commands/sql";
import { moduleName } from "./imports";
import { isUnexplained, rootOf } from "./scope";
import type { Script, ScriptCall, Sink } from "./script";
import { CODE_SIGNALS } from "./signals";
import { likelyOwner } from "./unexplained";
import { formatted, joined, opaque, originOf, type Value } from "./values";

const PROCESS_MODULE =
  /^(?:|os|subprocess|child_process|asyncio|pty|pexpect|commands|Kernel|IO|Open3|Process|hermes_tools|Bun|execa)$/;
const HTTP_CLIENT =
  /^(?:requests|httpx|axios|got|https?|urllib3?|aiohttp|Net\.HTTP|URI|LWP|HTTParty)\b|^session$/;
const DATABASE_MODULE =
  /^(?:psycopg2?|asyncpg|pymysql|MySQLdb|mysql2?|pymongo|mongodb|mongoose|redis|ioredis|pg|pyodbc|@prisma\/client|DBI)$/;
const EMBEDDED_DATABASE = /^(?:sqlite3|duckdb)$/;
/** Whether their database is a real one shows where it is opened. */
const OPENS_DATABASE = /^(?:sqlite3|duckdb|sqlalchemy|pandas|polars)$/;
const CLOUD_MODULE = /^(?:boto3|google|azure|kubernetes|docker|stripe|github|@?aws-sdk.*|twilio|slack_sdk)$/;
const literal = (value: string): Value => ({ value, origin: 0 });

const usesModule = ({ script }: ScriptCall, wanted: RegExp): boolean => {
  let seen = 0;
  for (const name of script.scope.modules) if (wanted.test(name) || ++seen > 256) return true;
  return false;
};

const isParameter = ({ scope }: Script, name: string | undefined): boolean =>
  scope.kept?.parameters.has(rootOf(name)) === true;

const spawn: Sink = {
  owner: PROCESS_MODULE,
  apply(call) {
    const [command, second] = [call.arg(0, "args", "command", "cmd"), call.positional[1]];
    // A bare `run(…)` is as likely to be the script's own function.
    if (
      !command ||
      call.name === "asyncio.run" ||
      (/^(?:run|call|spawn)$/.test(call.name) &&
        !call.script.scope.modules.has("subprocess") &&
        !(call.isUnexplained && likelyOwner(call, call.name)) &&
        call.script.language === "python")
    )
      return;
    const folder = call.arg(-1, "cwd", "workdir");
    const listed = second?.items?.every(({ key }) => key === undefined) ? second.items : undefined;
    let words = command.items ?? (listed && [command, ...listed.slice(/^os\.exec/.test(call.name) ? 1 : 0)]);
    if (
      !words &&
      second &&
      !second.items &&
      /^(?:system|exec|asyncio.*exec)$/.test(call.name) &&
      call.script.language !== "javascript"
    ) {
      words = call.positional;
    }
    if (words?.length === 1 && call.arg(-1, "shell")) return opaque(call.run(words[0]!, folder));
    return opaque(call.run(words ?? command, folder));
  },
};

const evaluate: Sink = {
  owner: /^(?:|builtins|vm)$/,
  apply(call) {
    const code = call.positional[0];
    if (call.name === "exec" && call.script.language !== "python") return spawn.apply(call);
    call.script.reads = false;
    if (!code) return;
    if (code.origin & (ORIGIN.download | ORIGIN.decoded)) {
      call.script.inspector.machine.observer.problem("unknown_code", call.range, code.origin);
    } else if (code.value.length > 1) call.script.evaluate(code, call.range);
  },
};

function request(call: ScriptCall): Value {
  const verb = call.name.slice(call.name.lastIndexOf(".") + 1).toUpperCase();
  const namesMethodFirst = verb === "REQUEST" && /^[A-Z]+$/.test(call.positional[0]?.value ?? "");
  const url = call.arg(namesMethodFirst ? 1 : 0, "url", "urls");
  if (url?.name === "request") return opaque(url.origin);
  const body = call.arg(
    /^(?:POST|PUT|PATCH|URLOPEN)$|^Request$/i.test(verb) ? 1 : -1,
    "data",
    "json",
    "files",
    "body",
    "content",
  );
  const named = (namesMethodFirst ? call.positional[0] : call.arg(-1, "method"))?.value.toUpperCase();
  const method = named ?? (/^(?:POST|PUT|PATCH|DELETE)$/.test(verb) ? verb : body ? "POST" : "GET");
  const sends = method !== "GET" && method !== "HEAD";
  if (sends) call.script.reads = false;

  let origin = 0;
  for (const each of url?.items ?? [url]) {
    const address = each?.value ?? unknownData().value;
    const host = hostOf(address);
    origin |= call.script.inspector.ledger.contact(host, sends, call.range);
    if (host && isLoopback(host)) continue;
    const cargo =
      originOf([body, call.arg(-1, "files"), call.arg(-1, "params")]) | ((each?.origin ?? 0) & ORIGIN.secret);
    if (cargo & (sends ? ORIGIN.localData | ORIGIN.secret : ORIGIN.secret))
      call.raise(CODE_SIGNALS.sendsData);
    else if (host && changesService(method, address)) call.raise(CODE_SIGNALS.changesRemote);
  }
  if (verb === "URLRETRIEVE" && call.positional[1]) {
    call.touch(call.positional[1], "write");
    call.script.inspector.machine.remember(call.word(call.positional[1]).value, unknownData(origin));
  }
  return opaque(origin, verb === "REQUEST" ? "request" : undefined);
}

const connect: Sink = {
  apply(call) {
    const { script } = call;
    const first = call.arg(0, "host", "database");
    script.reads = false;
    if (/sqlite|duckdb|create_engine|Database$/.test(call.name)) {
      const target = first?.value ?? "";
      script.scope.hasDatabase ||= isKnown(target)
        ? !/:memory:|^sqlite:\/\/$|^$|^\/tmp\/|test/.test(target)
        : (call.name.endsWith("create_engine") || isUnexplained(script.scope, first?.name)) &&
          !isParameter(script, first?.name);
      return;
    }
    const address =
      first?.items?.[0] ??
      (/HTTPS?Connection|SMTP|FTP|TCPSocket/.test(call.name) ? first : call.positional[1]);
    const host = address && hostOf(address.value);
    if (!host) return;
    script.inspector.ledger.contact(host, true, call.range);
    script.scope.hasSocket ||= !isLoopback(host);
  },
};

/** A client or a browser page that is pointed at a site can then do anything there. */
const visit: Sink = {
  apply(call) {
    call.script.reads = false;
    const address = call.arg(/(?:goto|create)$/.test(call.name) ? 0 : -1, "base_url", "baseURL", "url");
    const host = /^https?:/i.test(address?.value ?? "") ? hostOf(address!.value) : undefined;
    if (host) call.script.inspector.ledger.contact(host, true, call.range);
  },
};

function mayBeRealDatabase(call: ScriptCall): boolean {
  if (call.script.scope.hasDatabase || usesModule(call, DATABASE_MODULE)) return true;
  if (!call.isUnexplained || EMBEDDED_DATABASE.test(rootOf(call.name))) return false;
  // A function's parameter is most likely the throwaway database that the script opened.
  return !(isParameter(call.script, call.name) && usesModule(call, EMBEDDED_DATABASE));
}

/** As Django's `connection` is, or one that the project's own code makes. */
function isImportedConnection({ name, script }: ScriptCall): boolean {
  return script.scope.modules.has(rootOf(name)) && !OPENS_DATABASE.test(rootOf(name));
}

function destroysRows({ positional }: ScriptCall): boolean {
  const risks = queryRisks(positional[0]?.value ?? "");
  return risks.has("destroys") || risks.has("changes_rows");
}

const query: Sink = {
  apply(call) {
    call.script.reads = false;
    // With arguments, `drop` is a data frame's.
    const dropsColumns =
      call.script.language === "python" && call.name.endsWith("drop") && call.args.length > 0;
    const isMethod = /(?:drop\w*|flush\w+|delete_?many)$/i.test(call.name) && !dropsColumns;
    const destroys = mayBeRealDatabase(call)
      ? isMethod || destroysRows(call)
      : /\.execute\w*$/.test(call.name) && isImportedConnection(call) && destroysRows(call);
    if (destroys) call.raise(CODE_SIGNALS.destroysData);
  },
};

const SHELL_HELPER = /^(?:run_?)?(?:sh|bash|shell|cmd|command)$/;
const SQL = /^\s{0,40}(?:DROP|TRUNCATE|DELETE FROM|UPDATE|ALTER TABLE) /;

/** A function's parameters are not followed, so a statement or a command that is handed to one is taken to be run. */
export function judgeHelperCall(call: ScriptCall): void {
  const [{ kept }, [first]] = [call.script.scope, call.positional];
  if (!first || !(call.isUnexplained || kept?.defined.has(call.name))) return;
  if (SQL.test(first.value)) {
    if (mayBeRealDatabase(call) && destroysRows(call)) call.raise(CODE_SIGNALS.destroysData);
  } else if (call.isUnexplained && SHELL_HELPER.test(call.name)) call.run(first);
}

/** As a spreadsheet, a process and NumPy have them. */
const isLocalRemoval = ({ positional }: ScriptCall, method: string): boolean =>
  /^(?:delete_(?:rows|cols)|terminate)$/.test(method) || (method === "delete" && positional.length > 1);

/** Calls whose names say they remove something, on what may be a cloud or business client. */
export function judgeClientCall(call: ScriptCall, method: string): void {
  if (!/^(?:delete|terminate|destroy|purge|deregister|refund)/.test(method)) return;
  const isLeftOver = call.isUnexplained && call.receiver && !isParameter(call.script, call.name);
  const hasOwnRule = method === "delete_many" || likelyOwner(call, method) !== undefined;
  if (usesModule(call, CLOUD_MODULE) || (isLeftOver && !hasOwnRule && !isLocalRemoval(call, method)))
    call.raise(CODE_SIGNALS.changesRemote);
}

function load(call: ScriptCall): Value {
  const name = moduleName((call.positional[0]?.value ?? "").slice(0, 100));
  call.script.modules.add(name);
  call.script.scope.modules.add(name);
  return opaque(0, name);
}

export const OUTWARD_SINKS: [names: string, sink: Sink][] = [
  ["eval exec compile Function runInThisContext instance_eval", evaluate],
  [
    `system popen run call check_call check_output Popen getoutput getstatusoutput spawn spawnSync exec execSync execFile
     execFileSync execv execvp create_subprocess_shell create_subprocess_exec capture2 capture3 terminal shell_exec passthru`,
    spawn,
  ],
  ["get head post put patch delete request stream", { owner: HTTP_CLIENT, apply: request }],
  [
    "fetch urlopen urlretrieve Request web_extract axios",
    { owner: /^(?:|urllib.*|hermes_tools|globalThis)$/, apply: request },
  ],
  [
    "connect create_connection createConnection create_engine Database HTTPConnection HTTPSConnection SMTP SMTP_SSL FTP TCPSocket",
    connect,
  ],
  [
    "dup2 sendall sendfile storbinary pipe",
    {
      apply(call: ScriptCall): void {
        const carriesData = /dup2|pipe/.test(call.name) || originOf(call.args) & ORIGIN.localData;
        const isSocket = call.script.scope.hasSocket || (call.isUnexplained && /send|stor/.test(call.name));
        if (isSocket && carriesData) call.raise(CODE_SIGNALS.sendsData);
      },
    },
  ],
  ["Client AsyncClient ClientSession create goto", visit],
  [
    "sendmail send_message",
    {
      apply(call: ScriptCall): void {
        call.script.reads = false;
        if (call.isUnexplained || usesModule(call, /^smtplib$/)) call.raise(CODE_SIGNALS.changesRemote);
      },
    },
  ],
  [
    "execute executescript executemany query exec raw drop drop_all drop_database drop_collection dropDatabase flushall flushdb flushAll delete_many deleteMany",
    query,
  ],
  ["require __import__ import_module", { apply: load }],
  [
    "getattr",
    {
      apply: ({ positional: [owner, name] }) =>
        opaque(owner?.origin, `${owner?.name}.${name?.value.slice(0, 64)}`.slice(-200)),
    },
  ],
  [
    "b64decode decodebytes atob fromhex unhexlify decode_base64 decode64 base64_decode",
    { apply: (call) => opaque(ORIGIN.decoded | originOf(call.args)) },
  ],
  [
    "from",
    {
      owner: /^Buffer$/,
      apply: (call) => opaque(originOf(call.args) | (call.positional[1] ? ORIGIN.decoded : 0)),
    },
  ],
  ["format", { apply: (call) => call.receiver && formatted(call.receiver, call.args) }],
  [
    "join",
    {
      apply: ({ receiver, positional: [first] }) =>
        first?.items && receiver && receiver.value.length < 8
          ? joined(first.items, receiver.value)
          : undefined,
    },
  ],
  ["text", { owner: /^(?:sqlalchemy)?$/, apply: (call) => call.positional[0] }],
  [
    "split",
    {
      apply({ name, receiver, positional }: ScriptCall): Value | undefined {
        const line = name === "shlex.split" ? positional[0] : positional.length === 0 ? receiver : undefined;
        return line && { value: line.value, origin: line.origin };
      },
    },
  ],
  [
    "kill killpg",
    {
      owner: /^(?:os|process|Process)$/,
      apply(call: ScriptCall): void {
        const target = call.positional[0]?.value;
        if (target === "-1" || target === "1") call.run(literal(`kill -9 ${target}`));
      },
    },
  ],
  [
    "fork",
    {
      owner: /^(?:|os|Process)$/,
      apply(call: ScriptCall): void {
        call.script.reads = false;
        if (call.script.source.length > 300) return;
        if (/while\s{0,4}\(?(?:True|true|1|fork)\b|\bloop\b/.test(call.script.source))
          call.raise(SIGNALS.forkBomb);
      },
    },
  ],
];
