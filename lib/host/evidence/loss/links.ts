import fs from "node:fs";
import { posix } from "node:path";
import type { Answer } from "@/lib/core/evidence/topics";
import { isRefusal } from "@/lib/core/refusal";
import { holdsCredentials } from "@/lib/core/risk/paths/credential-files";
import { hasWildcard } from "@/lib/core/risk/paths/glob";
import { orUndefined } from "../../files";
import { isWithin } from "../../paths";
import { fromRaw, resolveRaw, toRaw } from "../../tree/raw-path";
import type { Occasion } from "../disk";
import { Look, OverLimit } from "./look";

const MOST_ANSWERS = 64;

/** Looks only below the working folder or the home, which are known by their names: one `lstat` for most reads. */
function mayPassLink(path: string, { cwd, home }: Occasion): boolean {
  if (path.includes("/..")) return true;
  let end = isWithin(path, cwd) ? cwd.length : isWithin(path, home) ? home.length : 0;
  while (end >= 0 && end < path.length) {
    end = path.indexOf("/", end + 1);
    const part = end < 0 ? path : path.slice(0, end);
    const stats = orUndefined(() => fs.lstatSync(part, { throwIfNoEntry: false }));
    if (!stats?.isDirectory()) return stats?.isSymbolicLink() ?? false;
  }
  return false;
}

/** A real path by the names that the call has for its working folder, its project and its home. */
export function asCalled(raw: string, { real, occasion }: Look): string {
  const folder = (["cwd", "workspace", "home"] as const).find(
    (each) => real[each] !== "/" && isWithin(raw, real[each]),
  );
  return folder
    ? posix.join(occasion[folder] ?? occasion.cwd, fromRaw(raw.slice(real[folder].length)))
    : fromRaw(raw);
}

/** A loop of links, like a folder that may not be entered, leads nowhere. */
function realPathOf(raw: string, look: Look): string[] {
  const real = orUndefined(() => asCalled(resolveRaw(raw, true), look));
  return real && real !== posix.resolve(fromRaw(raw)) ? [real] : [];
}

function realPathsOfMatches(path: string, look: Look): string[] {
  const found = look.expand(path, true).flatMap((raw) => {
    look.tick();
    return /[^ -~]/.test(raw) || mayPassLink(raw, look.occasion) ? realPathOf(raw, look) : [];
  });
  const weight = (real: string): number =>
    2 * Number(holdsCredentials(real)) + Number(!isWithin(real, look.occasion.cwd));
  const weighed = [...new Set(found)].map((real) => ({ real, weight: weight(real) }));
  return weighed.sort((a, b) => b.weight - a.weight).map(({ real }) => real);
}

export function findLinks(path: string, occasion: Occasion): Answer<"link"> {
  if (!hasWildcard(path))
    return { known: mayPassLink(path, occasion) ? realPathOf(toRaw(path), Look.of(occasion)) : [] };
  const look = Look.of(occasion);
  try {
    return { known: look.timed(() => realPathsOfMatches(path, look)).slice(0, MOST_ANSWERS) };
  } catch (error) {
    if (error instanceof OverLimit || (isRefusal(error) && error.code === "too_large"))
      return { failed: "its wildcard matches too many files to look at" };
    // The shell cannot list such a folder either.
    return { known: realPathOf(toRaw(path), look) };
  }
}
