import { join, relative } from "node:path";
import { makeVisible } from "@/lib/core/text/escape";
import { isCheckout, packageRoot } from "./package-root";

export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** One of our commands as a person in `cwd` would type it. A checkout puts no `countersign` on the PATH. */
export function typedCommand(words: string[], cwd: string = process.cwd()): string {
  const bin = join(packageRoot, "bin/countersign.js");
  const program = isCheckout ? ["node", cwd === packageRoot ? relative(cwd, bin) : bin] : ["countersign"];
  return makeVisible([...program, ...words].map(shellWord).join(" "));
}
