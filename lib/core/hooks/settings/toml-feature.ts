// Switches one of Codex's features off. The line says that it is ours, so that it can be taken back whatever else changes.
import { fieldOf } from "../../json/values";
import { readIfWhole, readToml } from "./toml";

const ADDED = " # added by countersign connect";
const CHANGED = "false # true before countersign connect";
const INLINE = /^(\uFEFF?[ \t]*features[ \t]*=[ \t]*\{)(.*)$/m;
const ADDED_INLINE = " # first feature added by countersign connect";
const HEADER = /^\uFEFF?[ \t]*\[[ \t]*["']?features["']?[ \t]*\].*(?=\r?\n|$)/m;
const ADDED_LINE = String.raw`[\w.]+ = false${ADDED}`;
/** The table goes too, if nothing else is in it. */
const ADDED_TABLE = new RegExp(
  String.raw`(?:\r?\n)?^\[features\]\r?\n${ADDED_LINE}\r?\n(?=\s*(?:\[|$(?![^])))`,
  "m",
);

/** The text as it was if the feature is off already, or `features` is written in a way that has no place for the line. */
export function switchOff(text: string, feature: string): string {
  const isOff = (values: unknown): boolean => fieldOf(values, "features", feature) === false;
  if (isOff(readToml(text))) return text;
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  const line = `${feature} = false${ADDED}`;
  const ways = [
    text.replace(
      new RegExp(String.raw`^([ \t]*(?:features\.)?"?${feature}"?[ \t]*=[ \t]*)true`, "m"),
      `$1${CHANGED}`,
    ),
    text.replace(HEADER, (header) => header + newline + line),
    text.replace(
      INLINE,
      (_, start, rest) =>
        `${start} ${feature} = false${/^\s*\}/.test(rest) ? "" : ","}${rest}${ADDED_INLINE}`,
    ),
    [text, "[features]", line, ""].join(newline),
    text.replace(/^\uFEFF?/, (mark) => `${mark}features.${line}${newline}`),
  ];
  return ways.find((way) => isOff(readIfWhole(way))) ?? text;
}

export function switchBack(text: string): string {
  return text
    .replace(CHANGED, "true")
    .replace(new RegExp(String.raw`(?<=\{) \w+ = false,?(.*)${ADDED_INLINE}`), "$1")
    .replace(ADDED_TABLE, "")
    .replace(new RegExp(String.raw`(?<=^\uFEFF?)${ADDED_LINE}\r?\n`), "")
    .replace(new RegExp(String.raw`\r?\n${ADDED_LINE}`), "");
}
