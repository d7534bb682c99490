import { wordSet, wordsOf } from "../../../text/words";
import { NOUN_READS, PLAIN_READS } from "../../verbs";

/** Changes wherever they stand. */
const PLAIN_CHANGES =
  wordSet(`add append apply approve assign cancel clear confirm create deactivate decline delete destroy
  disable drop enable erase execute exec expunge generate insert invoke kill modify move overwrite pay publish purge put reject remove rename
  replace reset restart restore revoke rotate save send submit subscribe suspend terminate truncate uninstall unpublish
  unsubscribe upsert void wipe withdraw write rm del nuke activate accept buy sell renew regenerate rebuild reindex
  prune notify consume dequeue pop acknowledge ack increment decrement delist unlist unlink detach attach mark`);
/** Verbs that are also things to read, as in `get_refund` and `list_merge_requests`. */
const NOUN_CHANGES =
  wordSet(`update set edit change patch post run share book charge refund transfer deploy merge push commit
  release schedule import export upload sync sign reply forward close open start stop lock unlock block ban grant invite archive
  install trigger call copy clone refresh flush reserve claim make new raise lower reduce cut adjust increase decrease reprice
  trash tweet broadcast dispatch capture settle wire toggle migrate rollback revert resolve complete process manage launch
  provision register record store place draft build`);
/** Mostly nouns: verbs only straight after "and", or where the name has no other verb. */
const RARELY_VERBS = wordSet(
  "email mail message text sms dm comment order invoice bill file tag label flag issue print",
);
const JOINERS = wordSet("and or then n plus");

export interface Name {
  /** Every word but the MCP prefix. */
  words: string[];
  /** The words of the tool alone, as far as they can be told from its server's. */
  own: string[];
  isRead: boolean;
  /** The verbs that change something, in order. */
  verbs: string[];
  /** What the first verb acts on. */
  object: string[];
}

function isReadVerb(word: string): boolean {
  return PLAIN_READS.has(word) || NOUN_READS.has(word);
}

function ownWords(tool: string, words: string[]): string[] {
  const separated = /^mcp__.+?__(.+)$/i.exec(tool)?.[1];
  if (separated) return wordsOf(separated);
  const hasServer = /^mcp/i.test(tool) && words.length > 1;
  // In `mcp_delete_list` there may be no server at all, so a verb counts as one only before a whole name.
  const first = words[0] ?? "";
  const isVerb = isReadVerb(first) || PLAIN_CHANGES.has(first) || NOUN_CHANGES.has(first);
  const hasOwnVerb =
    PLAIN_READS.has(words[1] ?? "") ||
    PLAIN_CHANGES.has(words[1] ?? "") ||
    (isReadVerb(words[1] ?? "") && words.length > 2);
  return hasServer && (!isVerb || hasOwnVerb) ? words.slice(1) : words;
}

function changeVerbs(own: string[], readAt: number): string[] {
  const readVerb = own[readAt] ?? "";
  const takesObject = PLAIN_READS.has(readVerb) || (own.at(-1) ?? "").endsWith("s");
  return own.filter((word, at) => {
    if (PLAIN_CHANGES.has(word)) return true;
    if (JOINERS.has(own[at - 1] ?? "")) {
      return (
        NOUN_CHANGES.has(word) ||
        RARELY_VERBS.has(word) ||
        (at === readAt + 2 && readAt >= 0 && !isReadVerb(word))
      );
    }
    return NOUN_CHANGES.has(word) && (readAt < 0 || at < readAt || !takesObject);
  });
}

/** Reads a tool's name: `mcp__server__tool`, `mcp_server_tool`, camelCase or bare. */
export function readName(tool: string): Name {
  const all = wordsOf(tool);
  const words = all[0] === "mcp" ? all.slice(1) : all;
  const own = ownWords(tool, words);
  const readAt = own.findIndex(isReadVerb);
  let verbs = changeVerbs(own, readAt);
  if (readAt < 0 && verbs.length === 0) verbs = own.filter((word) => RARELY_VERBS.has(word)).slice(0, 1);
  const verbAt = verbs[0] === undefined ? readAt : own.indexOf(verbs[0]);
  const after = own.slice(verbAt + 1);
  const object =
    after.length > 0
      ? after
      : own
          .slice(0, verbAt)
          .filter((word) => !JOINERS.has(word) && !isReadVerb(word))
          .slice(-1);
  return { words, own, isRead: readAt >= 0 && verbs.length === 0, verbs, object };
}
