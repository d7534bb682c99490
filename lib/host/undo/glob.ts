import { Refusal } from "@/lib/core/refusal";
import { globMatches, hasWildcard } from "@/lib/core/risk/paths/glob";
import { groupDigits } from "@/lib/core/text/words";
import type { PathPattern } from "@/lib/core/undo/places";
import { UNDO_LIMITS } from "@/lib/core/undo/types";
import { bytesOf, fromRaw, namesIn, resolveRaw, statAt, toRaw } from "../tree/raw-path";

const MOST_NAMES_READ = 200_000;

/** `?` stands for a character, which may be two code units. */
const narrowed = (text: string): string => text.replace(/[\u{10000}-\u{10ffff}]/gu, "\uFFFD");

/** Errs towards matching: a bracket may be any character, or may have been quoted. */
function matcherOf(segment: string): (raw: string) => boolean {
  const pattern = narrowed(fromRaw(segment));
  const readings = [
    /\[[:=.!^]?[[\]]|\[:|\[[^\]]{60}/.test(pattern) ? pattern.replace(/\[.*\]/s, "*") : pattern,
    pattern.replaceAll("[", "?"),
  ];
  return (raw) =>
    (segment.startsWith(".") || !raw.startsWith(".")) &&
    readings.some((reading) => globMatches(reading, narrowed(fromRaw(raw))) || globMatches(reading, raw));
}

/** Raw paths: the matches that exist, and the path as written, which the shell uses if it is quoted or matches nothing. */
export function expand({ path, glob }: PathPattern, onName?: () => void): string[] {
  const written = toRaw(path);
  if (!glob) return [written];
  let paths = [""];
  let read = 0;
  for (const segment of written.split("/").slice(1)) {
    const matches = hasWildcard(segment) ? matcherOf(segment) : undefined;
    paths = paths.flatMap((folder) => {
      const found = new Set([segment]);
      const real = matches && resolveRaw(folder, true);
      for (const name of real && statAt(real)?.isDirectory() ? namesIn(bytesOf(real)) : []) {
        if (++read > MOST_NAMES_READ) throw tooMany(path);
        onName?.();
        if (matches?.(name)) found.add(name);
      }
      return [...found].map((name) => `${folder}/${name}`);
    });
    if (paths.length > 2 * UNDO_LIMITS.snapshotFiles) throw tooMany(path);
  }
  return paths.filter((each) => each === written || (onName?.(), statAt(each)));
}

/** Those of `paths`, which are raw and real and need not exist yet, that a wildcard would match. */
export function matchesAmong({ path, glob }: PathPattern, paths: string[]): string[] {
  const segments = toRaw(path).split("/");
  const first = glob ? segments.findIndex(hasWildcard) : -1;
  if (first < 0) return [];
  const folder = `${resolveRaw(segments.slice(0, first).join("/"), true)}/`;
  const tests = segments
    .slice(first)
    .filter((segment) => segment !== "" && segment !== ".")
    .map(matcherOf);
  return paths.filter((each) => {
    const names = each.slice(folder.length).split("/");
    return (
      each.startsWith(folder) && names.length === tests.length && tests.every((test, at) => test(names[at]!))
    );
  });
}

function tooMany(path: string): Refusal {
  const limit = groupDigits(UNDO_LIMITS.snapshotFiles);
  return new Refusal(
    "too_large",
    `${path} reaches more than ${limit} files, which is the limit for an undo.`,
  );
}
