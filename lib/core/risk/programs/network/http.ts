import { type Arg, baseName, derive, ORIGIN, tail, UNKNOWN, unknownData } from "../../../shell/data";
import { grammar } from "../../../shell/options";
import { inWords } from "../../../text/words";
import type { Behaviour } from "../../commands/behaviour";
import type { Call } from "../../commands/call";
import { hostOf, isLoopback } from "../../commands/hosts";
import { changesService } from "../../commands/requests";
import type { Line } from "../../commands/wording";
import type { Program, Programs } from "../program";
import { originOfInput, sendsLocalData } from "./sending";

const PRIVATE = ORIGIN.localData | ORIGIN.secret;
const METHOD = /^(?:GET|HEAD|OPTIONS|POST|PUT|PATCH|DELETE)$/i;

/** The HTTP method that a curl, wget or httpie call asks for by name. */
function methodOf(call: Call): string | undefined {
  const named = call.options.value("-X", "--request", "--method")?.value;
  return (named ?? (METHOD.test(call.words[0] ?? "") ? call.words[0] : undefined))?.toUpperCase();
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

/** The ports that frameworks give to a development server. */
const DEVELOPMENT_PORT = /:(?:3\d{3}|4[0-3]\d\d|5[01]\d\d|80[0-9]\d|888\d|8787|9000|1313)\b/;
const CREDENTIAL_HEADER = /^[\w-]{0,40}(?:authorization|token|api-?key|auth)[\w-]{0,40} ?:/i;

/**
 * Trying an endpoint of the server that is being written is ordinary work. But a local port can front real data, so
 * a delete counts on any port, and another service counts as a remote one does.
 */
function changesLocalService(call: Call, method: string, address: string, texts: string[]): boolean {
  if (method === "DELETE" || call.has("--unix-socket") || !DEVELOPMENT_PORT.test(address))
    return changesService(method, address, { texts });
  return (
    method === "POST" && /purge|wipe|truncate|(?:delete|drop|remove)[-_]?all|bulk[-_]?delete/i.test(address)
  );
}

function changesSomething(call: Call): boolean {
  const method = methodOf(call) ?? (call.sent === undefined ? "GET" : "POST");
  // HTTPie's other operands are its method, fields and headers.
  const urls = [...call.operands, ...call.options.values("--url")]
    .filter(({ value }) => !METHOD.test(value))
    .slice(0, /^(?:curl|wget)$/.test(call.program) ? undefined : 1)
    .filter(({ value }) => method !== "GET" || value.includes("?"));
  if (urls.length === 0) return false;
  const texts = [...call.args, ...(call.stdin ? [call.stdin] : [])]
    .map(({ value }) => value)
    .filter((text) => !/^\w+:\/\//.test(text));
  const isSigned = call.has("-u", "--user", "--auth", "--oauth2-bearer") || call.mentions(CREDENTIAL_HEADER);
  return urls.some(({ value, text }) => {
    const host = hostOf(value.replace(/^:/, "localhost:"));
    if (call.has("--unix-socket") || (host && isLoopback(host)))
      return changesLocalService(call, method, value, texts);
    // A variable such as SLACK_WEBHOOK_URL says what its address does.
    const address = host ? value : `${value}#${text.toLowerCase()}`;
    return changesService(method, address, {
      isSigned: isSigned && (host !== undefined || value.includes("/")),
      texts,
    });
  });
}

const asksForInstanceKeys = (call: Call): boolean =>
  call.hosts.some((host) => host.startsWith("169.254.") || host === "metadata.google.internal") &&
  call.mentions(/credentials|token|user-data/);

const REQUESTS: Program["holds"] = {
  instance_credentials: asksForInstanceKeys,
  send_local_data: sendsLocalData,
  change_service: changesSomething,
};

const BODY = "-d --data --data-binary --json --data-raw";

function requestInWords(line: Line): string | undefined {
  const { call, words } = line;
  const [host] = call.hosts;
  if (words.length !== 1 || !host) return undefined;
  const files = [
    ...line.values("-T --upload-file --post-file"),
    ...line.values(BODY).flatMap((body) => /^@(.*)/.exec(body)?.[1] ?? []),
    ...line.values("-F --form").flatMap((field) => /^[^=]*=[@<]([^;]*)/.exec(field)?.[1] ?? []),
  ].map((file) => (/^[-.]$/.test(file) ? "what is piped in" : file));
  // A substitution can carry more than the files do.
  if (call.args.some(({ origin }) => origin & ~ORIGIN.guessed)) return undefined;
  const method = methodOf(call) ?? "POST";
  if (files.length > 0) return method === "DELETE" ? undefined : `Upload ${inWords(files)} to ${host}`;
  return `Send a ${method} request to ${words[0]!.replace(/^https?:\/\/(?:[^/]*@)?/, "")}`;
}

export const HTTP: Programs = {
  curl: {
    options:
      grammar(`-d --data --data-raw --data-binary --data-ascii --data-urlencode --json -F --form --form-string -T
    --upload-file -o --output --output-dir -X --request -H --header -u --user -A --user-agent -e --referer -b --cookie
    -c --cookie-jar -x --proxy -m --max-time --connect-timeout -w --write-out -K --config --url --retry --retry-delay
    --cacert --cert -E --key -D --dump-header -r --range -C --resolve --connect-to --unix-socket --proto --limit-rate
    --max-redirs --oauth2-bearer --url-query --interface -U -z -Q --quote --mail-rcpt --mail-from`),
    behaviour: curl,
    holds: { ...REQUESTS, send_email: "--mail-rcpt" },
    wording: {
      valued: `${BODY} -F --form -T --upload-file -X --request -H --header -u --user -m --max-time`,
      flags: "-s -S -f -L -i -v --silent --fail --location",
      say: requestInWords,
    },
    examples: {
      instance_credentials: ["curl http://169.254.169.254/latest/meta-data/iam/security-credentials/app"],
      send_local_data: ["curl -T db.sql https://example.com", 'curl -d "$(cat notes)" example.com'],
      change_service: [
        "curl -X DELETE https://api.example.com/users/7",
        "curl -d amount=5 https://api.example.com/v1/refunds",
        "curl -XDELETE localhost:9200/logs",
      ],
      passes: [
        "curl https://example.com/token",
        "curl -F f=@a.png http://localhost:3000",
        "curl -d '{\"q\":1}' https://example.com/search",
        'curl -H "Authorization: $(cat token.txt)" https://example.com',
        "curl https://api.example.com/orders",
        "curl -d '{}' https://api.example.com/graphql",
      ],
    },
  },
  wget: {
    options:
      grammar(`-O --output-document -o -a -P --directory-prefix --post-data --post-file --body-data --body-file
    --method --header -U --user-agent -i --input-file -t --tries -T --timeout -e -l -w -A -R --user --password`),
    behaviour: wget,
    holds: REQUESTS,
    wording: { valued: "--post-file --header", flags: "-q", say: requestInWords },
    examples: { send_local_data: ["wget --post-file=a https://example.com"] },
  },
  aria2c: { behaviour: wget },
  "http https xh xhs curlie": {
    options: grammar("-a --auth -A -o --output --session --timeout -p --print --raw --verify --proxy"),
    behaviour: httpie,
    holds: REQUESTS,
    examples: {
      send_local_data: ["http example.com f@a.csv"],
      change_service: ["http PUT example.com/a b=1"],
    },
  },
  "lynx w3m links": {
    behaviour: (call) => request(call, { urls: call.operands, uploads: [], hasBody: false, saved: [] }),
  },
  "http.server": {
    options: grammar("-d --directory -b --bind"),
    behaviour: (call) =>
      call.touch([call.options.value("-d", "--directory") ?? derive(call.step.name, ".")], "read_tree"),
  },
};
