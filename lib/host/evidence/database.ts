import { addressAmong, DATABASE_VARIABLES, TEST_DATABASE_VARIABLES } from "@/lib/core/evidence/database";
import type { Answer } from "@/lib/core/evidence/topics";
import { UNKNOWN } from "@/lib/core/shell/data";
import { readScript } from "./file";

const ASSIGNMENT = /^[ \t]*(?:export[ \t]+)?(\w+)[ \t]*[:?]?=[ \t]*(?:"([^"\n]*)"|'([^'\n]*)'|(.*))/gm;
const REFERENCE = /\$\{(\w+)(?::?-([^}]{0,200}))?\}|\$(\w+)/g;

export function findDatabase(path: string): Answer<"database"> {
  const file = readScript(path);
  if (typeof file === "string") return { known: {} };
  if ("failed" in file) return file;
  const values = new Map<string, string>();
  for (const [, name, double, single, bare] of file.text.matchAll(ASSIGNMENT))
    values.set(name!, (double ?? single ?? bare!.split(" #", 1)[0]!).slice(0, 2048).trim());
  const variable = (name: string): string | undefined =>
    values.get(name)?.replace(REFERENCE, (_, braced, fallback, bare) => {
      const other: string = braced ?? bare;
      return (other === name ? undefined : values.get(other)) ?? fallback ?? UNKNOWN;
    });
  const main = addressAmong(DATABASE_VARIABLES, variable);
  const test = addressAmong(TEST_DATABASE_VARIABLES, variable);
  return { known: { ...(main && { main }), ...(test && { test }) } };
}
