import { randomBytes } from "node:crypto";
import { contentHash } from "@/lib/core/merkle/hash";
import type { Tx } from "../db/client";
import { newId } from "../db/ids";
import { deflateBody } from "./content";
import type { Entry, EventType, NewEvent } from "./events";
import { markOf } from "./mark";
import { foldRepeat } from "./repeats";

/** Nearly all that is stored is of these types. Others stay text, which SQL can read. */
const DEFLATED = new Set<EventType>([
  "action.proposed",
  "action.settled",
  "action.failed",
  "action.read_back",
]);

/** The argument of the SQL function `record_event`, which adds the version and the database's time. */
export function eventArgument({
  id = newId(),
  type,
  actor,
  actionId,
  facts,
  content,
  alert,
  quiet,
}: NewEvent): string {
  const salt = content && randomBytes(16).toString("hex");
  const body = content && JSON.stringify(content);
  const entry: Omit<Entry, "v" | "at"> = {
    id,
    type,
    actor: { kind: actor.kind, id: actor.id },
    action: actionId,
    facts,
    content: content && contentHash(salt!, body!),
  };
  const text = JSON.stringify(entry);
  const stored = body && DEFLATED.has(type) ? { deflated: deflateBody(body).toString("base64") } : { body };
  return JSON.stringify({
    id,
    type,
    actionId,
    entry: text,
    mark: markOf(text),
    salt,
    ...stored,
    alert,
    quiet,
  });
}

/** Call inside the transaction that makes the change. */
export async function recordEvent(tx: Tx, event: NewEvent): Promise<void> {
  const kept = await foldRepeat(tx, { ...event, id: event.id ?? newId() });
  if (kept) await tx.$executeRaw`SELECT record_event(${eventArgument(kept)}::jsonb)`;
}
