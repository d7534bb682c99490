import { canonicalJson, coerceText } from "../json/canonical";
import { isRecord } from "../json/values";
import type { FieldPath } from "../policy/cel-uses";
import type { ToolRule } from "../policy/types";
import { deletes } from "../risk/tools/business";
import { NOT_A_FIELD } from "../risk/tools/business/headlines";
import type { Call, ToolArgs } from "../risk/types";
import { wordsOf } from "../text/words";
import { expressionsOf, fieldFinder, fieldsUsed, valueAt } from "./fields";

/** A field to which a call's arguments give another value. Null clears it. */
export interface IntendedChange {
  argument: string;
  /** Where its value is in the arguments. */
  from: FieldPath;
  path: FieldPath;
  to: unknown;
  /** The record has no such field, so the argument may only be an option of the tool. */
  isNew?: boolean;
}

/** A system may keep 5 as "5", or "a" as ["a"]. Two texts are the same only letter for letter. */
function isSameValue(one: unknown, other: unknown): boolean {
  if (typeof one === "string" && typeof other === "string") return one === other;
  if ((one ?? null) === null || (other ?? null) === null) return (one ?? null) === (other ?? null);
  if (Array.isArray(one) && Array.isArray(other))
    return one.length === other.length && one.every((item, at) => isSameValue(item, other[at]));
  if (isRecord(one) && isRecord(other))
    return Object.keys({ ...one, ...other }).every((key) =>
      isSameValue(valueAt(one, [key]), valueAt(other, [key])),
    );
  const plain = (value: unknown): unknown => (typeof value === "string" ? coerceText(value) : value);
  const lone = (value: unknown): unknown => (Array.isArray(value) && value.length === 1 ? value[0] : value);
  return canonicalJson(lone(plain(one))) === canonicalJson(lone(plain(other)));
}

export function holds(record: unknown, { path, to }: Pick<IntendedChange, "path" | "to">): boolean {
  return isSameValue(valueAt(record, path), to);
}

/** The members of an object, also of one in JSON text, which an agent turns into the object. */
function membersOf(value: unknown): [string, unknown][] {
  const object = typeof value === "string" ? coerceText(value) : value;
  return isRecord(object) ? Object.entries(object) : [];
}

/** An object that is given for an object sets the fields that it names. */
function leavesOf(setting: IntendedChange, record: unknown): IntendedChange[] {
  const members = isRecord(valueAt(record, setting.path)) ? membersOf(setting.to) : [];
  if (members.length === 0) return [setting];
  return members.flatMap(([key, to]) =>
    leavesOf({ argument: key, from: [...setting.from, key], path: [...setting.path, key], to }, record),
  );
}

/** What each argument would set, leaving out those that say which record is meant, or why. */
function settings(entry: ToolRule | undefined, args: ToolArgs, record: unknown): IntendedChange[] {
  const naming = expressionsOf(entry?.inspect).flatMap(({ source }) => source.match(/\w+/g) ?? []);
  const fieldFor = fieldFinder(record, entry ? fieldsUsed(entry) : []);
  const settingsIn = (members: [string, unknown][], wrapping: FieldPath): IntendedChange[] =>
    members.flatMap(([argument, to]) => {
      const [from, path, inner] = [[...wrapping, argument], fieldFor(argument), membersOf(to)];
      if (naming.includes(argument) && inner.length === 0) return [];
      if (path) return leavesOf({ argument, from, path, to }, record);
      // A wrapping, such as `fields` or `data`.
      if (inner.length > 0) return settingsIn(inner, from);
      return NOT_A_FIELD.has(argument) ? [] : [{ argument, from, path: [argument], to, isNew: true }];
    });
  return settingsIn(Object.entries(args), []);
}

/** Whether a call deletes its whole record, as `delete_contact {force}` does and `remove_tag {tag}` does not. */
export function removesRecord(entry: ToolRule, { tool, args }: Call, record: unknown): boolean {
  // Models send null for what they leave out.
  const isOption = ({ argument, to, isNew }: IntendedChange): boolean =>
    (isNew || to === null) && !wordsOf(argument).some((word) => wordsOf(tool).includes(word));
  return record !== null && deletes(tool) && settings(entry, args, record).every(isOption);
}

/**
 * The fields that the record has come first. One that it lacks counts only if the entry's `undo` writes fields back,
 * and so marks the tool as an editor of the record: the text of a message to a contact is no field of the contact.
 */
export function intendedChanges(entry: ToolRule | undefined, call: Call, record: unknown): IntendedChange[] {
  if (record === null) return [];
  const changes = settings(entry, call.args, record).filter((setting) => !holds(record, setting));
  const isEditor =
    !deletes(call.tool) && expressionsOf(entry?.undo).some(({ uses }) => uses.fields.length > 0);
  return [...changes.filter(({ isNew }) => !isNew), ...changes.filter(({ isNew }) => isNew && isEditor)];
}
