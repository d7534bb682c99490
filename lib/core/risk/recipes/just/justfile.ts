// Reads a justfile into its recipes and variables. Expressions are kept as tokens until they are needed.
import { posix } from "node:path";
import type { Range } from "../../../shell/data";
import type { Call } from "../../commands/call";
import { type ProjectFile, readFile, readFirst } from "../project";

export const JUSTFILE_NAMES = ["justfile", "Justfile", ".justfile", "JUSTFILE"];

export interface Written {
  tokens: string[];
  range: Range;
}

export interface Recipe {
  /** What follows the name: its parameters, a colon and its dependencies. */
  header: Written;
  /** Such as `no-cd` and `working-directory ( 'x' )`. */
  attributes: string;
  lines: { text: string; range: Range }[];
}

export interface Justfile {
  file: ProjectFile;
  recipes: Map<string, Recipe>;
  /** The first recipe that is not imported. */
  first?: string;
  variables: Map<string, Written & { isExported: boolean }>;
  settings: Map<string, string[]>;
  aliases: Map<string, string>;
  /** Each module's possible files. */
  modules: Map<string, string[]>;
}

const TOKEN =
  /[ \t]+|\\\n|#.*|('''[^]*?'''|"""[^]*?"""|```[^]*?```|'[^']*'|"(?:[^"\\]|\\[^])*"?|`[^`]*`|[\w-]+(?:::[\w-]+)*|:=|&&|\|\||[=!]=|[=!]~|[^])/y;

/** The tokens from `start` to the end of the line, which brackets and strings carry on. */
export function tokensFrom(text: string, start = 0): [tokens: string[], end: number] {
  const tokens: string[] = [];
  let [depth, end] = [0, start];
  TOKEN.lastIndex = start;
  for (let found = TOKEN.exec(text); found; found = TOKEN.exec(text)) {
    const token = found[1];
    end = TOKEN.lastIndex;
    if (token === "\n" && depth <= 0) break;
    if (!token || token === "\n") continue;
    depth += Number("([{".includes(token)) - Number(")]}".includes(token));
    tokens.push(token);
  }
  return [tokens, end];
}

export function unquoted(token = ""): string {
  const width = /^(?:'''|"""|```)./s.test(token) ? 3 : 1;
  const text = token.slice(width, -width);
  return token[0] === '"'
    ? text.replace(/\\(.)/gs, (_, char: string) => ({ n: "\n", t: "\t", "\n": "" })[char] ?? char)
    : text;
}

function readInto(justfile: Justfile, file: ProjectFile, call: Call, seen: Set<string>): void {
  const { text } = file;
  let attributes = "";
  let recipe: Recipe | undefined;
  seen.add(file.path);
  for (let offset = 0; offset < text.length;) {
    const range = file.at(offset);
    call.inspector.machine.spend(0.25);
    if (/\s/.test(text[offset]!)) {
      const end = text.indexOf("\n", offset) + 1 || text.length;
      recipe?.lines.push({ text: text.slice(offset, end).replace(/\n$/, ""), range });
      offset = end;
      continue;
    }
    const [tokens, end] = tokensFrom(text, offset);
    offset = end;
    const [first = "", second = "", third] = tokens;
    const isPlain = !tokens.includes(":");
    if (tokens.length === 0) continue;
    recipe = undefined;
    if (first === "[") {
      attributes += ` ${tokens.join(" ")}`;
      continue;
    }
    if (second === ":=" || (first === "export" && third === ":=")) {
      const isExported = second !== ":=";
      justfile.variables.set(isExported ? second : first, {
        tokens: tokens.slice(isExported ? 3 : 2),
        range,
        isExported,
      });
    } else if (first === "alias" && isPlain) justfile.aliases.set(second, tokens[3] ?? "");
    else if (first === "set" && isPlain) justfile.settings.set(second, tokens.slice(3));
    else if (first === "import" && isPlain) {
      const path = posix.resolve(file.folder, unquoted(tokens.at(-1)).replace(/^~(?=\/)/, call.step.home));
      const imported = seen.has(path) ? undefined : readFile(call, path);
      if (imported) readInto(justfile, imported, call, seen);
    } else if (first === "mod" && isPlain) {
      const [name = "", path] = tokens.slice(second === "?" ? 2 : 1);
      const place = path ? unquoted(path) : name;
      const files = [
        path ? place : `${name}.just`,
        ...["mod.just", ...JUSTFILE_NAMES].map((each) => `${place}/${each}`),
      ];
      justfile.modules.set(
        name,
        files.map((each) => posix.relative("/", posix.resolve(file.folder, each))),
      );
    } else if (!isPlain) {
      const [name = "", ...header] = first === "@" ? tokens.slice(1) : tokens;
      recipe = { header: { tokens: header, range }, attributes, lines: [] };
      if (file === justfile.file) justfile.first ??= name;
      const earlier = justfile.recipes.get(name);
      const isForWindows = /\bwindows\b/.test(attributes) && !/\b(?:unix|linux|macos)\b/.test(attributes);
      // One for Linux and one for macOS: either may be the one.
      if (earlier && /\b(?:linux|macos)\b/.test(attributes)) recipe = earlier;
      else if (!isForWindows) justfile.recipes.set(name, recipe);
    }
    attributes = "";
  }
}

export function readJustfile(call: Call, file: ProjectFile): Justfile {
  const justfile: Justfile = {
    file,
    recipes: new Map(),
    variables: new Map(),
    settings: new Map(),
    aliases: new Map(),
    modules: new Map(),
  };
  readInto(justfile, file, call, new Set());
  return justfile;
}

export function readModule(call: Call, { modules }: Justfile, name: string): Justfile | undefined {
  const file = readFirst(call, "", modules.get(name) ?? []);
  return file && readJustfile(call, file);
}
