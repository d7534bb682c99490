// The clients of cloud, mail, chat and payment services, judged by the verbs of their methods.
import { setOf } from "../../../shell/data";
import { wordsOf } from "../../../text/words";
import { hostOf, isLoopback } from "../../commands/hosts";
import { MUTATION } from "../../commands/requests";
import type { ScriptCall } from "../evaluate/call";
import { truthOf } from "../evaluate/operators";
import { CODE_SIGNALS } from "../signals";
import { reachesRealData } from "./databases";
import { DATABASE_LIBRARY, rootOf, SERVICE_LIBRARY, staysHere } from "./names";

/** These act, on any client. */
const ACTS = setOf(
  "delete destroy terminate purge deregister refund revoke wipe expunge trash send sendmail publish unpublish deploy transfer charge pay payout withdraw tweet retweet ban obliterate",
);
/** These act on a service's client, and may mean something else on another object. */
const ACTS_ON_A_SERVICE = setOf(
  "remove del cancel archive merge post reply submit upload put update patch modify edit stop reboot restart kill prune empty kick invite share capture disable deactivate detach rotate rm toot notify suspend clear drop truncate reset change disassociate recreate liquidate",
);
/** Of those, the ones that also count on an unfamiliar client that was given a server or a key. */
const ACTS_ON_A_CLIENT = setOf(
  "remove cancel upload put prune invite share deactivate clear drop truncate recreate liquidate",
);
const READS = setOf(
  "get list describe fetch read retrieve search find is has can wait generate head on parse build",
);
/** Making one of these sends, publishes, shares or pays. */
const ACTS_WHEN_MADE =
  /messages?|calls|mail|sms|tweet|status|posts?\b|comment|release|charge|payment|refund|payout|transfer|invoice|subscription|order|permission|deployment|envelope/i;
const SENDS =
  /^(?:send_?(?:mass_?|bulk_?)?(?:e?mails?|sms|text_?message|newsletter|campaign|invoices?)|mail_admins)$/i;
/** What a method names that makes its object a service's client, whatever that is called. */
const KEPT_ELSEWHERE =
  /^(?:account|customer|user|contact|project|repo|repositor|bucket|server|instance|deployment|subscription|invoice|payment|order|ticket|backup|snapshot|volume|domain|campaign|topic|queue|cluster|database|secret|webhook|member|organi[sz]ation)/;
const LIKE_A_CLIENT = /client|api\b|sdk|service|\bbot\b|login|mailer|smtp|transport|bucket|gateway/i;
/** What a service answered with, which is in memory by now. */
const FETCHED = /\[\]$|(?:list|all|records|values|json|data_?frame|df|result|execute)\w*\(\)|cache|headers/i;
const MODEL = /gen(?:erative)?[-_]?ai|vertexai|langchain|ollama|mistral|cohere/i;
const LIKE_A_STAND_IN = /mock|fake|stub|dummy|test/i;

/** As a list, a dictionary, a spreadsheet, a process and NumPy have them. */
function isLocalMethod({ method, owner, positional, args, run }: ScriptCall, isService: boolean): boolean {
  if (/^(?:clear|drop|reset\w*)$/.test(method) && FETCHED.test(owner)) return true;
  // A search's cursor is the script's own.
  if (/^(?:clear|delete)_?(?:scroll|cursor|pit|point_?in_?time)$/i.test(method)) return true;
  if (/^remove_?(?:all|event)?_?listeners?$/i.test(method)) return true;
  if (method === "update" && /(?:execute|json|dict)\(\)(?:\[\])*$/.test(owner)) return true;
  // A remote procedure, as in `send("eth_blockNumber")`, says itself what it does.
  if (method === "send" && /^[A-Za-z]{2,20}[_.][a-z][A-Za-z]{1,40}$/.test(positional[0]?.value ?? ""))
    return !wordsOf(positional[0]!.value).some((word) => ACTS.has(word));
  if (method === "remove" || (method === "update" && run.isPython))
    return positional.length === 1 && !args.named && !positional[0]!.fields?.has("force");
  return (
    !isService &&
    (/^(?:delete_(?:rows|cols)|terminate)$/.test(method) || (method === "delete" && positional.length > 1))
  );
}

/** The library as a whole was given a key, as in `billing.api_key = …` and `billing.configure(key)`. */
function hasKey({ name, run: { session } }: ScriptCall): boolean {
  const root = rootOf(name);
  return (
    session.notes.has(`key of ${root}`) ||
    ["api_key", "apiKey", "token"].some((key) => session.patched.has(`${root}.${key}`))
  );
}

/** What is made has someone to go to, or is public at once. */
const goesOut = (call: ScriptCall): boolean =>
  /^(?:publish(?:ed)?|sent|live)$/.test(call.arg(-1, "status")?.value ?? "") ||
  (/message|mail|sms|call|fax/i.test(call.name) &&
    call.arg(-1, "to", "to_", "dst", "recipient", "recipients") !== undefined);

/** The verb comes first, or after the thing that it acts on, as in `chat_postMessage` and `files_delete`. */
function actsBy(call: ScriptCall, isService: boolean): boolean {
  const words = wordsOf(call.method.replace(/Command$/, ""));
  if (READS.has(words[0] ?? "")) return false;
  const more = isService
    ? ACTS_ON_A_SERVICE
    : call.callee.address || hasKey(call)
      ? ACTS_ON_A_CLIENT
      : undefined;
  if (words.slice(0, more ? 3 : 1).some((word) => ACTS.has(word) || more?.has(word))) return true;
  if (more && words[0] === "close" && /^positions?$/.test(words.at(-1)!)) return true;
  if (more && /^(?:create|add|insert|edit|update)$/.test(words[0] ?? "") && goesOut(call)) return true;
  const made =
    words.length > 1 ? words.slice(1).join(" ") : call.owner.slice(call.owner.lastIndexOf(".") + 1);
  return isService && /^(?:create|place)$/.test(words[0] ?? "") && ACTS_WHEN_MADE.test(made);
}

function isActing(call: ScriptCall): boolean {
  const { method, owner, callee } = call;
  const root = rootOf(call.name);
  // A script that gives Django a throwaway database is trying something out.
  if (root === "django")
    return (
      call.name.startsWith("django.core.mail") && /^(?:send|mail_)/.test(method) && reachesRealData(call)
    );
  if (staysHere(root) || DATABASE_LIBRARY.test(root) || LIKE_A_STAND_IN.test(owner)) return false;
  if (MODEL.test(owner) && /^send_?message/i.test(method)) return false;
  if (/^(?:execute|notify|post)$/.test(method) && /hook/.test(callee.address?.value ?? "")) return true;
  // Amazon's JavaScript clients `send` everything, so there the command says what is done.
  if (root.startsWith("@aws-sdk/") && /^send$|Command$/.test(method))
    return method !== "send" && actsBy(call, true);
  if (/^[A-Z]/.test(method)) return false;
  if (SENDS.test(method)) return true;
  const query = /^(?:request|execute|mutate|graphql)/.test(method) && call.arg(0, "mutation", "query");
  if (query && MUTATION.test(query.value.slice(0, 4096)))
    return callee.address !== undefined || SERVICE_LIBRARY.test(root);
  if (SERVICE_LIBRARY.test(root)) return !isLocalMethod(call, true) && actsBy(call, true);
  if (owner === "" || owner.startsWith("<")) return false;
  if (call.isUnexplained)
    return (
      !isLocalMethod(call, false) &&
      /^(?:delete|terminate|destroy|purge|deregister|refund|send_message)/.test(method)
    );
  const namesRecord = wordsOf(method)
    .slice(1)
    .some((word) => KEPT_ELSEWHERE.test(word));
  const isClient =
    callee.address !== undefined ||
    LIKE_A_CLIENT.test(owner) ||
    hasKey(call) ||
    namesRecord ||
    call.arg(-1, "host", "token") !== undefined;
  return isClient && call.run.isWary && !isLocalMethod(call, false) && actsBy(call, false);
}

export function judgeClientCall(call: ScriptCall): void {
  if (!isActing(call)) return;
  const host = hostOf(call.callee.address?.value ?? "");
  const dryRun = call.arg(-1, "DryRun", "dry_run", "dryRun");
  // A mail server on this machine passes the mail on, unless it is on a port of its own.
  const isHere =
    host !== undefined &&
    isLoopback(host) &&
    (rootOf(call.name) !== "smtplib" || /:\d{4}$/.test(call.callee.address!.value));
  if (!isHere && !(dryRun && truthOf(dryRun, call.run))) call.raise(CODE_SIGNALS.changesRemote);
}
