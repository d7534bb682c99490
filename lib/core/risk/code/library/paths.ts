// Working out paths, which touches nothing.
import { posix } from "node:path";
import { UNKNOWN } from "../../../shell/data";
import { ANY, type Handler, type Library, type ScriptCall, TEMPORARY } from "../evaluate/call";
import { nameTest } from "../evaluate/operators";
import {
  across,
  isExact,
  joined,
  joinedPath,
  list,
  opaque,
  PATH,
  text,
  type Value,
} from "../evaluate/values";
import { fileName, parentFolder } from "./constants";

const asPath = ({ value, origin, setting }: Value): Value => ({ value, origin, setting, name: PATH });
const absolute = (call: ScriptCall, path: Value): Value =>
  across([path], ([each]) => text(call.absolute(each!), each!.origin));
const home: Handler = ({ run }) => text(run.site.home);
const folder: Handler = ({ run }) => text(run.inspector.machine.scope.cwd);
const expanded = (call: ScriptCall, path: Value): Value => ({ ...path, value: call.word(path).value });
const beside = (path: Value, name: Value): Value => joinedPath([parentFolder(path), name], PATH);

const temporary: Handler = (call) => {
  const path = asPath(text(TEMPORARY));
  return /File$|^mkstemp$/.test(call.method)
    ? call.method === "mkstemp"
      ? list([opaque(), path])
      : { ...opaque(0, "<file>"), path }
    : { ...path, lookUp: (key) => (key === "name" ? path : undefined) };
};

const address: Handler = (call) => {
  const [given, base] = [call.first, call.positional[1]];
  if (!base || /^\w+:/.test(given.value)) return { ...given, name: "<url>" };
  if (!base.value.startsWith("file://"))
    return { ...joined([base, given], given.value.startsWith("/") ? "" : "/"), name: "<url>" };
  const from = base.value.endsWith("/") ? base.value.slice(7) : posix.dirname(base.value.slice(7));
  return {
    ...text(`file://${posix.resolve(from, given.value)}${/(?:^|\/)\.{0,2}$/.test(given.value) ? "/" : ""}`),
    name: "<url>",
  };
};

export const PATHS: Library = [
  [
    /^(?:|pathlib)$/,
    {
      "Path PurePath PosixPath PurePosixPath": ({ positional }) =>
        joinedPath(positional.length > 0 ? positional : [text(".")], PATH),
    },
  ],
  [/^(?:pathlib\.)?Path$/, { home: (call) => asPath(home(call)!), cwd: (call) => asPath(folder(call)!) }],
  [
    /^<path>$/,
    {
      "resolve absolute": (call) => asPath(absolute(call, call.receiver)),
      expanduser: (call) => expanded(call, call.receiver),
      joinpath: ({ receiver, positional }) => joinedPath([receiver, ...positional], PATH),
      with_name: ({ receiver, first }) => beside(receiver, first),
      with_suffix: ({ receiver, first }) =>
        asPath(joined([text(receiver.value.replace(/\.[^./]*$/, ""), receiver.origin), first])),
      as_posix: ({ receiver }) => text(receiver.value, receiver.origin),
      match: ({ receiver, first }) => nameTest(receiver, first.value),
      cleanup: () => opaque(),
    },
  ],
  [
    /^(?:os\.path|path|path\.posix|posixpath)$/,
    {
      join: ({ positional, run }) => (run.isPython ? joinedPath(positional) : joined(positional, "/")),
      resolve: (call) =>
        absolute(call, joinedPath(call.positional.length > 0 ? call.positional : [text(".")])),
      "abspath realpath": (call) => absolute(call, call.first),
      "normpath normalize": ({ first }) => first,
      expanduser: (call) => expanded(call, call.first),
      expandvars: ({ first, run }) =>
        text(
          first.value.replace(
            /\$\{?(\w+)\}?/g,
            (_, name: string) => run.inspector.machine.scope.text(name) ?? UNKNOWN,
          ),
          first.origin,
        ),
      dirname: ({ first }) =>
        parentFolder(first.value.includes("/") || !isExact(first) ? first : text("./.")),
      basename: ({ first, positional }) => (positional.length === 1 ? fileName(first) : undefined),
      extname: ({ first }) =>
        isExact(first)
          ? text(posix.extname(first.value))
          : { ...opaque(first.origin, "<suffix>"), receiver: first },
      fromFileUrl: ({ first }) => text(first.value.replace(/^file:\/\//, "")),
    },
  ],
  [
    /^(?:|url)$/,
    {
      fileURLToPath: ({ first }) => text(first.value.replace(/^file:\/\/|(?<=.)\/$/g, ""), first.origin),
      pathToFileURL: (call) => ({ ...text(`file://${call.absolute(call.first)}`), name: "<url>" }),
      URL: address,
    },
  ],
  [/^fs(?:\.promises)?$/, { "realpath realpathSync": (call) => absolute(call, call.first) }],
  [/^(?:os|process|Deno)$/, { homedir: home, "getcwd cwd": folder, tmpdir: () => text("/tmp") }],
  [
    /^shutil$|^which$|^Bun$/,
    {
      "which sync": ({ first }) =>
        across([first], ([name]) => ({
          ...opaque(),
          options: [text(name!.value), { ...text("null"), constant: null }],
        })),
    },
  ],
  [
    ANY,
    {
      "mkdtemp mkdtempSync TemporaryDirectory mktemp mkstemp NamedTemporaryFile makeTempDir makeTempDirSync":
        temporary,
      gettempdir: () => text("/tmp"),
    },
  ],
  [
    /^(?:|os|process|Deno|zx|shelljs|contextlib)$/,
    {
      "chdir cd": (call: ScriptCall): Value | void => {
        const { machine } = call.run.inspector;
        const { value } = call.word(call.first);
        if (value.startsWith(UNKNOWN)) return;
        machine.changeFolder(value, call.run.range);
        call.run.note("folder", text(machine.scope.cwd));
      },
    },
  ],
];
