import { canonicalJson, coerceText, looseJson } from "../json/canonical";
import { isLargeNumber, markedDigits, markNumber, withMarkedNumbers, withoutMarks } from "../json/numbers";
import { isRecord } from "../json/values";
import { LIMITS } from "../limits";
import type { ToolArgs } from "../risk/types";
import { valueAt } from "./fields";

type Schema = Record<string, unknown>;

/** A schema's alternatives, with references followed. */
function branchesOf(schema: unknown, root: unknown, seen = new Set<unknown>()): Schema[] {
  if (!isRecord(schema)) return [{}];
  if (seen.has(schema)) return [];
  seen.add(schema);
  const inner =
    typeof schema.$ref === "string"
      ? [valueAt(root, schema.$ref.split("/").slice(1))]
      : (schema.anyOf ?? schema.oneOf ?? schema.allOf);
  return schema.type === undefined && Array.isArray(inner)
    ? inner.flatMap((branch) => branchesOf(branch, root, seen))
    : [schema];
}

function typeOf(value: unknown): string {
  if (value === null) return "null";
  if (markedDigits(value)) return "number";
  return Array.isArray(value) ? "array" : typeof value;
}

function accepts({ type, nullable }: Schema, value: unknown): boolean {
  if (type === undefined || (nullable === true && value === null)) return true;
  const isWhole = Number.isInteger(value) || markedDigits(value) !== undefined;
  return [type].flat().some((each) => each === typeOf(value) || (each === "integer" && isWhole));
}

/** What a value may stand for, the nearest first. */
function readingsOf(value: unknown): unknown[] {
  if (typeof value !== "string") return value === null ? [] : [[value]];
  const trimmed = value.trim();
  if (trimmed === "") return [[], {}];
  return [isLargeNumber(trimmed) ? markNumber(trimmed) : withMarkedNumbers(coerceText(value)), [value]];
}

function convert(given: unknown, schema: unknown, root: unknown, depth: number): unknown {
  const branches = branchesOf(schema, root);
  const fitting = (value: unknown): Schema[] => branches.filter((branch) => accepts(branch, value));
  const value = [given, ...readingsOf(given)].find((reading) => fitting(reading).length > 0);
  if (value === undefined || depth > LIMITS.nesting) return given;
  const inner = (member: unknown, schemaIn: (branch: Schema) => unknown): unknown =>
    convert(member, { anyOf: fitting(value).map(schemaIn) }, root, depth + 1);
  if (Array.isArray(value)) return value.map((item) => inner(item, ({ items }) => items));
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, member]) => [
      key,
      inner(member, (branch) => valueAt(branch.properties, [key]) ?? branch.additionalProperties),
    ]),
  );
}

/**
 * Changes a value's type only where a tool's JSON Schema does not take it as it is: "5" for an integer, or "a" for a
 * list. Nothing is added or dropped. Large numbers are marked, in what it takes and in what it gives.
 */
export function asSchemaRequires(args: ToolArgs, schema: unknown): ToolArgs {
  const converted = convert(args, schema, schema, 0);
  return isRecord(converted) ? converted : args;
}

/** Hermes reads the text of a number as a double, so a large one arrives rounded. */
function asHermesRounds(args: ToolArgs, released: ToolArgs): ToolArgs {
  return Object.fromEntries(
    Object.entries(args).map(([name, value]) => {
      const number = value === released[name] ? NaN : Number(markedDigits(value));
      return [name, Number.isFinite(number) ? markNumber(String(BigInt(number))) : value];
    }),
  );
}

/**
 * Whether arguments that an agent brings stand for those that were released: 0 as they are, 1 as the schema
 * requires them, 2 after a coercion that lost something, and undefined if they are another call's.
 */
export function distanceFrom(released: ToolArgs, brought: ToolArgs, schema: unknown): number | undefined {
  const converted = asSchemaRequires(released, schema);
  const exact = [released, converted].map(canonicalJson).indexOf(canonicalJson(brought));
  if (exact >= 0) return exact;
  const forms = [released, converted, asHermesRounds(converted, released)];
  const loosely = (args: ToolArgs): string => looseJson(withoutMarks(args));
  return forms.map(loosely).includes(loosely(brought)) ? 2 : undefined;
}
