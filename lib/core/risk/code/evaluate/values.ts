import { LIMITS } from "../../../limits";
import { merged } from "../../../merged";
import { type Data, isKnown, ORIGIN, UNKNOWN } from "../../../shell/data";
import type { Command } from "../arguments/command-line";
import type { Mock } from "../library/mocks";
import type { FunctionNode } from "../syntax/tree";
import type { Handler } from "./call";
import type { Scope } from "./scope";

/** What is known of an expression. `value` is its text, with UNKNOWN for what only running it would tell. */
export interface Value extends Data {
  /** A number, a truth value or nothing. */
  constant?: number | boolean | null;
  /** It is one of these. */
  options?: Value[];

  /** The elements that a list may have. */
  items?: Value[];
  /** Those that it surely has, when that is not all of them. */
  sure?: Value[];
  /** Of a dictionary, an object, a class or a module. */
  fields?: Map<string, Value>;
  /** It may have more elements or fields than are known. */
  isOpen?: boolean;
  /** How many uncertain branches were open when the list was made. */
  depth?: number;
  /** Where an instance or a class looks for the fields that it lacks. */
  bases?: Value[];
  isClass?: boolean;
  lookUp?(key: string): Value | undefined;

  closure?: { node: FunctionNode; scope: Scope };
  /** What a method is bound to. */
  self?: Value;
  role?: "static" | "classmethod" | "property" | "context";
  /** Those that are in force while the function runs. */
  mocks?: Mock[];
  /** A function of a library that is modelled here. */
  native?: Handler;
  /** The command that this function handles. */
  command?: Command;

  /** For what comes from a library, how it was reached: `os.path.join`, or `boto3.client().delete_bucket`. */
  name?: string;
  /** The object whose method or field it is. */
  receiver?: Value;
  /** The server or file that a client or a connection was pointed at. */
  address?: Value;
  /** The environment variable that it comes from. */
  setting?: string;
  /** The file whose contents it is, or that it has open. */
  path?: Value;
  /** What it is the JSON or the form data of. */
  encodes?: Value;
  /** What a test of a listed file's name tells about that file, when the test gives `when`. */
  narrows?: { file: Value; to: Value; when: boolean };
  /** An import that is only followed once its name is used. */
  deferred?(): void;
}

export const MOST_OPTIONS = 32;
export const MOST_ITEMS = 256;
/** The `name` of a `pathlib` path. */
export const PATH = "<path>";

export const opaque = (origin = 0, name?: string): Value => ({ value: UNKNOWN, origin, name });
export const text = (value: string, origin = 0): Value => ({ value, origin });
export const native = (handler: Handler): Value => ({ ...opaque(), native: handler });
export const constant = (value: number | boolean | null | undefined): Value =>
  value === undefined || Number.isNaN(value)
    ? opaque()
    : { value: String(value), origin: 0, constant: value };
export const NONE = constant(null);

export function originOf(values: Iterable<Value | undefined>): number {
  let origin = 0;
  for (const value of values) origin |= value?.origin ?? 0;
  return origin;
}

export const list = (items: Value[], depth?: number): Value => ({
  value: UNKNOWN,
  origin: originOf(items),
  items,
  depth,
});
/** A list of any length, whose elements are like these. */
export const listLike = (items: Value[]): Value => merged(list(items), { sure: [], isOpen: true });

export function record(entries: Iterable<[string, Value]> = [], isOpen = false): Value {
  const fields = new Map(entries);
  return { value: UNKNOWN, origin: originOf(fields.values()), fields, isOpen };
}

/** It stands for any of the files that a listing found. */
export const isListed = ({ origin }: Value): boolean => (origin & ORIGIN.fileSearch) !== 0;
export const isExact = (value: Value): boolean => isKnown(value.value) && !isListed(value);
export const isWhole = ({ items, sure, isOpen }: Value): boolean => items !== undefined && !sure && !isOpen;
export const optionsOf = (value: Value): Value[] => value.options ?? [value];
export const isCallable = (value: Value): boolean =>
  optionsOf(value).some((each) => each.closure ?? each.native);

const isPlain = (value: Value): boolean =>
  !(value.items ?? value.fields ?? value.closure ?? value.native ?? value.deferred);

const isSame = (one: Value, other: Value): boolean =>
  one === other ||
  (one.name === other.name &&
    one.origin === other.origin &&
    one.value === other.value &&
    one.address?.value === other.address?.value &&
    isPlain(one) &&
    isPlain(other));

/** One of several values. Numbers that differ become unknown, since a counter takes more values than are seen. */
export function either(values: Value[]): Value {
  if (values.length > 0 && values.every((each) => each === values[0])) return values[0]!;
  let options: Value[] = [];
  for (const value of values)
    for (const each of optionsOf(value))
      if (options.length > 2 * MOST_OPTIONS || !options.some((other) => isSame(each, other)))
        options.push(each);
  if (options.length === 1) return options[0]!;
  const others = options.filter((each) => typeof each.constant !== "number");
  if (options.length - others.length > 1) options = [...others, opaque()];
  if (options.length > MOST_OPTIONS)
    options = [...options.slice(0, MOST_OPTIONS - 1), opaque(originOf(options))];
  return options.length > 1
    ? { value: UNKNOWN, origin: originOf(options), options }
    : (options[0] ?? opaque());
}

/** The ways to choose one option of each value. When those are too many, each option still comes up once. */
export function combinations(values: Value[]): Value[][] {
  if (!values.some(({ options }) => options)) return [values];
  const choices = values.map(optionsOf);
  if (choices.reduce((count, { length }) => count * length, 1) <= MOST_OPTIONS)
    return choices.reduce<Value[][]>(
      (rows, choice) => rows.flatMap((row) => choice.map((each) => [...row, each])),
      [[]],
    );
  const longest = Math.max(...choices.map(({ length }) => length));
  return Array.from({ length: longest }, (_, row) => choices.map((choice) => choice[row % choice.length]!));
}

/** The same operation on each option. */
export const across = (values: Value[], operate: (values: Value[]) => Value): Value =>
  values.some(({ options }) => options) ? either(combinations(values).map(operate)) : operate(values);

/** Texts end to end. Past the size of a command the rest is unknown, which stops a string from doubling for ever. */
export function joined(values: Value[], separator = ""): Value {
  if (values.reduce((total, { value }) => total + value.length, 0) > LIMITS.commandBytes)
    return opaque(originOf(values));
  return across(values, (parts) => ({
    value: parts.map(({ value }) => value).join(separator),
    origin: originOf(parts),
    setting: parts.find(({ setting }) => setting)?.setting,
  }));
}

/** Parts of a path, where an absolute part starts afresh. */
export function joinedPath(values: Value[], name?: string): Value {
  return across(values, (parts) => {
    const start = parts.findLastIndex(({ value }) => value.startsWith("/"));
    const kept = parts.slice(Math.max(start, 0)).filter(({ value }, index) => value !== "" || index > 0);
    return { ...joined(kept, "/"), name };
  });
}

/** What a loop over it gets. An element of something from a library is known by that library's name. */
export function elementsOf(value: Value): Value[] {
  return value.options ? value.options.flatMap(elementsOfOne) : elementsOfOne(value);
}

function elementsOfOne(value: Value): Value[] {
  const { items, fields, origin, name, address, path } = value;
  if (items) return [...items];
  if (fields && !value.bases)
    return [...[...fields.keys()].map((key) => text(key)), ...(value.isOpen ? [opaque()] : [])];
  if (value.constant !== undefined) return [];
  const element = name && name !== PATH ? `${name.slice(0, 200)}[]` : undefined;
  return [{ value: UNKNOWN, origin, name: element, address, path }];
}
