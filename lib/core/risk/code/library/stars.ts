import { read } from "../evaluate/members";
import type { Run } from "../evaluate/run";
import type { Scope } from "../evaluate/scope";
import type { Value } from "../evaluate/values";
import { isBuiltIn } from "./names";

const MOST_SEARCHED = 8;
const searching = new Set<Scope>();

/** What a name stands for after `from module import *`: the script's own definition, or else the library's. */
export function starredName(name: string, scope: Scope, run: Run): Value | undefined {
  if (!scope.stars || isBuiltIn(name) || searching.has(scope)) return undefined;
  searching.add(scope);
  try {
    const modules = scope.stars.slice(0, MOST_SEARCHED).map((load) => load());
    for (const { fields, lookUp } of modules) {
      const found = fields && (read(fields, name) ?? lookUp?.(name));
      if (found) return found;
    }
    const libraries = modules.filter(({ fields }) => !fields);
    // With several to choose from, the name stays bare, which is how `system` and `rmtree` are known too.
    const from = libraries.length === 1 ? libraries[0] : undefined;
    return from && run.member(from, name);
  } finally {
    searching.delete(scope);
  }
}
