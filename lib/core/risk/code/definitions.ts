// Python's functions and classes, found by their layout.

const HEAD = /^([ \t]{0,64})(?:(?:async {1,8})?(?:def|class) {1,8}(\w{1,200})|(\w{1,200}) ?= ?lambda\b)/;
const PARAMETERS = /\bdef {1,8}\w{1,200} ?\(([^()]{0,500})/g;

/** The source of each that is not inside another, by name. */
export function definitionsIn(code: string): Map<string, string> {
  const definitions = new Map<string, string>();
  let open: { name: string; depth: number } | undefined;
  for (const line of code.split("\n")) {
    const depth = line.search(/[^\s]/);
    if (open && (depth < 0 || depth > open.depth || /^[)\]}#]/.test(line.slice(depth, depth + 1)))) {
      definitions.set(open.name, `${definitions.get(open.name)}\n${line}`);
      continue;
    }
    const [, indent = "", defined, assigned] = HEAD.exec(line) ?? [];
    const name = defined ?? assigned;
    open = name === undefined ? undefined : { name, depth: indent.length };
    if (open) definitions.set(open.name, line);
  }
  return definitions;
}

export function parametersIn(code: string): string[] {
  return [...code.matchAll(PARAMETERS)].flatMap(([, list]) => list!.match(/\w+/g) ?? []);
}
