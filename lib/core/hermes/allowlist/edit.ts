import { isDeepStrictEqual } from "node:util";
import { isAlias, isSeq } from "yaml";
import { Refusal } from "../../refusal";
import type { Edit } from "../../text/edits";
import { type ConfigPath, configRefusal, type HermesConfig, parseConfig, settingAt } from "../config";
import { entangled, reads, spliced, withOneCopy, withValue } from "../config-edit";
import { removeEntry, rewrite, startOf } from "../config-layout";
import { ALLOWLIST_PATH, type ConfigList, readList } from "./lists";
import { flowList, shapeFaults } from "./shape";

/** Puts right those of a list's shape faults whose meaning is clear, and touches nothing else. */
export function repairList(source: string, path: ConfigPath): string {
  const config = parseConfig(source);
  const repairs = shapeFaults(config, path).flatMap(({ repair }) => repair ?? []);
  if (repairs.length === 0)
    throw new Refusal("conflict", `${path.join(".")} has nothing that can be repaired here.`);
  const result = spliced(source, config, repairs);
  const { settings } = parseConfig(result);
  if (isDeepStrictEqual(settings, withValue(config.settings, path, settingAt(settings, path)))) return result;
  throw entangled(config, path, readList(config, path).pairs.at(-1));
}

function splicesFor(
  config: HermesConfig,
  list: ConfigList,
  index: number,
  fresh: string[],
  after: unknown[],
): Edit[] {
  const { text } = config;
  const holder = list.pairs.at(-1)?.value;
  const over = (node: unknown, written: string): Edit[] => [rewrite(text, node, written)];
  // The anchor's own list may be another setting, so this one is written out.
  if (isAlias(holder)) return over(holder, flowList(after));
  if (!isSeq(holder)) return [];
  // Without its holder, the last item's line goes alone. Hermes reads the bare key as no entries.
  if (fresh.length === 0) return removeEntry(config, holder, index, undefined);
  const indent = " ".repeat(startOf(holder) - (text.lastIndexOf("\n", startOf(holder)) + 1));
  return over(
    holder.items[index],
    fresh.map((entry) => JSON.stringify(entry)).join(holder.flow ? ", " : `\n${indent}- `),
  );
}

/**
 * Takes every copy of an entry out of `command_allowlist`, and puts the replacements where the first was. Each step
 * is read back, and one that would change anything else is refused with its line.
 */
export function replaceEntry(source: string, entry: string, replacements: string[] = []): string {
  const config = parseConfig(source);
  const list = readList(config, ALLOWLIST_PATH);
  const values = list.items.map(({ value }) => value);
  const index = values.indexOf(entry);
  if (index < 0) return source;
  if (typeof list.value === "string")
    return replaceEntry(repairList(source, ALLOWLIST_PATH), entry, replacements);
  if (!Array.isArray(list.value))
    throw configRefusal(
      config.text,
      startOf(list.pairs.at(-1)),
      "command_allowlist must be a list. Write it as one first.",
    );

  const fresh = [...new Set(replacements)].filter((each) => !values.includes(each));
  const after = values.toSpliced(index, 1, ...fresh);
  const result = spliced(source, config, splicesFor(config, list, index, fresh, after));
  const outcomes = after.length > 0 ? [after] : [after, null];
  if (!outcomes.some((value) => reads(result, withValue(config.settings, ALLOWLIST_PATH, value))))
    throw entangled(config, ALLOWLIST_PATH, list.pairs.at(-1));
  if (!after.includes(entry)) return result;
  return replaceEntry(
    withOneCopy(result, ALLOWLIST_PATH, (item) => item === entry),
    entry,
  );
}
