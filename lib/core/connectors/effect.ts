import type { FieldPath } from "../policy/cel-uses";
import type { ToolRule } from "../policy/types";
import type { Call } from "../risk/types";
import { holds, type IntendedChange, intendedChanges, removesRecord } from "./changes";
import { sameRecord } from "./fields";
import { restoredFields } from "./undo-plan";

/** How a call should show in its record. */
export type ExpectedEffect = { before: unknown } & (
  | { sets: IntendedChange[] }
  | { removes: true }
  /** Some of these change, in a way that the arguments do not tell. */
  | { alters: FieldPath[] }
);

/** Gives nothing if the record need not show the call at all, as when a message is sent to a contact. */
export function expectedEffect(entry: ToolRule, call: Call, before: unknown): ExpectedEffect | undefined {
  if (removesRecord(entry, call, before)) return { before, removes: true };
  const changes = intendedChanges(entry, call, before);
  // An argument that names none of the record's fields may be an option, which would never show.
  const sets = changes.filter(({ isNew }) => !isNew);
  if (sets.length > 0) return { before, sets };
  const alters = [...restoredFields(entry, call, before), ...changes.map(({ path }) => path)];
  return entry.undo && { before, alters };
}

export function effectIn(record: unknown, expected: ExpectedEffect): "shown" | "absent" | "unclear" {
  const unchanged = (paths: FieldPath[]): boolean => sameRecord(paths, expected.before, record);
  if ("alters" in expected) return unchanged(expected.alters) ? "absent" : "shown";
  if ("removes" in expected ? record === null : expected.sets.every((change) => holds(record, change)))
    return "shown";
  return unchanged("sets" in expected ? expected.sets.map(({ path }) => path) : [[]]) ? "absent" : "unclear";
}
