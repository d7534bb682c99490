// The text mechanics of editing YAML in place: each function gives the splices for one change.
import { isCollection, isMap, isNode, isPair, isSeq, type Node, type Pair, visit } from "yaml";
import type { YAMLMap, YAMLSeq } from "yaml";
import { type Edit, insertAt } from "../text/edits";
import type { ConfigPath, HermesConfig } from "./config";

/** A new scalar, or a new list of that one item, under keys that are new too. All are YAML text. */
export interface NewValue {
  keys: ConfigPath;
  leaf: string;
  inList: boolean;
}

export function startOf(item: unknown): number {
  if (isPair(item)) return startOf(item.key);
  return isNode(item) ? (item.range?.[0] ?? 0) : 0;
}

function isUnwritten(node: unknown): boolean {
  return !isNode(node) || node.range?.[0] === node.range?.[1];
}

function afterColon(text: string, pair: Pair): number {
  return text.indexOf(":", endOf(text, pair.key)) + 1;
}

/** Where the last value ends. A block collection's own range takes in the comments that follow it. */
export function endOf(text: string, item: unknown): number {
  if (isPair(item)) return isUnwritten(item.value) ? afterColon(text, item) : endOf(text, item.value);
  if (isCollection(item) && !item.flow) return endOf(text, item.items.at(-1));
  return isNode(item) ? (item.range?.[1] ?? 0) : 0;
}

function lineStart(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf("\n", offset - 1) + 1;
}

function nextLineStart(text: string, end: number): number {
  return text.indexOf("\n", end - 1) + 1 || text.length;
}

function columnOf(text: string, item: unknown): number {
  return startOf(item) - lineStart(text, startOf(item));
}

/** Whole lines at the start of a line, or at the end of a file that has no final newline and gets none. */
function insertLines(text: string, at: number, lines: string[]): Edit {
  const midLine = at > 0 && text[at - 1] !== "\n";
  return insertAt(at, midLine ? `\n${lines.join("\n")}` : `${lines.join("\n")}\n`);
}

/** How far this file indents a nested mapping and a nested list. */
function indents({ text, document }: HermesConfig): { map: number; list: number } {
  const found: { map?: number; list?: number } = {};
  visit(document, {
    Pair(_, { key, value }) {
      if (!isCollection(value) || value.flow) return;
      found[isMap(value) ? "map" : "list"] ??= columnOf(text, value) - columnOf(text, key);
    },
  });
  const map = Math.max(1, found.map ?? 2);
  return { map, list: Math.max(0, found.list ?? map) };
}

function asFlow({ keys, leaf, inList }: NewValue): string {
  return keys.reduceRight((inner, key) => `{${key}: ${inner}}`, inList ? `[${leaf}]` : leaf);
}

function asBlock(config: HermesConfig, column: number, { keys, leaf, inList }: NewValue): string[] {
  const { map, list } = indents(config);
  const lines = keys.map((key, depth) => `${" ".repeat(column + depth * map)}${key}:`);
  const last = column + (keys.length - 1) * map;
  if (inList) return [...lines, `${" ".repeat(last + list)}- ${leaf}`];
  return [...lines.slice(0, -1), `${lines.at(-1)} ${leaf}`];
}

function appendToFlow(text: string, collection: YAMLMap | YAMLSeq, entry: string): Edit {
  const last = collection.items.at(-1);
  return last ? insertAt(endOf(text, last), `, ${entry}`) : insertAt(startOf(collection) + 1, entry);
}

/** Ways to add a key, best first. Text after a block scalar can become part of it, hence the second. */
export function addKey(config: HermesConfig, map: YAMLMap | undefined, branch: NewValue): Edit[][] {
  const { text, document } = config;
  if (map?.flow) return [[appendToFlow(text, map, asFlow(branch).slice(1, -1))]];
  const lines = asBlock(config, map ? columnOf(text, map) : 0, branch);
  if (!map) return [[insertLines(text, text.length, lines)]];
  const places = [nextLineStart(text, endOf(text, map)), lineStart(text, startOf(map))];
  if (map === document.contents) places.unshift(text.length);
  return places.map((at) => [insertLines(text, at, lines)]);
}

/** Gives a value to a key that has a scalar or nothing. */
export function replaceValue(config: HermesConfig, map: YAMLMap, pair: Pair, branch: NewValue): Edit[] {
  const { text } = config;
  const colon = afterColon(text, pair);
  const end = endOf(text, pair);
  if (map.flow || (branch.keys.length === 0 && !branch.inList)) {
    if (isUnwritten(pair.value)) return [insertAt(colon, ` ${asFlow(branch)}`)];
    return [rewrite(text, pair.value, asFlow(branch))];
  }
  const lines = asBlock(config, columnOf(text, map), { ...branch, keys: ["", ...branch.keys] }).slice(1);
  return [{ start: colon, end, text: "" }, insertLines(text, nextLineStart(text, end), lines)];
}

export function addItem({ text }: HermesConfig, list: YAMLSeq, item: string): Edit[] {
  if (list.flow) return [appendToFlow(text, list, item)];
  const line = `${" ".repeat(columnOf(text, list))}- ${item}`;
  return [insertLines(text, nextLineStart(text, endOf(text, list)), [line])];
}

function removeLines(text: string, from: number, to: number): Edit {
  const start = lineStart(text, from);
  const end = nextLineStart(text, to);
  const unterminated = text[end - 1] !== "\n" && start > 0;
  return { start: unterminated ? start - (text[start - 2] === "\r" ? 2 : 1) : start, end, text: "" };
}

function removeFromFlow(text: string, item: unknown): Edit {
  const start = startOf(item);
  const end = endOf(text, item);
  // Before the line is looked at, since one line may hold thousands of items.
  const [gap] = /^[ \t]*,[ \t]*(?=[^\s#])/.exec(text.slice(end)) ?? [];
  if (gap) return { start, end: end + gap.length, text: "" };
  const before = text.slice(lineStart(text, start), start);
  const after = text.slice(end, nextLineStart(text, end));
  if (before.trim() === "" && /^\s*(?:,\s*)?(?:#.*\s*)?$/.test(after)) return removeLines(text, start, end);
  const comma = /^[ \t]*,[ \t]*/.exec(after)?.[0];
  if (comma) return { start, end: end + comma.length, text: "" };
  const lead = before.trimEnd();
  return { start: lead.endsWith(",") ? start - (before.length - lead.length) - 1 : start, end, text: "" };
}

function dashOffsets(list: Node): number[] {
  if (list.srcToken?.type !== "block-seq") return [];
  const tokens = list.srcToken.items.flatMap(({ start }) => start);
  return tokens.filter(({ type }) => type === "seq-item-ind").map(({ offset }) => offset);
}

/** Removes items that each have another after them. */
export function removeItems({ text }: HermesConfig, list: YAMLSeq, indexes: number[]): Edit[] {
  const dashes = dashOffsets(list);
  return indexes.map((index) => {
    const item = list.items[index];
    return list.flow
      ? removeFromFlow(text, item)
      : removeLines(text, dashes[index] ?? startOf(item), endOf(text, item));
  });
}

/** Removes one key or item. An emptied collection is written as such, since a bare key would mean null. */
export function removeEntry(
  { text }: HermesConfig,
  collection: YAMLMap | YAMLSeq,
  index: number,
  holder: Pair | undefined,
): Edit[] {
  const item = collection.items[index];
  if (collection.flow) return [removeFromFlow(text, item)];
  const lines = removeLines(text, dashOffsets(collection)[index] ?? startOf(item), endOf(text, item));
  if (collection.items.length > 1 || !holder) return [lines];
  return [insertAt(afterColon(text, holder), isSeq(collection) ? " []" : " {}"), lines];
}

/** Writes something else in a value's place. A block scalar ends in a line break, which stays. */
export function rewrite(text: string, node: unknown, written: string): Edit {
  const end = endOf(text, node);
  return { start: startOf(node), end, text: written + (text[end - 1] === "\n" ? "\n" : "") };
}
