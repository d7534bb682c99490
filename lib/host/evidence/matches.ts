import fs from "node:fs";
import { type Match, PROJECT_BIN } from "@/lib/core/evidence/matches";
import type { Answer } from "@/lib/core/evidence/topics";
import { LIMITS } from "@/lib/core/limits";
import { hasWildcard, nameMatches } from "@/lib/core/risk/paths/glob";
import { entryAt, orUndefined } from "../files";
import { isHandwritten } from "./handwritten";

const NAMES_LOOKED_AT = 20_000;

function* namesIn(folder: string): Generator<string> {
  const listing = orUndefined(() => fs.opendirSync(folder || "/"));
  try {
    for (let entry = listing?.readSync(); entry; entry = listing!.readSync()) yield entry.name;
  } finally {
    listing?.closeSync();
  }
}

function matchAt(path: string): Match[] {
  const entry = entryAt(path || "/");
  if (!entry?.isSymbolicLink()) return entry ? [{ path, isFolder: entry.isDirectory() }] : [];
  const realPath = orUndefined(() => fs.realpathSync(path));
  return realPath ? [{ path, isFolder: fs.statSync(realPath).isDirectory(), realPath }] : [];
}

export function findMatches(pattern: string, { since }: { since?: number } = {}): Answer<"matches"> {
  if (since !== undefined && PROJECT_BIN.test(pattern) && isHandwritten(pattern, since))
    return { known: [{ path: pattern, isFolder: false, isHandwritten: true }] };
  let paths = [""];
  let looked = 0;
  for (const segment of pattern.split("/").filter(Boolean)) {
    if (!hasWildcard(segment)) {
      paths = paths.map((folder) => `${folder}/${segment}`);
      continue;
    }
    const found: string[] = [];
    for (const folder of paths) {
      for (const name of namesIn(folder)) {
        if (++looked > NAMES_LOOKED_AT) return { failed: "its folder holds too many files" };
        if (name !== "node_modules" && nameMatches(segment, name)) found.push(`${folder}/${name}`);
      }
    }
    paths = found.sort();
  }
  const known = paths.flatMap(matchAt);
  return known.length > LIMITS.scriptMatches
    ? { failed: `it matches over ${LIMITS.scriptMatches} files` }
    : { known };
}
