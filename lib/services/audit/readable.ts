import { ACCESS_EVENT_TYPES, withoutAccessDetails } from "@/lib/core/history/access-events";
import { may, type Actor } from "../auth/actor";

/** The types of event that this reader is not shown, as events or as alerts. */
export function typesHiddenFrom(reader: Actor): string[] {
  return may(reader, "audit") ? [] : ACCESS_EVENT_TYPES;
}

/** Of an event that this reader is shown. */
export function readableDetails<Value>(reader: Actor, details: Record<string, Value>): Record<string, Value> {
  return may(reader, "audit") ? details : withoutAccessDetails(details);
}
