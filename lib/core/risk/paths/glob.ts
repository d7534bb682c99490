import { UNKNOWN } from "../../shell/data";

export const hasWildcard = (text: string): boolean => /[*?[]/.test(text);

/** Whether `*`, `?` and `[…]` in `pattern` can match `name`. A bracket stands for any one character. */
export function globMatches(pattern: string, name: string): boolean {
  let [at, position, star, resume] = [0, 0, -1, 0];
  while (position < name.length) {
    const char = pattern[at];
    const closing = char === "[" ? pattern.slice(at, at + 64).indexOf("]", 2) : -1;
    if (char === "*" || char === UNKNOWN) {
      [star, resume] = [++at, position];
    } else if (closing > 0 || char === "?" || char === name[position]) {
      at += Math.max(closing, 0) + 1;
      position++;
    } else if (star < 0) {
      return false;
    } else {
      [at, position] = [star, ++resume];
    }
  }
  while (pattern[at] === "*" || pattern[at] === UNKNOWN) at++;
  return at === pattern.length;
}

/** As the shell matches one file name: a leading dot must be written, and a wholly unknown name is no match. */
export function nameMatches(pattern: string, name: string): boolean {
  if (pattern === name) return true;
  if (pattern[0] !== name[0] && !"*?[".includes(pattern[0] ?? "*")) return false;
  if (name.startsWith(".") && !pattern.startsWith(".")) return false;
  return globMatches(pattern, name);
}

/** How `path`, which may hold wildcards, stands to `folder`. */
export function relation(path: string, folder: string): "inside" | "above" | undefined {
  const wanted = folder.split("/");
  const given = path === "/" ? [""] : path.split("/", wanted.length);
  if (!given.every((segment, index) => nameMatches(segment, wanted[index]!))) return undefined;
  return given.length === wanted.length ? "inside" : "above";
}

export const isWithin = (path: string, folder: string): boolean =>
  path.startsWith(folder) && (path.length === folder.length || path[folder.length] === "/");
