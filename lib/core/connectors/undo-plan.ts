import { isRecord } from "../json/values";
import type { FieldPath } from "../policy/cel-uses";
import type { ConnectorCall, ToolRule } from "../policy/types";
import type { Call } from "../risk/types";
import { inWords } from "../text/words";
import type { UndoLabel } from "../undo/types";
import { intendedChanges, removesRecord } from "./changes";
import {
  covers,
  distinct,
  expressionsOf,
  fieldFinder,
  fieldName,
  fieldsUsed,
  namingValues,
  valueAt,
  WHOLE_RECORD,
} from "./fields";
import { buildRequest } from "./request";

/** The fields that an undo writes: those it takes from `before`, and those its arguments are named after. */
function fieldsWritten(entry: ToolRule, record: unknown): FieldPath[] {
  const fieldFor = fieldFinder(record, fieldsUsed(entry));
  const naming = new Set(expressionsOf(entry.inspect).map(({ source }) => source));
  return distinct(
    Object.entries(entry.undo?.args ?? {}).flatMap(([name, { source, uses }]) => {
      if (uses.fields.length > 0) return uses.fields;
      const named = naming.has(source) || uses.result ? undefined : fieldFor(name);
      return named ? [named] : [];
    }),
  );
}

/** What is compared of a record: the fields that the policy uses, or all of them if it names none. */
export function comparedFields(entry: ToolRule, record: unknown): FieldPath[] {
  const used = fieldsUsed(entry);
  if (record === null || used.length === 0 || covers(used, [])) return WHOLE_RECORD;
  return distinct([...used, ...fieldsWritten(entry, record)]);
}

/** An undo that names no field, such as a call to `restore`, is taken to put back all of them. */
export function restoredFields(entry: ToolRule, call: Call, record: unknown): FieldPath[] {
  const written = record === null ? [] : fieldsWritten(entry, record);
  return written.length > 0 ? written : fieldsAtStake(entry, call, record);
}

/** The compared fields, and those that the call sets: what a person is shown of a record, and so approves. */
export function fieldsAtStake(entry: ToolRule, call: Call, record: unknown): FieldPath[] {
  const compared = comparedFields(entry, record);
  const set = intendedChanges(entry, call, record).map(({ path }) => path);
  return distinct([...compared, ...set.filter((path) => !covers(compared, path))]);
}

/** The fields that the call changes and the undo does not write. */
function fieldsLeft(entry: ToolRule, call: Call, record: unknown): FieldPath[] {
  const written = record === null ? [] : fieldsWritten(entry, record);
  if (written.length === 0) return [];
  const names = namingValues(entry, call.args);
  const isLost = (value: unknown): boolean =>
    value !== null && (typeof value === "object" || !names.includes(String(value)));
  // An object of which the undo writes a part is judged field by field.
  const unwritten = (path: FieldPath): FieldPath[] => {
    if (covers(written, path)) return [];
    const value = valueAt(record, path);
    if (!isRecord(value) || !written.some((inner) => covers([path], inner))) return [path];
    return Object.keys(value).flatMap((key) => (isLost(value[key]) ? unwritten([...path, key]) : []));
  };
  if (removesRecord(entry, call, record)) return unwritten([]);
  // An option of the tool is no loss if the undo passes it too.
  const passed = Object.entries(entry.undo?.args ?? {}).flatMap(([name, { source }]) => [
    name,
    ...(source.match(/\w+/g) ?? []),
  ]);
  return intendedChanges(entry, call, record)
    .filter(({ argument, isNew }) => !(isNew && passed.includes(argument)))
    .flatMap(({ path }) => unwritten(path));
}

/**
 * After a call: says which fields it emptied that the undo does not write. The arguments cannot always tell, since
 * one system merges an object that it is given and another replaces it.
 */
export function clearedBeyondUndo(
  restored: FieldPath[],
  before: unknown,
  after: unknown,
): string | undefined {
  const cleared = (path: FieldPath): FieldPath[] => {
    const was = valueAt(before, path) ?? null;
    if (was === null || covers(restored, path)) return [];
    if (isRecord(was)) return Object.keys(was).flatMap((key) => cleared([...path, key]));
    return (valueAt(after, path) ?? null) === null ? [path] : [];
  };
  const names = after === null ? [] : cleared([]).map(fieldName);
  return names.length > 0 ? `It cleared ${inWords(names)}, which the undo does not put back.` : undefined;
}

/** Works out all of an undo that does not wait for the call's result, and throws if that fails. */
function rehearse(undo: ConnectorCall, { args }: Call, before: unknown): void {
  const known = expressionsOf(undo).filter(({ uses }) => !uses.result);
  if (known.length === expressionsOf(undo).length) buildRequest(undo, { args, before });
  else for (const expression of known) expression({ args, before });
}

export function unworkable(error: unknown): string {
  return `The policy's undo cannot be worked out: ${(error as Error).message}.`;
}

/** How much of a call the entry's `undo` would take back, given the record as it is. */
export function labelUndo(entry: ToolRule, undo: ConnectorCall, call: Call, record: unknown): UndoLabel {
  try {
    rehearse(undo, call, record);
  } catch (error) {
    return { extent: "none", why: unworkable(error) };
  }
  const left = fieldsLeft(entry, call, record);
  if (left.length === 0) return { extent: "full" };
  return {
    extent: "partial",
    why: `The policy's undo does not put back ${inWords(left.map(fieldName), "or")}.`,
  };
}
