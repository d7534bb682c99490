// The values, as against the functions, that libraries provide.
import { posix } from "node:path";
import { isKnown, ORIGIN } from "../../../shell/data";
import type { Run } from "../evaluate/run";
import { either, isExact, isListed, list, opaque, PATH, text, type Value } from "../evaluate/values";

/** An environment variable, as the command sets it. */
export function variable(name: string, { inspector }: Run): Value {
  const given = inspector.machine.scope.get(name)?.[0];
  return { ...(given ? text(given.value, given.origin) : opaque()), setting: name };
}

export const somePlatform = (...names: string[]): Value => either(names.map((name) => text(name)));

export function libraryValue(name: string, run: Run): Value | undefined {
  switch (name) {
    case "sys.argv":
    case "process.argv":
    case "Bun.argv":
      return run.argv;
    case "Deno.args":
      return { ...run.argv, items: run.argv.items!.slice(2), sure: run.argv.sure?.slice(2) };
    case "sys.executable":
      return text("python");
    case "process.execPath":
      return text("node");
    case "os.name":
      return text("posix");
    case "sys.platform":
    case "process.platform":
      return somePlatform("linux", "darwin");
    case "os.sep":
    case "os.path.sep":
    case "path.sep":
      return text("/");
    case "os.curdir":
      return text(".");
    case "os.pardir":
    case "os.path.pardir":
      return text("..");
    case "os.devnull":
      return text("/dev/null");
    case "require.main":
      return run.session.main?.variables.get("module");
    case "typing.TYPE_CHECKING":
      return { ...text("false"), constant: false };
    case "os.environ":
    case "process.env":
    case "Bun.env":
      return opaque(ORIGIN.localData | ORIGIN.secret, name);
    case "sys.modules":
      run.note("tampered", opaque());
  }
}

export function parentFolder(path: Value): Value {
  const isNameless = path.value.length === 1 && !isKnown(path.value);
  return {
    ...(isNameless ? opaque() : text(posix.dirname(path.value))),
    name: path.name === PATH ? PATH : undefined,
  };
}

export function fileName(path: Value): Value {
  return path.value.includes("/") || isKnown(path.value)
    ? { ...text(posix.basename(path.value), path.origin), receiver: path }
    : opaque(path.origin);
}

/** The parts of a path or an address that are fields, not methods. */
export function pathMember(path: Value, key: string): Value | undefined {
  if (path.name === "<file>" && key === "name") return path.path;
  if (path.name === "<url>" && key === "href") return text(path.value, path.origin);
  if (path.name === "<url>" && key === "pathname")
    return path.value.startsWith("file://") ? text(path.value.slice(7)) : opaque();
  if (key === "path" && isListed(path) && path.receiver) return path.receiver;
  if (key === "path" && isListed(path)) return path;
  if (path.name !== PATH && !isListed(path)) return undefined;
  if (key === "name") return path.name === PATH ? fileName(path) : path;
  if (key === "parent") return parentFolder(path);
  if (key === "parents") {
    const parents = [parentFolder(path)];
    while (parents.length < 8) parents.push(parentFolder(parents.at(-1)!));
    return list(parents);
  }
  if (key !== "suffix" && key !== "stem") return undefined;
  const { ext, name } = posix.parse(path.value);
  return isExact(path)
    ? text(key === "stem" ? name : ext)
    : { ...opaque(key === "stem" ? 0 : path.origin, "<suffix>"), receiver: path };
}
