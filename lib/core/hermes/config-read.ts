import { isRefusal } from "../refusal";
import { plainLine } from "../text/inert";
import { type HermesConfig, parseConfig } from "./config";

export interface BrokenConfig {
  /** Masked and inert. */
  problem: string;
  hint: string;
  line?: number;
}

/** `source` is the file's exact text, with its BOM and line endings. */
export type ConfigReading = { source: string; config: HermesConfig } | BrokenConfig;

const VALUE = String.raw`(?:^\s*-\s+|:\s+|[[,]\s*)`;

const HINTS: [sign: RegExp, hint: string][] = [
  [/^(?:<{7}|={7}|>{7})/, "It is a marker left by a merge. Keep one side and delete the markers."],
  [/^[ -]*\t/, "Indent with spaces, not tabs."],
  [/\u00a0/, "It has a no-break space, as text copied from a page does. Type a plain space."],
  [/^```/, "Delete the ``` lines that were pasted with it."],
  [/^---/, "Keep one document: delete this --- line, or what follows it."],
  [new RegExp(String.raw`${VALUE}\*`), "Put the value in quotes: a leading * starts a YAML alias."],
  [
    new RegExp(`${VALUE}(?:[!@%\`]|\\{\\{)`),
    "Put the value in quotes: its first character means something in YAML.",
  ],
  [new RegExp(`${VALUE}&`), "Give each anchor its own name, or put the value in quotes."],
  [/"[^"]*\\[^"\\nt][^"]*"/, "Use single quotes, in which a backslash is a plain character."],
  [/^[^"']*(?:"[^"]*|'[^']*)$/, "Close the quote."],
  [/:\s.*:(?:\s|$)/, "Put the value in quotes: a colon and a space start a mapping."],
  [/\[[^\]]*$|\{[^}]*$/, "Close the bracket."],
];

function hintFor(line: string): string {
  return (
    HINTS.find(([sign]) => sign.test(line.slice(0, 500)))?.[1] ??
    "Check this line and the one before: their indentation, and that every quote and bracket is closed."
  );
}

/** Never refuses: a file that Hermes could not load comes back with its line and a hint. */
export function readConfig(bytes: Uint8Array): ConfigReading {
  let source: string;
  try {
    source = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    const line = new TextDecoder().decode(bytes).split("\uFFFD", 1)[0]!.split("\n").length;
    return { problem: `config.yaml, line ${line}: it is not UTF-8 text.`, hint: "Save it as UTF-8.", line };
  }
  try {
    return { source, config: parseConfig(source) };
  } catch (error) {
    if (!isRefusal(error)) throw error;
    const line = error.details.line as number | undefined;
    const hint = hintFor(source.split(/\r\n?|\n/)[(line ?? 0) - 1] ?? "");
    return { problem: plainLine(error.message, 300), hint, line };
  }
}
