// Finds and reads the local files that a script imports, without wandering into the whole program.
import { posix } from "node:path";
import { type Data, derive, isKnown, joinPath, ORIGIN } from "../../../shell/data";
import { isResolved } from "../../paths";
import { isHarmlessModule, isWellKnown, libraryName, rootOf } from "../library/names";
import { starredName } from "../library/stars";
import type { Run } from "./run";
import { Scope, type Unit } from "./scope";
import { constant, NONE, opaque, record, text, type Value } from "./values";

const KIB = 1024;
/** How much is read of the helpers that lie with the script, and of the project's program. */
const MOST = {
  helpers: { files: 24, characters: 192 * KIB, depth: 8 },
  program: { files: 12, characters: 96 * KIB, depth: 4 },
  probes: 160,
};
const ALIAS =
  /^(?:[@~#]\/|[#~]|[@$]?(?=(?:src|lib|app|server|db|utils|scripts|config|services|models)\/))(.+)/;
const EXTENSIONS = [".js", ".ts", ".mjs", ".cjs", ".tsx", ".mts"];

/** The text of a file that an import may mean. "unread" is one that is there, and is not followed. */
function probe(path: string, unit: Omit<Unit, "code">, run: Run): Data | "unread" | undefined {
  const { machine, ledger } = run.inspector;
  const { probes, helpers, program } = run.imported;
  const [taken, most] = unit.isProgram ? [program, MOST.program] : [helpers, MOST.helpers];
  const file = derive({ value: path, origin: 0, range: run.range }, path);
  const written = machine.recall(file);
  if (written) return written;
  if (!isResolved(path) || run.site.frame.remote) return undefined;
  const isOver = taken.files >= most.files || taken.characters >= most.characters || unit.depth > most.depth;
  if ((isOver && unit.isProgram) || (!probes.has(path) && probes.size >= MOST.probes)) return undefined;
  probes.add(path);
  // A helper that the session wrote is as much the script as its first file.
  if (isOver && !run.kindsAt(path)?.some((kind) => kind === "made" || kind === "changed")) return undefined;
  const answer = ledger.place.evidence?.ask("file", path);
  if (!answer || ("known" in answer && answer.known.is === "absent")) return undefined;
  const size = "known" in answer && answer.known.is === "text" ? answer.known.text.length : 0;
  taken.files += 1;
  taken.characters += size;
  // The script's own helper must be read, or else it is held. The program may be as large as it likes, and a large
  // module that was at the top of the project before the session is part of it.
  const isLarge = "failed" in answer || size > MOST.program.characters;
  const isAtTop = posix.dirname(path) === ledger.layout.cwd;
  if (isLarge && (unit.isProgram || (isAtTop && run.isOlder(path)))) return "unread";
  return machine.load(file, { ...run.site, range: run.range }) ?? "unread";
}

/** The variables that a file starts with, and the value that importing it gives. */
export function openModule(unit: Unit, name: string, run: Run): { scope: Scope; module: Value } {
  const scope = new Scope(unit);
  const { variables } = scope;
  const folder = unit.path ? posix.dirname(unit.path) : run.inspector.machine.scope.cwd;
  if (run.isPython) {
    variables.set("__name__", text(name));
    if (unit.path) variables.set("__file__", text(unit.path));
    const isPackage = unit.path?.endsWith("/__init__.py");
    const lookUp = (key: string): Value | undefined =>
      (isPackage ? findPython([folder], key, `${name}.${key}`, unit, run) : undefined) ??
      starredName(key, scope, run);
    return { scope, module: { ...opaque(0, name), fields: variables, lookUp } };
  }
  const [file, exports] = [text(unit.path ?? `${folder}/[eval]`), record([], true)];
  const own = record(
    [
      ["exports", exports],
      ["parent", name === "__main__" ? NONE : record()],
    ],
    true,
  );
  const meta = {
    url: text(`file://${file.value}`),
    filename: file,
    path: file,
    dirname: text(folder),
    dir: text(folder),
    main: constant(name === "__main__"),
    env: opaque(0, "process.env"),
  };
  const given = {
    module: own,
    exports,
    __filename: file,
    __dirname: text(folder),
    "import.meta": record(Object.entries(meta), true),
  };
  for (const [key, value] of Object.entries(given)) variables.set(key, value);
  return { scope, module: own };
}

/** Whether a file is part of the project's program, as against a helper that lies with the script. */
function isOfProgram(path: string, importer: Unit, run: Run): boolean {
  const { cwd } = run.inspector.ledger.layout;
  const home = run.start.folder ?? (run.start.path ? posix.dirname(run.start.path) : cwd);
  const isBeside = posix.dirname(path) === home || (home !== cwd && path.startsWith(`${home}/`));
  return importer.isProgram || !isBeside || /\/(?:src|dist|node_modules)\//.test(path.slice(cwd.length));
}

function load(path: string, name: string, importer: Unit, run: Run): Value | undefined {
  const { modules } = run.session;
  if (modules.has(path)) return modules.get(path);
  const place = { path, depth: importer.depth + 1, isProgram: isOfProgram(path, importer, run) };
  const code = probe(path, place, run);
  if (!code) return undefined;
  run.reads = false;
  if (code !== "unread" && code.origin & ORIGIN.download)
    run.inspector.machine.observer.problem("runs_downloaded_file", run.range, code.origin);
  if (code === "unread" || code.origin & ORIGIN.download) return opaque(0, `local:${name}`);
  const unit = { ...place, code };
  const { scope, module } = openModule(unit, name, run);
  run.memory.set(modules, path, module);
  run.inspector.ledger.credentials.code(code, () => run.execute(unit, scope));
  // A module that gives up for want of a setting says nothing about the script.
  run.leaving = undefined;
  return module;
}

function findPython(
  folders: string[],
  part: string,
  name: string,
  importer: Unit,
  run: Run,
): Value | undefined {
  if (!/^[A-Za-z_]\w{0,99}$/.test(part) || part.startsWith("__")) return undefined;
  for (const folder of folders) {
    const found =
      load(`${folder}/${part}.py`, name, importer, run) ??
      load(`${folder}/${part}/__init__.py`, name, importer, run);
    if (found) return found;
  }
  return undefined;
}

/** A folder with no `__init__.py`, in which modules are looked for by name. */
function namespace(folders: string[], name: string, importer: Unit, run: Run): Value {
  return {
    ...record([], true),
    name,
    lookUp: (key) => findPython(folders, key, `${name}.${key}`, importer, run),
  };
}

function importPython(specifier: string, importer: Unit, run: Run, takesNames: boolean): Value | undefined {
  const dots = /^\.*/.exec(specifier)![0].length;
  const parts = specifier.slice(dots).split(".").filter(Boolean);
  if (dots === 0 && isWellKnown(parts[0] ?? "")) return undefined;
  let folders =
    dots > 0 ? [joinPath(posix.dirname(importer.path ?? "/"), "../".repeat(dots - 1))] : run.searched;
  let found: Value | undefined;
  if (parts.length === 0)
    return (
      load(`${folders[0]}/__init__.py`, "local", importer, run) ?? namespace(folders, "local:", importer, run)
    );
  for (const [index, part] of parts.entries()) {
    found = findPython(folders, part, parts.slice(0, index + 1).join("."), importer, run);
    folders = folders.map((folder) => `${folder}/${part}`);
  }
  // `from tools import cleanup` may mean a file in a folder that is no package.
  const isRead = (key: string): boolean =>
    folders.some((folder) => run.session.modules.has(`${folder}/${key}.py`));
  const lookUp = (key: string): Value | undefined =>
    isRead(key) || (takesNames && /^[a-z]/.test(key))
      ? findPython(folders, key, `${specifier}.${key}`, importer, run)
      : undefined;
  return found ?? { ...opaque(0, dots > 0 ? `local:${parts.join(".")}` : specifier), lookUp };
}

/** The files that a path in an import may mean, likeliest first. */
export function candidatesFor(base: string, importer: string | undefined): string[] {
  const typed = base.replace(/\.([cm]?)js$/, ".$1ts");
  if (/\.[cm]?[jt]sx?$/.test(base)) return typed === base ? [base] : [base, typed];
  const extensions = /\.[cm]?tsx?$/.test(importer ?? "")
    ? [".ts", ...EXTENSIONS.filter((each) => each !== ".ts")]
    : EXTENSIONS;
  const [likely, rare] = [extensions.slice(0, 2), extensions.slice(2)];
  return [
    ...likely.map((each) => base + each),
    ...likely.map((each) => `${base}/index${each}`),
    ...rare.map((each) => base + each),
  ];
}

function valueOf(data: unknown, depth = 0): Value {
  if (typeof data === "string") return text(data);
  if (!data || typeof data !== "object" || Array.isArray(data) || depth > 4) return opaque();
  return record(
    Object.entries(data).map(([key, each]) => [key, valueOf(each, depth + 1)]),
    true,
  );
}

/** A build script takes its output folder from these. They are only read once a field is used. */
function settingsIn(path: string, run: Run): Value {
  const lookUp = (key: string): Value | undefined => {
    const code = probe(path, { depth: 1, isProgram: true }, run);
    if (!code || code === "unread") return undefined;
    try {
      return valueOf(JSON.parse(code.value)[key]);
    } catch {
      return undefined;
    }
  };
  return { ...opaque(), lookUp };
}

/** Where an import may lead by the usual aliases, such as `@/db`, `@lib/db`, `#lib/db` and `src/db`. */
function aliased(specifier: string, { inspector }: Run): string[] {
  const path = ALIAS.exec(specifier)?.[1];
  const { cwd } = inspector.machine.scope;
  return path ? [`${cwd}/src`, cwd].map((folder) => joinPath(folder, path)) : [];
}

function importJavaScript(given: string, importer: Unit, run: Run): Value | undefined {
  const specifier = given.replace(/^file:\/\//, "");
  const folder = importer.path ? posix.dirname(importer.path) : run.inspector.machine.scope.cwd;
  const bases = /^(?:\.{1,2}(?:\/|$)|\/)/.test(specifier)
    ? [joinPath(folder, specifier)]
    : aliased(specifier, run);
  const [base] = bases;
  if (!base) return undefined;
  if (/\/(?:package|tsconfig[\w.]*)\.json$/.test(base)) return settingsIn(base, run);
  if (/\.(?:json|node|css|wasm)$/.test(specifier)) return opaque();
  for (const path of bases.flatMap((each) => candidatesFor(each, importer.path))) {
    const found = load(path, posix.basename(base), importer, run);
    if (found) return found.fields?.get("exports") ?? found;
  }
  run.reads = false;
  return opaque(0, `local:${posix.basename(base).replace(/\.\w+$/, "")}`);
}

export function importModule(specifier: string, { unit }: Scope, run: Run, takesNames = false): Value {
  if (!isKnown(specifier) || specifier.length > 300) {
    [run.reads, run.delegates] = [false, true];
    return opaque();
  }
  const found = run.isPython
    ? importPython(specifier, unit, run, takesNames)
    : importJavaScript(specifier, unit, run);
  if (found && (!run.isPython || found.fields)) return found;
  const library = found ?? opaque(0, libraryName(specifier, run.language));
  const root = rootOf(library.name);
  run.memory.set(run.session.libraries, root, NONE);
  if (!isHarmlessModule(root)) run.reads = false;
  return library;
}
