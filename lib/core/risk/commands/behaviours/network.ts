import { type Arg, baseName, derive, isKnown, ORIGIN, tail, UNKNOWN, unknownData } from "../../../shell/data";
import type { Call } from "../call";
import { hostOf } from "../hosts";
import { type Behaviour, unfamiliar } from "./unfamiliar";

const PRIVATE = ORIGIN.localData | ORIGIN.secret;
const METHOD = /^(?:GET|HEAD|OPTIONS|POST|PUT|PATCH|DELETE)$/i;

/** The HTTP method that a curl, wget or httpie call asks for by name. */
export function methodOf(call: Call): string | undefined {
  const named = call.options.value("-X", "--request", "--method")?.value;
  return (named ?? (METHOD.test(call.words[0] ?? "") ? call.words[0] : undefined))?.toUpperCase();
}

/** What is piped in counts as local data unless it was written out in the command. */
function originOfInput({ stdin }: Call): number {
  if (!stdin) return 0;
  return stdin.origin | (isKnown(stdin.value) ? 0 : ORIGIN.localData);
}

interface Request {
  urls: Arg[];
  /** Files whose contents are sent; `-` is standard input. */
  uploads: Arg[];
  hasBody: boolean;
  saved: Arg[];
}

function request(call: Call, { urls, uploads, hasBody, saved }: Request): void {
  const sends = hasBody || uploads.length > 0 || !/^(?:GET|HEAD|OPTIONS)$/.test(methodOf(call) ?? "GET");
  call.touch(uploads, "read");
  let outgoing = call.origin;
  if (uploads.some(({ value }) => /^(?:[-.]|\/dev\/stdin)$/.test(value))) outgoing |= originOfInput(call);
  for (const upload of uploads) outgoing |= upload.contents?.origin ?? 0;
  // A token in a header is how requests are signed; in a body or an address it is cargo.
  const signing = new Set(call.options.values("-H", "--header", "-u", "--user", "--oauth2-bearer"));
  for (const arg of call.args)
    if (!signing.has(arg)) outgoing |= arg.origin & (sends ? PRIVATE : ORIGIN.secret);
  if (sends || outgoing & ORIGIN.secret) call.sent = outgoing;

  let answer = 0;
  for (const url of urls) {
    if (/^file:/i.test(url.value))
      call.touch([derive(url, url.value.replace(/^file:(?:\/\/(?:localhost)?)?/i, ""))], "read");
    else answer |= call.contact(hostOf(url.value), sends);
  }
  if (urls.length === 0) answer = call.contact(undefined, sends);
  call.touch(saved, "write");
  for (const file of saved) call.inspector.machine.remember(file.value, unknownData(answer));
  call.origin = answer | (call.origin & ORIGIN.secret);
  call.reads = !sends && !call.has("-K", "--config");
}

function savedByName(urls: Arg[], folder: Arg | undefined): Arg[] {
  const prefix = folder ? `${folder.value.slice(0, 512)}/` : "";
  return urls.map((url) =>
    derive(
      url,
      prefix + (baseName(url.value.split(/[?#]/, 1)[0]!).replace(UNKNOWN, `_${UNKNOWN}`) || "index.html"),
    ),
  );
}

function afterMark(args: Arg[], mark: RegExp): Arg[] {
  return args.flatMap((arg) => {
    const found = mark.exec(arg.value);
    return found ? [derive(arg, tail(arg, found[0].length).value.split(";", 1)[0]!)] : [];
  });
}

const withHome = (call: Call, files: Arg[]): Arg[] =>
  files.map((file) =>
    file.value.startsWith("~/") ? derive(file, call.step.home + file.value.slice(1)) : file,
  );

const curl: Behaviour = (call) => {
  const { options } = call;
  const urls = [...call.operands, ...options.values("--url")];
  const data = options.values("-d", "--data", "--data-binary", "--data-ascii", "--json");
  const [encoded, forms] = [options.values("--data-urlencode"), options.values("-F", "--form")];
  const uploads = [
    ...afterMark(data, /^@/),
    ...afterMark(encoded, /^[\w-]*@/),
    ...afterMark(forms, /^[^=]*=[@<]/),
    ...options.values("-T", "--upload-file"),
  ];
  const hasData = data.length + encoded.length + forms.length > 0 || call.has("--data-raw", "--form-string");
  const saved = options.values("-o", "--output", "-D", "--dump-header", "-c", "--cookie-jar");
  const byName = call.has("-O", "--remote-name", "--remote-name-all")
    ? savedByName(urls, options.value("--output-dir"))
    : [];
  call.touch(options.values("--unix-socket", "-K", "--config"), "list");
  request(call, {
    urls,
    uploads: withHome(call, uploads),
    hasBody: hasData && !call.has("-G", "--get"),
    saved: [...saved, ...byName],
  });
  for (const proxy of options.values("-x", "--proxy"))
    call.origin |= call.contact(hostOf(proxy.value), false);
  // A server goes by this header, whichever address the request was sent to.
  for (const name of afterMark(options.values("-H", "--header"), /^host: */i))
    call.inspector.ledger.contact(hostOf(name.value), !call.reads, call.step.range, false);
  // These send a trusted name's request somewhere else.
  if (call.has("--resolve", "--connect-to")) call.origin |= ORIGIN.untrustedHost;
};

const wget: Behaviour = (call) => {
  const { options, operands: urls } = call;
  const named = options.values("-O", "--output-document");
  const saved =
    named.length > 0 || call.has("--spider")
      ? named
      : savedByName(urls, options.value("-P", "--directory-prefix"));
  const uploads = withHome(call, options.values("--post-file", "--body-file"));
  request(call, { urls, uploads, hasBody: call.has("--post-data", "--body-data"), saved });
};

const httpie: Behaviour = (call) => {
  const [url, ...items] = call.operands.slice(METHOD.test(call.words[0] ?? "") ? 1 : 0);
  const uploads = withHome(call, afterMark(items, /^[\w-]*(?::?=)?@/));
  if (call.stdin) uploads.push(derive(call.step.name, "-"));
  const hasBody = call.has("--raw") || items.some(({ value }) => /^[\w[\]-]+:?=(?!=)/.test(value));
  const urls = url ? [url.value.startsWith(":") ? derive(url, `localhost${url.value}`) : url] : [];
  request(call, { urls, uploads, hasBody, saved: call.options.values("-o", "--output") });
};

const socket: Behaviour = (call) => {
  unfamiliar(call);
  const address = call.operands
    .map(({ value }) => /^(?:tcp|udp|ssl|openssl)[\w-]*:(.*)/i.exec(value)?.[1])
    .find(Boolean);
  const host = call.program === "socat" ? address : call.operands[0]?.value;
  call.reads = call.has("-z");
  call.origin |= call.contact(host === undefined || call.has("-l") ? undefined : hostOf(host), !call.reads);
  if (call.stdin) call.sent = originOfInput(call);
  if (call.mentions(/^(?:file|open|gopen):/i)) call.sent = ORIGIN.localData;
};

const ssh: Behaviour = (call) => {
  unfamiliar(call);
  const destination = call.operands[0]?.value;
  if (destination !== undefined) call.contact(hostOf(destination), true, false);
  if (call.stdin && !call.has("-n")) call.sent = originOfInput(call);
  for (const option of call.options.values("-o")) {
    const command = /^(?:proxy|local)command[= ]/i.exec(option.value);
    if (command) call.runs(tail(option, command[0].length));
  }
};

const lookUp: Behaviour = (call) => {
  for (const { value, origin } of call.operands) {
    if (value.includes(".") && !value.startsWith("+")) call.contact(hostOf(value), false, false);
    if (origin & ORIGIN.secret) call.sent = origin;
  }
};

export const NETWORK: Record<string, Behaviour> = {
  curl,
  "wget aria2c": wget,
  "http https xh": httpie,
  "nc ncat netcat telnet socat": socket,
  "ssh autossh mosh sftp ftp lftp ssh-copy-id": ssh,
  "dig host nslookup ping": lookUp,
  "lynx w3m links": (call) => request(call, { urls: call.operands, uploads: [], hasBody: false, saved: [] }),
};
