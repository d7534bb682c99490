import { join } from "node:path";
import { decodeTextFile } from "@/lib/core/text/decode";
import { orUndefined, readIfPresent } from "../files";
import type { HermesHome } from "./home";

const ASSIGNMENT = /^[ \t]*(?:export[ \t]+)?(\w+)[ \t]*=[ \t]*(?:"((?:\\[^]|[^"\\])*)"|'([^']*)'|(.*))/gm;

/** As Hermes does, it takes for Latin-1 what is not Unicode. */
function textOf(bytes: Buffer): string {
  return orUndefined(() => decodeTextFile(bytes)) ?? bytes.toString("latin1").replace(/^\xEF\xBB\xBF/, "");
}

/** A profile's `.env`. Not Node's `parseEnv`, which loses the variable after a line of spaces. */
export function readVariables(home: HermesHome): NodeJS.Dict<string> {
  const bytes = readIfPresent(join(home.path, ".env"));
  return Object.fromEntries(
    [...(bytes ? textOf(bytes) : "").matchAll(ASSIGNMENT)].map(([, name, double, single, bare = ""]) => [
      name,
      double?.replace(/\\(["\\])/g, "$1") ?? single ?? bare.split(/\s#/)[0]!.trim(),
    ]),
  );
}
