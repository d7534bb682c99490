import { isAlias, isMap, isScalar, isSeq, LineCounter, type Pair } from "yaml";
import { jsonIfAny } from "../../json/values";
import { type ConfigPath, type HermesConfig, isSettings, settingAt } from "../config";
import { startOf } from "../config-layout";

export const ALLOWLIST_PATH = ["command_allowlist"];
export const DENY_PATH = ["approvals", "deny"];

export interface ListItem {
  value: unknown;
  /** Where it is written, when that is in the list's own place. */
  node?: unknown;
}

export interface ConfigList {
  value: unknown;
  /** Every time that the key is written. The last one counts. */
  pairs: Pair[];
  items: ListItem[];
}

function pairsAt({ document }: HermesConfig, path: ConfigPath): Pair[] {
  let pairs: Pair[] = [];
  let node: unknown = document.contents;
  for (const name of path) {
    pairs = isMap(node) ? node.items.filter(({ key }) => isScalar(key) && key.value === name) : [];
    node = pairs.at(-1)?.value;
  }
  return pairs;
}

/** `hermes config set` writes a list as a string of JSON. Any other string was meant as one item. */
export function meantByString(text: string): string[] {
  const parsed = jsonIfAny(text);
  return Array.isArray(parsed) && parsed.every((item) => typeof item === "string") ? parsed : [text];
}

/** A setting that should be a list of strings, as its author meant it. */
export function readList(config: HermesConfig, path: ConfigPath): ConfigList {
  const value = settingAt(config.settings, path);
  const pairs = pairsAt(config, path);
  const written = pairs.at(-1)?.value;
  const node = isAlias(written) ? written.resolve(config.document) : written;
  let items: ListItem[] = [];
  if (Array.isArray(value)) {
    items = value.map((item: unknown, index) => ({
      value: item,
      node: isSeq(node) ? node.items[index] : undefined,
    }));
  } else if (typeof value === "string" && value !== "") {
    items = meantByString(value).map((item) => ({ value: item, node }));
  } else if (isSettings(value) || value instanceof Set) {
    // Hermes goes through a mapping's keys as it would through a list.
    const keys: unknown[] = value instanceof Set ? [...value] : Object.keys(value);
    items = keys.map((item) => ({ value: item, node }));
  }
  return { value, pairs, items };
}

/** Each distinct string, with where it is first written. */
export function stringsOf({ items }: ConfigList): { text: string; node?: unknown }[] {
  const found = new Map<string, unknown>();
  for (const { value, node } of items)
    if (typeof value === "string" && !found.has(value)) found.set(value, node);
  return [...found].map(([text, node]) => ({ text, node }));
}

/** Finds the line that a node starts on. */
export function lineFinder({ text }: HermesConfig): (node: unknown) => number | undefined {
  const lines = new LineCounter();
  for (const { index } of text.matchAll(/^|(?<=\n)/g)) lines.addNewLine(index);
  return (node) => (node ? lines.linePos(startOf(node)).line : undefined);
}

/** The entries of `command_allowlist` as written. They may hold secrets. */
export function entriesOf(config: HermesConfig): string[] {
  return stringsOf(readList(config, ALLOWLIST_PATH)).map(({ text }) => text);
}
