import type { Language } from "./tokens";
import { opaque, type Value } from "./values";

const PYTHON =
  /(?:^|[;:])[ \t]{0,64}(?:from {1,8}([\w.]{1,200}) {1,8})?import {1,8}(\([^()]{0,2000}\)|[^\n;#]{1,2000})/gm;
const JAVASCRIPT =
  /\bimport ([^'";]{1,300})from ?['"](?:node:)?([^'"]{1,100})|\{([\w\s,:]{1,300})\} ?= ?require\(['"](?:node:)?([^'"]{1,100})/g;

export const moduleName = (specifier: string): string =>
  specifier.replace(/^node:/, "").replace(/^fs[/-].*/, "fs");

/** Binds each imported name to its full one, and returns the modules imported. */
export function bindImports(code: string, language: Language, variables: Map<string, Value>): Set<string> {
  const modules = new Set<string>();
  const bind = (local: string | undefined, full: string): void => {
    if (local) variables.set(local, opaque(0, full));
  };
  if (language === "python") {
    for (const [, from, list] of code.matchAll(PYTHON)) {
      for (const entry of list!.replace(/[()]/g, "").split(",")) {
        const [name = "", , alias] = entry.trim().split(/\s+/);
        modules.add((from ?? name).split(".")[0]!);
        if (from || alias) bind(alias ?? name, from ? `${from}.${name}` : name);
      }
    }
  } else if (language === "javascript") {
    for (const [, imported, importedFrom, required, requiredFrom] of code.matchAll(JAVASCRIPT)) {
      const from = moduleName(importedFrom ?? requiredFrom!);
      const [whole = "", members = ""] = required ? ["", required] : imported!.split(/[{}]/);
      modules.add(from);
      bind(whole.match(/\w+/g)?.at(-1), from);
      for (const entry of members.split(",")) {
        const names = entry.match(/\w+/g);
        if (names) bind(names.at(-1), `${from}.${names[0]}`);
      }
    }
  }
  return modules;
}
