import { scalarText, parseConfig, settingAt, type Settings } from "../config";
import { editConfig, withOneCopy } from "../config-edit";
import { putValue } from "./nodes";

const PATH = ["skills", "disabled"];
const QUOTED = String.raw`(?:"[^"\\]*"|'[^'\\]*')`;
const PYTHON_LIST = new RegExp(String.raw`^\[\s*(?:${QUOTED}\s*(?:,\s*|(?=\])))*\]$`);

/** `hermes config set` stores a list as a string. Hermes reads that as the list, and any other string as one name. */
function namesIn(written: unknown): string[] {
  if (Array.isArray(written)) return written.map(String);
  if (typeof written !== "string") return [];
  if (!PYTHON_LIST.test(written.trim())) return [written];
  return (written.match(new RegExp(QUOTED, "g")) ?? []).map((quoted) => quoted.slice(1, -1));
}

export function disabledSkills(settings: Settings): string[] {
  const names = namesIn(settingAt(settings, PATH)).map((name) => name.trim());
  return [...new Set(names)].filter(Boolean);
}

/** Disables a skill or enables it again, and leaves the others as they are. A string becomes a real list. */
export function setSkillDisabled(source: string, name: string, disabled: boolean): string {
  const { settings } = parseConfig(source);
  const names = disabledSkills(settings);
  if (names.includes(name) === disabled) return source;
  const written = settingAt(settings, PATH);
  if (typeof written === "string") {
    return putValue(source, PATH, disabled ? [...names, name] : names.filter((other) => other !== name));
  }
  if (disabled) return editConfig(source, { op: "add", path: PATH, value: name });
  // The list may spell the name with spaces round it, or as a number.
  const isCopy = (item: unknown): boolean => scalarText(item).trim() === name;
  const value = (written as (string | number)[]).findLast(isCopy);
  if (value === undefined) return source;
  return editConfig(withOneCopy(source, PATH, isCopy), { op: "remove", path: PATH, value });
}
