// Codex's config.toml. Codex rewrites this file too, so our tables are found by what they hold.
import { parse, TomlError } from "smol-toml";
import type { Entries, Handler } from "../../agents/agent";
import { canonicalJson } from "../../json/canonical";
import { fieldOf, listAt } from "../../json/values";
import { isRefusal, Refusal } from "../../refusal";
import { sha256 } from "../../sha256";
import { isOurs } from "../entries";

/** A header and its values. The comments and blank lines after them belong to whatever follows. */
interface Table {
  text: string;
  after: string;
  /** The table read on its own. */
  value: unknown;
}

export function readToml(text: string): unknown {
  try {
    return parse(text.replace(/^\uFEFF/, ""), { integersAsBigInt: "asNeeded" });
  } catch (error) {
    // The parser's own message quotes the file, which may hold secrets.
    if (error instanceof TomlError)
      throw new Refusal("invalid", `It is not valid TOML (line ${error.line}).`);
    throw error;
  }
}

export function readIfWhole(text: string): unknown {
  try {
    return readToml(text);
  } catch (error) {
    if (isRefusal(error)) return undefined;
    throw error;
  }
}

function tablesOf(config: string): Table[] {
  const tables: Table[] = [];
  let whole = "";
  // A bracket can also start a line inside a text or a list, and then what came before does not parse yet.
  for (const piece of config.split(/^(?=\uFEFF?[ \t]*\[)/m)) {
    whole += piece;
    const value = readIfWhole(whole);
    if (value === undefined) continue;
    const lines = whole.split(/(?<=\n)/);
    const end = lines.findLastIndex((line) => !/^\s*(?:#|$)/.test(line)) + 1;
    tables.push({ text: lines.slice(0, end).join(""), after: lines.slice(end).join(""), value });
    whole = "";
  }
  return tables;
}

const snakeCase = (event: string): string => event.replace(/(?<=.)(?=[A-Z])/g, "_").toLowerCase();

/** Codex keeps its trust in a hook under the hook's place in the file. */
function trustKey(file: string, event: string, group: number): string {
  return `${file}:${snakeCase(event)}:${group}:0`;
}

/** Codex skips, without a word, a hook whose definition does not have the hash on record. */
export function trustHash(event: string, handler: Handler): string {
  const identity = canonicalJson({ event_name: snakeCase(event), hooks: [{ async: false, ...handler }] });
  return `sha256:${sha256(identity)}`;
}

export function hasInToml(config: unknown, entries: Entries, files: string[]): boolean {
  return Object.entries(entries).every(([event, handler]) => {
    const groups = listAt(config, "hooks", event);
    const ours = groups.filter((group) => listAt(group, "hooks").some(isOurs));
    if (canonicalJson(ours) !== canonicalJson([{ hooks: [handler] }])) return false;
    return files.every((file) => {
      const state = fieldOf(config, "hooks", "state", trustKey(file, event, groups.indexOf(ours[0])));
      return (
        fieldOf(state, "trusted_hash") === trustHash(event, handler) && fieldOf(state, "enabled") !== false
      );
    });
  });
}

function stateKeyOf({ value }: Table): string | undefined {
  const keys = Object.keys(fieldOf(value, "hooks", "state") ?? {});
  return keys.length === 1 ? keys[0] : undefined;
}

function without(tables: Table[], unwanted: (table: Table, index: number) => boolean): string {
  return tables.reduce(
    (text, table, index) =>
      (unwanted(table, index) ? text.replace(/(?<=\n|^\uFEFF?)\r?\n$/, "") : text + table.text) + table.after,
    "",
  );
}

/** `files` are the names under which Codex may know this file. */
export function addToToml(original: string, entries: Entries, files: string[]): string {
  const config = readToml(original);
  const added = Object.entries(entries).map(([event, handler]) => {
    const keys = files.map((file) => trustKey(file, event, listAt(config, "hooks", event).length));
    const values = Object.entries(handler).map(([name, value]) => `${name} = ${JSON.stringify(value)}\n`);
    const trust = keys.map(
      (key) => `\n[hooks.state.${JSON.stringify(key)}]\ntrusted_hash = "${trustHash(event, handler)}"\n`,
    );
    return {
      keys,
      text: `\n[[hooks.${event}]]\n[[hooks.${event}.hooks]]\n${values.join("")}${trust.join("")}`,
    };
  });
  // What is on record for these places is left over from hooks that have gone.
  const taken = new Set<string | undefined>(added.flatMap(({ keys }) => keys));
  const kept = without(tablesOf(original), (table) => taken.has(stateKeyOf(table)));
  const ours = (/[^\n\uFEFF]$/.test(kept) ? "\n" : "") + added.map(({ text }) => text).join("");
  const text =
    kept + (kept === "" ? ours.trimStart() : ours).replaceAll("\n", kept.includes("\r\n") ? "\r\n" : "\n");
  if (readIfWhole(text) !== undefined) return text;
  throw new Refusal("invalid", "Its hooks are written inline. Write each as a [[hooks.EVENT]] table.");
}

function removeGroup(config: string, event: string, index: number, files: string[]): string {
  const tables = tablesOf(config);
  const start = tables.filter(({ value }) => Array.isArray(fieldOf(value, "hooks", event)))[index];
  const handlers = listAt(listAt(readToml(config), "hooks", event)[index], "hooks");
  if (!start || !handlers.every(isOurs)) {
    throw new Refusal(
      "invalid",
      `Take Countersign's hook out of its hooks.${event} by hand: it has been rearranged.`,
    );
  }
  const placeOf = (table: Table): number | undefined => {
    const [, file = "", name, group] = /^(.*):(\w+):(\d+):\d+$/.exec(stateKeyOf(table) ?? "") ?? [];
    return files.includes(file) && name === snakeCase(event) ? Number(group) : undefined;
  };
  // The groups after ours move up, and Codex's trust in them must follow.
  const moved = tables.map((table) => {
    const place = placeOf(table) ?? -1;
    return place > index
      ? { ...table, text: table.text.replace(/:\d+(?=:\d+["'])/, `:${place - 1}`) }
      : table;
  });
  const isHandler = ({ value }: Table): boolean => listAt(value, "hooks", event, "hooks").some(isOurs);
  const at = tables.indexOf(start);
  const handler = tables.findIndex((table, place) => place > at && isHandler(table));
  const isInline = listAt(listAt(start.value, "hooks", event)[0], "hooks").length > 0;
  return without(
    moved,
    (table, place) => place === at || (!isInline && place === handler) || placeOf(table) === index,
  );
}

export function removeFromToml(original: string, files: string[]): string {
  const config = readToml(original);
  for (const event of Object.keys(fieldOf(config, "hooks") ?? {})) {
    const index = listAt(config, "hooks", event).findIndex((group) => listAt(group, "hooks").some(isOurs));
    if (index >= 0) return removeFromToml(removeGroup(original, event, index, files), files);
  }
  return original;
}
