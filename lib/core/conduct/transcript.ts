import { basename } from "node:path";
import { isRecord } from "../json/values";
import { Refusal } from "../refusal";
import type { Transcript } from "./types";

const HERMES_NAME = /^(?:request_dump_(.+?)(?:_\d{8}_\d{6}_\d{6})?|session_(.+))$/;
const TIME_IN_NAME = /(\d{4})(\d\d)(\d\d)_(\d\d)(\d\d)(\d\d)/;

/** Stored messages hold JSON as a string in some places and as a value in others. Other text stays as it is. */
export function decoded(value: unknown): unknown {
  if (typeof value !== "string" || !/^\s*[[{]/.test(value)) return value;
  try {
    return JSON.parse(value);
  } catch {
    return value;
  }
}

export function textOrNothing(value: unknown): string | undefined {
  return typeof value === "string" && value !== "" ? value : undefined;
}

function parsed(text: string): unknown {
  if (text.trim() === "") throw new Refusal("invalid", "It is empty.");
  try {
    return JSON.parse(text);
  } catch {
    if (isRecord(decoded(text.split("\n", 1)[0])))
      throw new Refusal(
        "invalid",
        "It is JSON Lines, which is not read. Audit the state.db that it came from.",
      );
    // The parser's own message quotes the conversation.
    throw new Refusal("invalid", "It is cut off, or is not JSON.");
  }
}

/** Reads a session file or a request dump. `source` is its path. */
export function parseTranscript(source: string, text: string): Transcript {
  const file = parsed(text);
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
