import { canonicalJson, looseJson } from "../json/canonical";
import { isRecord } from "../json/values";
import type { Expression, Template } from "../policy/cel";
import type { FieldPath } from "../policy/cel-uses";
import type { ConnectorCall, ToolRule } from "../policy/types";
import { CLAIM_ARGUMENTS, fieldsOf } from "../risk/tools/business/headlines";
import type { ToolArgs } from "../risk/types";
import { groupDigits, wordsOf } from "../text/words";

export const WHOLE_RECORD: FieldPath[] = [[]];

/** Undefined where the record, or the field, is absent. */
export function valueAt(record: unknown, path: FieldPath): unknown {
  return path.reduce<unknown>(
    (value, key) => (isRecord(value) && Object.hasOwn(value, key) ? value[key] : undefined),
    record ?? undefined,
  );
}

export function fieldName(path: FieldPath): string {
  return path.join(".") || "record";
}

export function fieldText(value: unknown): string {
  if (typeof value === "number") return Math.abs(value) < 10_000 ? String(value) : groupDigits(value);
  return typeof value === "string" ? value : canonicalJson(value);
}

/** Whether `path` is one of `paths`, or inside one. */
export function covers(paths: FieldPath[], path: FieldPath): boolean {
  return paths.some((outer) => outer.every((key, at) => key === path[at]));
}

export function distinct(paths: FieldPath[]): FieldPath[] {
  return [...new Map(paths.map((path) => [JSON.stringify(path), path])).values()];
}

/** The paths, with the whole record written out as the fields that these records have. */
export function spelledOut(paths: FieldPath[], ...records: unknown[]): FieldPath[] {
  const present = records.filter((record) => record !== null);
  if (!covers(paths, [])) return distinct(paths);
  if (!present.every(isRecord)) return WHOLE_RECORD;
  return distinct(present.flatMap((record) => Object.keys(record).map((key) => [key])));
}

export function sameAt(path: FieldPath, one: unknown, other: unknown): boolean {
  return canonicalJson(valueAt(one, path)) === canonicalJson(valueAt(other, path));
}

export function sameRecord(paths: FieldPath[], one: unknown, other: unknown): boolean {
  return (one === null) === (other === null) && paths.every((path) => sameAt(path, one, other));
}

function partsOf(template: Template | undefined): Expression[] {
  return template?.pieces.filter((piece) => typeof piece !== "string") ?? [];
}

export function expressionsOf(call: ConnectorCall | undefined): Expression[] {
  return [...partsOf(call?.call), ...Object.values(call?.args ?? {})];
}

/** The fields of `before` that an entry's score, title and undo read. */
export function fieldsUsed({ score, title, undo }: ToolRule): FieldPath[] {
  const expressions = [
    ...(typeof score === "function" ? [score] : []),
    ...partsOf(title),
    ...expressionsOf(undo),
  ];
  return distinct(expressions.flatMap(({ uses }) => uses.fields));
}

/** The values that an entry's `inspect` takes from a call, which say which record is meant. */
export function namingValues(entry: ToolRule | undefined, args: ToolArgs): string[] {
  return expressionsOf(entry?.inspect).flatMap((expression) => {
    try {
      // A constant, such as a page size, names no record.
      const value = /\bargs\b/.test(expression.source) ? expression({ args }) : undefined;
      return ["string", "number", "bigint"].includes(typeof value) ? [String(value)] : [];
    } catch {
      return [];
    }
  });
}

/** Finds the field that an argument stands for: `price`, `newPrice` and `new_price` all set `price`. */
export function fieldFinder(record: unknown, used: FieldPath[]): (argument: string) => FieldPath | undefined {
  const plain = (name = ""): string =>
    wordsOf(name)
      .filter((word, at) => at > 0 || word !== "new")
      .join(" ");
  // An API may wrap its record, as in { data: { price } }, and then the policy's own paths show where it is.
  const owners = distinct([[], ...used.map((path) => path.slice(0, -1))]);
  const siblings = owners.flatMap((owner) => {
    const value = valueAt(record, owner);
    return isRecord(value) ? Object.keys(value).map((key) => [...owner, key]) : [];
  });
  const fields = new Map([...siblings, ...used].map((path) => [plain(path.at(-1)), path]));
  fields.delete("");
  return (argument) => fields.get(plain(argument));
}

/** The arguments that say what to change, as against which record, or why. */
export function settings(entry: ToolRule | undefined, args: ToolArgs): [string, unknown][] {
  const naming = expressionsOf(entry?.inspect).flatMap(({ source }) => source.match(/\w+/g) ?? []);
  return fieldsOf(args).filter(
    ([name, value]) => value !== null && !CLAIM_ARGUMENTS.includes(name) && !naming.includes(name),
  );
}

export interface IntendedChange {
  argument: string;
  path: FieldPath;
  to: unknown;
}

export function holds(record: unknown, { path, to }: Pick<IntendedChange, "path" | "to">): boolean {
  return looseJson(valueAt(record, path)) === looseJson(to);
}

/** The record's fields to which a call's arguments give another value. */
export function intendedChanges(
  entry: ToolRule | undefined,
  args: ToolArgs,
  record: unknown,
): IntendedChange[] {
  if (record === null) return [];
  const fieldFor = fieldFinder(record, entry ? fieldsUsed(entry) : []);
  return settings(entry, args).flatMap(([argument, to]) => {
    const path = fieldFor(argument);
    return path && !holds(record, { path, to }) ? [{ argument, path, to }] : [];
  });
}
