import { capitalised } from "../text/words";
import { WORDING, type Details, type Wording } from "./wording";

export interface EventRow {
  id: string;
  at: string;
  type: string;
  actorKind: string;
  actor: string;
  summary: string;
  actionId: string | null;
  /** Of the action. */
  headline: string | null;
  rollbackId: string | null;
  /** Its facts and its content as text, with names in place of ids. */
  details: Record<string, string>;
}

/** Where the record is not whole, or what ran is not what was decided. */
export const GAP_TYPES = [
  "gap.gate_silent",
  "gap.gate_resumed",
  "gap.ran_undecided",
  "gap.no_outcome",
  "action.ran_unreleased",
  "action.arguments_differed",
  "action.not_staged",
];

/** Nothing can be recorded that History has no words for. */
export type EventType = keyof typeof WORDING;

/** One line for any event. A type with no wording, or without the details that it needs, is spelt out. */
export function describeEvent({
  type,
  actor,
  details,
}: Pick<EventRow, "type" | "actor" | "details">): string {
  const wording: Wording | undefined = WORDING[type as EventType];
  const template = typeof wording === "function" ? wording(details) : wording;
  const values: Details = { ...details, by: actor };
  const blanks = /\{(\w+)\}/g;
  if (template && [...template.matchAll(blanks)].every(([, name]) => values[name!] !== undefined))
    return template.replace(blanks, (_blank, name: string) => values[name]!);
  const words = type.replace(".", ": ").replace(/[._]/g, " ");
  return `${capitalised(words)}, by ${actor}`;
}
