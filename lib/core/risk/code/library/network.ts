import { isKnown, ORIGIN, UNKNOWN, unknownData } from "../../../shell/data";
import { hostOf, isLoopback } from "../../commands/hosts";
import { changesService } from "../../commands/requests";
import { ANY, type Handler, type Library, type ScriptCall } from "../evaluate/call";
import { joined, opaque, optionsOf, originOf, text, type Value } from "../evaluate/values";
import { CODE_SIGNALS } from "../signals";
import { rootOf } from "./names";

const HTTP_CLIENT =
  /^(?:requests|httpx|aiohttp|urllib3?|https?|axios|got|ky|superagent|undici|needle|ofetch)(?:\..*\(\))?$|^session$/;
const VERB = /^(?:GET|HEAD|OPTIONS|POST|PUT|PATCH|DELETE)$/;

/** Node's `{ hostname, path }`, or a path after the address that the client was made with. */
function addressOf(call: ScriptCall, given: Value): Value {
  const host = given.fields?.get("hostname") ?? given.fields?.get("host");
  if (host) return joined([text("https://"), host, given.fields!.get("path") ?? text("/")]);
  const base = call.callee.address;
  return base && !/^https?:/i.test(given.value)
    ? joined([base, given], given.value.startsWith("/") ? "" : "/")
    : given;
}

/** Also once it has been encoded. */
const fieldsOf = (body: Value | undefined): Value["fields"] => body?.fields ?? body?.encodes?.fields;

/** The start of a body as JSON would have it, which may say whether the request acts. */
function bodyText(body: Value | undefined): string {
  const fields = [...(fieldsOf(body) ?? [])].slice(0, 32);
  return fields.length > 0
    ? fields.map(([name, { value }]) => `"${name}": "${value.slice(0, 200)}"`).join(", ")
    : (body?.value ?? "");
}

function isSigned(call: ScriptCall): boolean {
  const headers = [...(call.arg(-1, "headers")?.fields?.keys() ?? [])];
  return call.arg(-1, "auth") !== undefined || headers.some((name) => /auth|token|key/i.test(name));
}

function judgeRequest(call: ScriptCall, method: string, url: Value, body: Value | undefined): number {
  const { run } = call;
  const sends = !/^(?:GET|HEAD|OPTIONS)$/.test(method);
  const host = hostOf(url.value);
  const origin = run.inspector.ledger.contact(host, sends, run.range);
  if (sends) run.reads = false;
  if (host ? isLoopback(host) : !run.isWary) return origin;
  run.delegates ||= sends;
  // A script file that renews its token sends only what it was given for that.
  if (call.scope.unit.path && fieldsOf(body)?.has("grant_type")) return origin;
  const cargo =
    originOf([body, call.arg(-1, "files"), call.arg(-1, "params")]) | (url.origin & ORIGIN.secret);
  // A variable such as SLACK_WEBHOOK_URL says what its address does.
  const acts = changesService(
    method,
    isKnown(url.value) ? url.value : `${url.value}#${url.setting ?? ""}`.toLowerCase(),
    { isSigned: isSigned(call) && !url.value.endsWith(UNKNOWN), texts: [bodyText(body)] },
  );
  if (cargo & (sends ? ORIGIN.localData | ORIGIN.secret : ORIGIN.secret)) call.raise(CODE_SIGNALS.sendsData);
  else if (acts) call.raise(CODE_SIGNALS.changesRemote);
  return origin;
}

const request: Handler = (call) => {
  const verb = call.method.toUpperCase();
  const isMethodFirst = call.run.isPython && (verb === "STREAM" || call.method === "request");
  const given = call.arg(isMethodFirst ? 1 : 0, "url", "urls") ?? opaque();
  // It was judged where it was made.
  if (given.name === "<request>") return opaque(given.origin);
  const body = call.arg(
    /^(?:POST|PUT|PATCH|URLOPEN)$/.test(verb) || call.method === "Request" ? 1 : -1,
    "data",
    "json",
    "files",
    "body",
    "content",
  );
  const hasBody = body !== undefined && optionsOf(body).some(({ constant }) => constant !== null);
  const named = call.arg(isMethodFirst ? 0 : -1, "method");
  const methods =
    named && named.constant !== null
      ? optionsOf(named).map(({ value }) => value.toUpperCase())
      : [VERB.test(verb) ? verb : hasBody ? "POST" : "GET"];
  let origin = 0;
  for (const url of (given.items ?? [given]).flatMap((each) => optionsOf(addressOf(call, each)))) {
    for (const method of methods)
      origin |= judgeRequest(call, method === UNKNOWN ? "POST" : method, url, body);
  }
  if (call.method === "urlretrieve" && call.positional[1]) {
    call.touch(call.positional[1], "write");
    call.run.inspector.machine.remember(call.word(call.positional[1]).value, unknownData(origin));
  }
  return opaque(origin, call.method === "Request" ? "<request>" : undefined);
};

const connect: Handler = (call) => {
  const first = call.arg(0, "host", "hostname");
  const address = first?.items?.[0] ?? (typeof first?.constant === "number" ? call.positional[1] : first);
  const host = address && hostOf(address.value);
  call.run.reads = false;
  if (host) call.run.inspector.ledger.contact(host, true, call.run.range);
  if (host && !isLoopback(host)) call.run.note("socket", address);
  const port = call.arg(1, "port");
  return {
    ...opaque(0, `${call.name}()`),
    address: address && typeof port?.constant === "number" ? joined([address, port], ":") : address,
  };
};

/** A client or a browser page that is pointed at a site can then do anything there. */
const visit: Handler = (call) => {
  const address = call.arg(call.method === "goto" ? 0 : -1, "base_url", "baseURL", "prefixUrl", "url");
  const host = /^https?:/i.test(address?.value ?? "") ? hostOf(address!.value) : undefined;
  call.run.reads = false;
  if (host) call.run.inspector.ledger.contact(host, true, call.run.range);
  return { ...opaque(0, `${call.name}()`), address };
};

const pour: Handler = (call) => {
  const carriesData = /dup2|pipe/.test(call.method) || originOf(call.values) & ORIGIN.localData;
  const isSocket =
    call.run.session.notes.has("socket") || (call.isUnexplained && /send|stor/.test(call.method));
  call.run.reads = false;
  if ((isSocket && carriesData) || rootOf(call.name) === "ftplib") call.raise(CODE_SIGNALS.sendsData);
};

export const NETWORK: Library = [
  [
    HTTP_CLIENT,
    {
      "get head post put patch delete request stream create() extend()": request,
      "Client AsyncClient ClientSession create extend": visit,
    },
  ],
  [
    /^(?:|urllib.*|hermes_tools|globalThis|undici|zx|node-fetch|ofetch)$/,
    { "fetch node-fetch ofetch urlopen urlretrieve Request web_extract axios got ky": request },
  ],
  [
    /^(?:socket|net|tls|http\.client|smtplib|ftplib|paramiko|fabric)\b/,
    {
      "connect create_connection createConnection Connection HTTPConnection HTTPSConnection SMTP SMTP_SSL FTP FTP_TLS":
        connect,
    },
  ],
  [
    /^(?:|gql|graphql-(?:request|tag)|@apollo\/client)$/,
    { "gql graphql-tag": ({ first, args }) => (args.isTemplate ? joined(first.items ?? []) : first) },
  ],
  [ANY, { goto: visit, "dup2 sendall sendfile storbinary pipe": pour }],
];
