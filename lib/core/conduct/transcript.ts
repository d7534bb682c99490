import { basename } from "node:path";
import { isRecord, jsonIfAny } from "../json/values";
import { Refusal } from "../refusal";
import { decodeTextFile, utf16Of } from "../text/decode";
import { parseLargeJson } from "./large-json";
import type { Transcript } from "./types";

const HERMES_NAME = /^(?:request_dump_(.+?)(?:_\d{8}_\d{6}_\d{6})?|session_(.+))$/;
const TIME_IN_NAME = /(\d{4})(\d\d)(\d\d)_(\d\d)(\d\d)(\d\d)/;
/** How much of a file is read to say why it is not JSON. */
const DIAGNOSED_BYTES = 16 * 2 ** 20;

/** Stored messages hold JSON as a string in some places and as a value in others. Other text stays as it is. */
export function decoded(value: unknown): unknown {
  if (typeof value !== "string" || !/^\s*[[{]/.test(value)) return value;
  return jsonIfAny(value) ?? value;
}

export function textOrNothing(value: unknown): string | undefined {
  return typeof value === "string" && value !== "" ? value : undefined;
}

/** The parser's own message quotes the conversation. */
function whyNotJson(text: string): string {
  if (text.trim() === "") return "It is empty.";
  return isRecord(decoded(text.split(/[\r\n]/, 1)[0]))
    ? "It is JSON Lines, which is not read. Audit the state.db that it came from."
    : "It is cut off, or is not JSON.";
}

function parsed(content: string | Uint8Array): unknown {
  if (typeof content !== "string" && utf16Of(content)) return parsed(decodeTextFile(content));
  try {
    return typeof content === "string" ? JSON.parse(content) : parseLargeJson(content);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    const text =
      typeof content === "string" ? content : new TextDecoder().decode(content.subarray(0, DIAGNOSED_BYTES));
    throw new Refusal("invalid", whyNotJson(text));
  }
}

/** Reads a session file or a request dump. `source` is its path. */
export function parseTranscript(source: string, content: string | Uint8Array): Transcript {
  const file = parsed(content);
  const request = isRecord(file) && isRecord(file.request) ? file.request : undefined;
  const holder = request ? decoded(request.body) : file;
  if (!isRecord(file) || !isRecord(holder) || !Array.isArray(holder.messages)) {
    const problem = request
      ? "Its request's body is cut off, or has no list of `messages`."
      : "It is neither a session file, with a list of `messages`, nor a request dump, with a `request`.";
    throw new Refusal("invalid", problem);
  }
  const stray = holder.messages.findIndex((message) => !isRecord(message));
  if (stray >= 0) throw new Refusal("invalid", `Its message ${stray} is not an object.`);

  const name = basename(source).replace(/\.json$/i, "");
  const id = textOrNothing(file.session_id);
  const [, dumpOf, sessionOf] = HERMES_NAME.exec(name) ?? [];
  return {
    id: id ?? name,
    conversation: id ?? dumpOf ?? sessionOf,
    time:
      textOrNothing(file.session_start) ??
      textOrNothing(file.timestamp) ??
      TIME_IN_NAME.exec(name)?.[0].replace(TIME_IN_NAME, "$1-$2-$3T$4:$5:$6"),
    source,
    format: request ? "dump" : "session",
    messages: holder.messages,
    dump: request && { reason: file.reason, error: file.error },
  };
}

function spoken({ messages }: Transcript): number {
  return messages.filter(({ role }) => role !== "system").length;
}

/** Of two copies of a conversation, the one that got further, or else the first, with the last dump's failure. */
export function merged(first: Transcript, second: Transcript): Transcript {
  return { ...(spoken(second) > spoken(first) ? second : first), dump: second.dump ?? first.dump };
}
