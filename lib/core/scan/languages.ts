import { basename, extname } from "node:path/posix";
import { wordSet } from "../text/words";
import type { Language } from "./sighting";

/** Extensions, interpreters and the labels of code blocks. */
const NAMES: [Language, ReadonlySet<string>][] = [
  ["shell", wordSet("sh bash zsh ksh dash ash shell command console terminal shell-session shellscript")],
  ["python", wordSet("py pyw python")],
  ["javascript", wordSet("js mjs cjs jsx ts mts cts tsx javascript typescript node deno bun")],
  ["perl", wordSet("pl pm perl")],
  ["ruby", wordSet("rb ruby")],
];
const OTHER_CODE = wordSet(
  "ps1 psm1 bat cmd vbs fish php lua r tcl awk applescript scpt swift go rs c cpp java",
);
const DATA = wordSet(`md markdown txt rst json jsonl yaml yml toml ini cfg csv tsv xml xsd html css svg lock
  png jpg jpeg gif webp pdf`);

export function languageNamed(name: string): Language | undefined {
  const plain = name.toLowerCase().replace(/\d[\d.]{0,8}$/, "");
  return NAMES.find(([, names]) => names.has(plain))?.[0];
}

export function extensionOf(path: string): string {
  return extname(path).slice(1).toLowerCase();
}

function shebangOf(content: Uint8Array | string): string | undefined {
  const head =
    typeof content === "string" ? content.slice(0, 200) : new TextDecoder().decode(content.subarray(0, 200));
  return /^\uFEFF?#!(.*)/.exec(head)?.[1];
}

/** Code by its first line, by its extension, or by lying under `scripts/` without being data. */
export function isScript(path: string, content: Uint8Array | string | null): boolean {
  const extension = extensionOf(path);
  if (content !== null && shebangOf(content) !== undefined) return true;
  if (languageNamed(extension) || OTHER_CODE.has(extension) || basename(path) === "Makefile") return true;
  return /(?:^|\/)scripts\//.test(path) && !DATA.has(extension) && !basename(path).startsWith(".");
}

/** Undefined for a script that the risk engine cannot read. */
export function scriptLanguage(path: string, text: string): Language | undefined {
  const words = shebangOf(text)?.split(/[\s/]+/) ?? [];
  const named = [...words, extensionOf(path)].map(languageNamed).find(Boolean);
  // A shell runs a file that names no interpreter.
  const isBare = words.length === 0 && !extensionOf(path) && basename(path) !== "Makefile";
  return named ?? (isBare ? "shell" : undefined);
}
