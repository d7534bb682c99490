import { wordSet, wordsOf } from "../../text/words";
import { DELETES } from "../verbs";
import { ALSO_NOUNS, KINDS } from "./verbs/vocabulary";
import { hostOf } from "./hosts";

const CONSEQUENTIAL_ADDRESS =
  /delete|destroy|remove|purge|drop(?!box)|reset|shutdown|restart|charge|payment|payout|refund|transfer|invoice|order|send|message|mail|hook|notif|ntfy|alert|deploy|dispatch|publish|merge|admin/i;
/** The last word of an address that only answers, though it takes a POST. */
const ANSWERS =
  wordSet(`graphql gql rpc jsonrpc mcp sql token tokenize completion completions embedding embeddings chat responses
  moderations rerank predict predictions infer inference invocations classify detect scrape crawl contents answer msearch mget
  aggregate aggregations filter suggest autocomplete geocode markdown echo post anything ping health batch introspect
  translate transcriptions speech generations busy availability`);
/** On a command line these read or do local work, but posted to a service they change it. */
const ACTS_WHEN_POSTED = wordSet(
  "open follow watch clone new init make install build checkout save clean cleanup link connect switch backup train",
);
const ACTS_WHEN_FETCHED = wordSet("send reset reboot restart shutdown cancel unsubscribe");
const BROWSES = /^(?:ref|view|tabs?|lang|hl|v|version|format|limit|(?:per_)?page|offset|sort|q|utm_\w+)$/i;
/** `blockNumber` and `deploy_status` ask about a thing whose name is also a verb. */
const FACTS = wordSet("number count height hash info status stats history");
const CHANGING_SQL =
  /(?:^|["'=])\s{0,40}(?:(?:drop|truncate|alter) (?:table|database|schema)|delete from|update \S{1,80} set)\s/i;
/** A language model is sent "messages" too. */
const ASKS_MODEL = /"model"\s*:/;
/** Public services for trying out HTTP clients, which keep nothing. */
const ECHOES =
  /^(?:(?:www\.|eu\.)?httpbin\.org|httpbingo\.org|httpbun\.com|postman-echo\.com|jsonplaceholder\.typicode\.com|reqres\.in|dummyjson\.com|httpstat\.us)$/;
const RECIPIENT = /(?:^|["'&{])(?:to|recipients?|phone(?:_?number)?|number|chat_id|channel)["']? ?[:=]/i;
const MESSAGE = /(?:^|["'&{])(?:message|text|body|subject)["']? ?[:=]/i;
export const MUTATION = /(?:^|["'=\n]|\\n)\s{0,40}mutation\b\s{0,40}(?:\w{1,80}\s{0,40})?[({]/;
const NAMED_ACTION =
  /(?:\b|_)(?:action|method|op|operation|command)["']?\s{0,4}[:=]\s{0,4}["']?([\w.:/-]{1,80})/i;

interface Details {
  /** It carries a credential, so it acts in someone's name. */
  isSigned?: boolean;
  /** Its body, and whatever else may hold it. */
  texts?: string[];
}

const acts = (word: string): boolean => !/^(?:read|work|)$/.test(KINDS.get(word) ?? "") && word !== "post";

/** Some services act on a GET: `/sendMessage?text=Hi`, `?action=delete&id=7`. A page about deleting is only browsed. */
function fetchActs(address: string): boolean {
  const [path = "", query = ""] = address.slice(0, 2048).split(/[?#]/, 2);
  const given = [...new URLSearchParams(query)].filter(([name, value]) => value && !BROWSES.test(name));
  if (given.length === 0) return false;
  const action = given.find(([name]) => /^(?:action|method|op|cmd|command)$/i.test(name))?.[1];
  const words = wordsOf(action ?? /\/(\w{1,40})(?:\.(?:php|json|aspx?|cgi))?$/.exec(path)?.[1] ?? "");
  const verb = words.find((word) => KINDS.has(word)) ?? "";
  return ACTS_WHEN_FETCHED.has(verb) || (DELETES.has(verb) && verb !== "trash");
}

/** POST is also how searches and queries are asked, so it counts only where something says that it acts. */
export function changesService(
  method: string,
  address: string,
  { isSigned, texts = [] }: Details = {},
): boolean {
  if (ECHOES.test(hostOf(address) ?? "") && !/redirect/i.test(address)) return false;
  if (method === "GET") return fetchActs(address);
  if (method !== "POST") return method === "DELETE" || method === "PUT" || method === "PATCH";
  const bodies = texts.map((text) => text.slice(0, 4096));
  if (bodies.some((body) => MUTATION.test(body))) return true;
  const path = address
    .slice(0, 2048)
    .replace(/ .*/, "")
    .replace(/^\w+:\/\/[^/]*|[?#].*/g, "");
  const action = bodies.flatMap((body) => NAMED_ACTION.exec(body)?.[1] ?? [])[0];
  const words = wordsOf(action ?? path.split("/").findLast((part) => /^[a-z_]{3}/i.test(part)) ?? "").filter(
    (word) => word !== "json",
  );
  const verb = words.find((word) => KINDS.has(word));
  if (!words.includes("search") && bodies.some((body) => CHANGING_SQL.test(body) && !ASKS_MODEL.test(body)))
    return true;
  if (
    verb &&
    ALSO_NOUNS.has(verb) &&
    !/^(?:set|update|change|patch|send)$/.test(verb) &&
    FACTS.has(words.at(-1)!)
  )
    return false;
  if (verb && acts(verb) && !/^(?:text|message)$/.test(verb)) return true;
  const isQuestion =
    (verb && verb !== "post" && !acts(verb) && !ACTS_WHEN_POSTED.has(verb)) ||
    ANSWERS.has(words.at(-1) ?? "");
  if (isQuestion && !/hook/.test(address)) return false;
  if (bodies.some((body) => ASKS_MODEL.test(body) && /"(?:messages|prompt|input)"/.test(body))) return false;
  if ([RECIPIENT, MESSAGE].every((field) => bodies.some((body) => field.test(body)))) return true;
  return isSigned === true || CONSEQUENTIAL_ADDRESS.test(address.slice(0, 2048));
}
