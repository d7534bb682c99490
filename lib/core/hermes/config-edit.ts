import { isDeepStrictEqual } from "node:util";
import { isAlias, isMap, isScalar, isSeq, type Pair, type YAMLMap } from "yaml";
import { z } from "zod";
import { isRefusal } from "../refusal";
import { applyEdits, type Edit } from "../text/edits";
import {
  type ConfigPath,
  configRefusal,
  type HermesConfig,
  isSettings,
  listAt,
  parseConfig,
  settingAt,
  type Settings,
} from "./config";
import {
  addItem,
  addKey,
  type NewValue,
  removeEntry,
  removeItems,
  replaceValue,
  startOf,
} from "./config-layout";

export const configScalarSchema = z.union([z.string(), z.number(), z.boolean(), z.null()]);
type ConfigScalar = z.output<typeof configScalarSchema>;

const path = z.array(z.string()).min(1).readonly();

/** `set` and `unset` act on a key; `add` and `remove` on an item of the list at `path`. */
export const configEditSchema = z.union([
  z.object({ op: z.enum(["set", "add", "remove"]), path, value: configScalarSchema }),
  z.object({ op: z.literal("unset"), path }),
]);
export type ConfigEdit = z.output<typeof configEditSchema>;

/** The deepest part of a path that the file has. `pair` is its key in `map`, and `holder` the key of `map`. */
interface Place {
  map?: YAMLMap;
  pair?: Pair;
  holder?: Pair;
  missing: ConfigPath;
}

function isNull(node: unknown): boolean {
  return node === null || (isScalar(node) && node.value === null);
}

function wrongShape({ text }: HermesConfig, pair: Pair | undefined, name: ConfigPath, shape: string): Error {
  const problem = isAlias(pair?.value)
    ? `is the alias *${pair.value.source}. Write its value out in place, and try again.`
    : `must be ${shape}.`;
  return configRefusal(text, startOf(pair), `${name.join(".")} ${problem}`);
}

function locate(config: HermesConfig, keys: ConfigPath): Place {
  let place: Place = { missing: keys };
  let node: unknown = config.document.contents;
  for (const [depth, key] of keys.entries()) {
    if (isNull(node)) break;
    if (!isMap(node)) throw wrongShape(config, place.pair, keys.slice(0, depth), "a mapping");
    const pair = node.items.findLast((each) => isScalar(each.key) && each.key.value === key);
    place = { map: node, pair, holder: place.pair, missing: keys.slice(pair ? depth + 1 : depth) };
    if (!pair) break;
    node = pair.value;
  }
  return place;
}

function yamlText(value: ConfigScalar): string {
  const word = typeof value === "string" && /^[a-z_][\w.-]*$/i.test(value);
  return word && !/^(?:y|n|yes|no|on|off|true|false|null)$/i.test(value) ? value : JSON.stringify(value);
}

/** The ways to write the edit, best first. */
function candidates(config: HermesConfig, edit: ConfigEdit, { map, pair, holder, missing }: Place): Edit[][] {
  const whole = map && pair && missing.length === 0;
  if (edit.op === "unset") return whole ? [removeEntry(config, map, map.items.indexOf(pair), holder)] : [];

  const node = pair?.value;
  if (whole && !isNull(node)) {
    if (edit.op === "set" && !isScalar(node)) throw wrongShape(config, pair, edit.path, "a single value");
    if (edit.op !== "set") {
      if (!isSeq(node)) throw wrongShape(config, pair, edit.path, "a list");
      if (edit.op === "add") return [addItem(config, node, yamlText(edit.value))];
      const index = node.items.findIndex((item) => isScalar(item) && item.value === edit.value);
      return index < 0 ? [] : [removeEntry(config, node, index, pair)];
    }
  }
  if (edit.op === "remove") return [];
  const branch: NewValue = {
    keys: missing.map(yamlText),
    leaf: yamlText(edit.value),
    inList: edit.op === "add",
  };
  return map && pair ? [replaceValue(config, map, pair, branch)] : addKey(config, map, branch);
}

export function withValue(settings: unknown, [key, ...rest]: ConfigPath, value: unknown): unknown {
  if (key === undefined) return value;
  const { [key]: old, ...others } = isSettings(settings) ? settings : {};
  const changed = withValue(old, rest, value);
  return changed === undefined ? others : { ...others, [key]: changed };
}

function valueAfter(settings: Settings, edit: ConfigEdit): unknown {
  if (edit.op === "unset") return undefined;
  if (edit.op === "set") return edit.value;
  const items = listAt(settings, edit.path);
  return edit.op === "add" ? [...items, edit.value] : items.toSpliced(items.indexOf(edit.value), 1);
}

export function isApplied(settings: Settings, edit: ConfigEdit): boolean {
  if (edit.op === "unset") return settingAt(settings, edit.path) === undefined;
  if (edit.op === "set") return settingAt(settings, edit.path) === edit.value;
  return listAt(settings, edit.path).includes(edit.value) === (edit.op === "add");
}

export function reads(text: string, expected: unknown): boolean {
  try {
    return isDeepStrictEqual(parseConfig(text).settings, expected);
  } catch (error) {
    if (isRefusal(error)) return false;
    throw error;
  }
}

/** The file with these splices, in its own line endings and with its BOM. */
export function spliced(source: string, config: HermesConfig, splices: Edit[]): string {
  const bom = source.slice(0, source.length - config.text.length);
  const newline = /\r\n?|\n/.exec(source)?.[0] ?? "\n";
  const written = splices.map((splice) => ({ ...splice, text: splice.text.replaceAll("\n", newline) }));
  return bom + applyEdits(source.slice(bom.length), written);
}

export function entangled({ text }: HermesConfig, name: ConfigPath, where: unknown): Error {
  return configRefusal(
    text,
    startOf(where),
    `${name.join(".")} cannot be changed without changing other settings, which an anchor, a merge key or a repeated key can cause. Write it out plainly, and try again.`,
  );
}

/** Leaves only the last copy of an item in a list. Taking them out one by one would read the file again for each. */
export function withOneCopy(source: string, name: ConfigPath, isCopy: (item: unknown) => boolean): string {
  const config = parseConfig(source);
  const items = listAt(config.settings, name);
  const spare = new Set(items.flatMap((item, index) => (isCopy(item) ? index : [])).slice(0, -1));
  if (spare.size === 0) return source;
  const { pair, missing } = locate(config, name);
  if (missing.length > 0 || !isSeq(pair?.value)) return source;
  const result = spliced(source, config, removeItems(config, pair.value, [...spare]));
  const kept = items.filter((_, index) => !spare.has(index));
  if (reads(result, withValue(config.settings, name, kept))) return result;
  throw entangled(config, name, pair);
}

/**
 * Makes one edit and leaves every other byte alone. The result is read back, and an edit that would
 * change any other setting, as through an anchor, is refused with its line.
 */
export function editConfig(source: string, edit: ConfigEdit): string {
  const config = parseConfig(source);
  if (isApplied(config.settings, edit)) return source;
  const expected = withValue(config.settings, edit.path, valueAfter(config.settings, edit));
  const place = locate(config, edit.path);
  for (const splices of candidates(config, edit, place)) {
    const result = spliced(source, config, splices);
    if (!reads(result, expected)) continue;
    if (edit.op !== "remove" || isApplied(expected as Settings, edit)) return result;
    return editConfig(
      withOneCopy(result, edit.path, (item) => item === edit.value),
      edit,
    );
  }
  throw entangled(config, edit.path, place.pair ?? place.map);
}
