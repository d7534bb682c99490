import { canonicalJson } from "../json/canonical";
import { withoutMarks } from "../json/numbers";
import { isRecord } from "../json/values";
import type { Expression, Template } from "../policy/cel";
import type { FieldPath } from "../policy/cel-uses";
import type { ConnectorCall, ToolRule } from "../policy/types";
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
  if (value === null) return "not set";
  if (value === "") return '""';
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
  const spelt = (record: unknown): string => canonicalJson(withoutMarks(valueAt(record, path) ?? null));
  return spelt(one) === spelt(other);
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
