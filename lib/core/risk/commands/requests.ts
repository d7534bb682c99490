import { wordSet, wordsOf } from "../../text/words";
import { KINDS } from "./verbs/vocabulary";

const CONSEQUENTIAL_ADDRESS =
  /delete|destroy|remove|purge|drop(?!box)|reset|shutdown|restart|charge|payment|payout|refund|transfer|invoice|order|send|message|mail|hook|deploy|dispatch|publish|merge|admin/i;
/** The last word of an address that only answers, though it takes a POST. */
const ANSWERS =
  wordSet(`graphql gql rpc jsonrpc mcp sql token tokenize completion completions embedding embeddings chat responses
  moderations rerank predict predictions infer inference invocations classify detect scrape crawl contents answer msearch mget
  aggregate aggregations filter suggest autocomplete geocode markdown echo post anything ping health batch introspect
  transcriptions speech generations`);
/** A language model is sent "messages" too. */
const ASKS_MODEL = /"model"\s*:/;
const MUTATION = /(?:^|["'=\n]|\\n)\s{0,40}mutation\b\s{0,40}(?:\w{1,80}\s{0,40})?[({]/;
const NAMED_ACTION = /\b(?:action|method|op|operation|command)["']?\s{0,4}[:=]\s{0,4}["']?([\w.:/-]{1,80})/i;

interface Details {
  /** It carries a credential, so it acts in someone's name. */
  isSigned?: boolean;
  /** Its body, and whatever else may hold it. */
  texts?: string[];
}

const acts = (word: string): boolean => !/^(?:read|work|)$/.test(KINDS.get(word) ?? "") && word !== "post";

/** POST is also how searches and queries are asked, so it counts only where something says that it acts. */
export function changesService(
  method: string,
  address: string,
  { isSigned, texts = [] }: Details = {},
): boolean {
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
  if (verb && acts(verb) && !/^(?:text|message)$/.test(verb)) return true;
  const isQuestion = (verb && verb !== "post" && !acts(verb)) || ANSWERS.has(words.at(-1) ?? "");
  if (isQuestion && !/hook/.test(address)) return false;
  if (bodies.some((body) => ASKS_MODEL.test(body) && /"(?:messages|prompt|input)"/.test(body))) return false;
  return isSigned === true || CONSEQUENTIAL_ADDRESS.test(address.slice(0, 2048));
}
