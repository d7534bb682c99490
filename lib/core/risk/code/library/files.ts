import { merged } from "../../../merged";
import { isKnown, ORIGIN, UNKNOWN } from "../../../shell/data";
import type { Access } from "../../paths/access";
import { survey } from "../../paths/zones";
import { ANY, type Handler, type Library, type ScriptCall } from "../evaluate/call";
import { truthOf } from "../evaluate/operators";
import {
  across,
  either,
  elementsOf,
  isExact,
  joinedPath,
  list,
  listLike,
  opaque,
  optionsOf,
  PATH,
  text,
  type Value,
} from "../evaluate/values";
import { rulesSpared } from "./own-files";

const FILE_MODULE =
  /^(?:|os|shutil|fs|fs\.promises|zx\.fs|Deno|Bun|hermes_tools|io|codecs|gzip|builtins|aiofiles(?:\.os)?|<path>)$/;
const PATH_OR_UNKNOWN = /^<(?:path|text)>$/;
const RUNNABLE = /\.(?:sh|bash|py|[cm]?[jt]s|sql)$/;
/** Where a program keeps the keys that it signs in with. */
const OWN_KEYS =
  /(?:\/\.env[\w.]*|(?:token|credential|secret|auth|key|openclaw)[\w./\p{Cc}-]*\.(?:json|ya?ml|toml|txt|pickle))$/iu;

const isMethod = ({ owner }: ScriptCall): boolean => owner.startsWith("<");

/** The path that a call acts on: its object for `Path(x).unlink()`, else its first argument. */
const subject = (call: ScriptCall): Value | undefined =>
  isMethod(call) ? call.receiver : call.arg(0, "path", "file", "filename", "src");

/** A script file that loads its own keys is like `source .env`. Printing or sending them is what counts. */
function read(call: ScriptCall, path: Value | undefined): Value {
  const { ledger } = call.run.inspector;
  const origins = (path ? optionsOf(path) : []).map((each) => {
    const absolute = call.absolute(each);
    const loadsKeys =
      call.scope.unit.path && OWN_KEYS.test(absolute) && survey(absolute, ledger.layout, false).secret;
    if (!loadsKeys || call.run.start.counts === "everything") return call.touch(each, "read");
    ledger.credentials.touch(absolute, "read", call.site);
    call.touch(each, "list");
    return ORIGIN.secret;
  });
  return merged(opaque(origins.reduce((all, each) => all | each, 0)), { path });
}

export const judgePrinting: Handler = (call) => {
  for (const { path, origin } of call.positional)
    if (path && origin === ORIGIN.secret) call.touch(path, "read");
};

/** So that a script which this one writes and then runs is followed. */
function remember(
  call: ScriptCall,
  path: Value | undefined,
  contents: Value | undefined,
  appends: boolean,
): void {
  if (!path || !contents || !isKnown(path.value)) return;
  const isScript = RUNNABLE.test(path.value) && contents.value.length > 1;
  if (isScript || contents.origin & ORIGIN.download)
    call.run.inspector.machine.remember(
      call.word(path).value,
      { value: contents.value, origin: contents.origin },
      appends,
    );
}

const writing =
  (access: Access): Handler =>
  (call) => {
    call.touch(subject(call), access);
    remember(call, subject(call), call.arg(isMethod(call) ? 0 : 1, "content"), access === "append");
    return merged(opaque(0, "<file>"), { path: subject(call) });
  };

const acting =
  (access: Access): Handler =>
  (call) =>
    void call.touch(subject(call), access);

/** As the shell's own command does it, which knows about folders as targets. */
const transferring =
  (source: Access, ...command: string[]): Handler =>
  (call) => {
    const [from, to] = [subject(call), call.arg(isMethod(call) ? 0 : 1, "dst", "target")];
    const isOwn = to && rulesSpared(call.absolute(to), "write", call.run);
    if (from && to && !isOwn && [from, to].every((each) => isExact(each) && !each.value.startsWith("-")))
      call.runs([...command.map((word) => text(word)), from, to]);
    else {
      call.touch(from, source);
      call.touch(to, "write");
    }
    return to;
  };

const open: Handler = (call) => {
  const path = subject(call);
  const given = call.arg(isMethod(call) ? 0 : 1, "mode", "flags");
  const isByFlags = call.owner === "os" || given?.fields;
  const mode = isByFlags
    ? /O_(?:WRONLY|RDWR|TRUNC)/.test(given?.name ?? "") || given?.fields?.has("write")
      ? "w"
      : "r"
    : (given?.value ?? "r");
  const access = mode.includes("a") ? "append" : /[wx+]/.test(mode) || mode === UNKNOWN ? "write" : "read";
  return {
    ...(access === "read" ? read(call, path) : opaque(call.touch(path, access))),
    name: "<file>",
    path,
    isOpen: access === "append",
  };
};

const removal: Handler = (call) => {
  const recursive = call.arg(-1, "recursive");
  const isTree = (recursive && truthOf(recursive, call.run) !== false) || /fs\.remove/.test(call.name);
  call.touch(subject(call), isTree ? "delete_tree" : /rmdir/.test(call.method) ? "create" : "delete");
};

const listed = (value: string, name?: string): Value => ({ ...text(value, ORIGIN.fileSearch), name });

/** What a wildcard finds. Any depth of folders is written as `find`'s results are. */
function matches(call: ScriptCall, folder: Value | undefined, patterns: Value, name?: string): Value {
  const wanted = (patterns.items ?? optionsOf(patterns)).filter(({ value }) => !value.startsWith("!"));
  const found = wanted.flatMap((pattern) => optionsOf(folder ? joinedPath([folder, pattern]) : pattern));
  call.touch(list(found), "list");
  return listLike(
    found.map(({ value }) =>
      listed(
        value
          .replace(/(?:\*\*\/)+\*$|\*\*$/, "*")
          .replace(/^\*\*/, "./**")
          .replaceAll("**", UNKNOWN),
        name,
      ),
    ),
  );
}

function names(call: ScriptCall): Value {
  call.touch(subject(call), "list");
  return listLike([listed("*")]);
}

function walk(call: ScriptCall): Value {
  const top = subject(call) ?? text(".");
  call.touch(top, "list");
  const folder = across([top], ([each]) => ({
    ...text(`${each!.value}/${UNKNOWN}`, ORIGIN.fileSearch),
    name: each!.name,
  }));
  return listLike([list([folder, listLike([listed("*")]), listLike([listed("*")])])]);
}

const chmod: Handler = (call) => {
  const [path, mode] = [subject(call), call.arg(isMethod(call) ? 0 : 1, "mode")];
  const digits = /^(?:0o)?([0-7]{3,4})$/.exec(mode?.value ?? "")?.[1];
  if (digits && path && isExact(path)) call.runs([text("chmod"), text(digits), path]);
  else call.touch(path, "permissions");
};

const wipe: Handler = (call) => {
  const targets = subject(call);
  call.touch(
    targets &&
      either(targets.items ? elementsOf(targets).filter(({ value }) => !value.startsWith("!")) : [targets]),
    "delete_tree",
  );
};

export const FILES: Library = [
  [ANY, { "rmtree remove_tree rimraf rimrafSync emptyDir emptyDirSync": wipe }],
  [/^(?:rimraf(?:\.rimraf)?|del|send2trash)$/, { "sync deleteAsync deleteSync send2trash": wipe }],
  [/^$/, { "del trash": wipe }],
  [
    /^(?:|glob|fs|fs\.promises|fast-glob|globby|tinyglobby|zx)(?:\.glob)?$/,
    {
      "glob iglob globSync sync globby globbySync fast-glob": (call) =>
        matches(call, call.arg(-1, "cwd", "root_dir"), call.first),
    },
  ],
  [
    PATH_OR_UNKNOWN,
    {
      glob: (call) => matches(call, call.receiver, call.first, PATH),
      rglob: (call) => matches(call, call.receiver, joinedPath([text("**"), call.first]), PATH),
      iterdir: (call) => matches(call, call.receiver, text("*"), PATH),
      unlink: removal,
      "read_text read_bytes": (call) => read(call, call.receiver),
      "write_text write_bytes": writing("write"),
    },
  ],
  [
    FILE_MODULE,
    {
      "remove removeSync unlink unlinkSync rm rmSync rmdir rmdirSync": removal,
      "open openSync": open,
      "readFile readFileSync createReadStream read_file readTextFile readTextFileSync readJson readJsonSync file":
        (call) => read(call, subject(call)),
      "writeFile writeFileSync createWriteStream write_file writeTextFile writeTextFileSync outputFile outputFileSync writeJson writeJsonSync truncate truncateSync":
        writing("write"),
      "appendFile appendFileSync": writing("append"),
      "mkdir makedirs mkdirSync ensureDir ensureDirSync touch": acting("create"),
      "chown chownSync": acting("permissions"),
      "chmod chmodSync": chmod,
      "rename renameSync move moveSync": transferring("move", "mv"),
      "copy copy2 copyfile copyFile copyFileSync": transferring("read", "cp"),
      "copytree cp cpSync copySync": (call: ScriptCall): Value | void => {
        call.touch(subject(call), "read_tree");
        call.touch(call.arg(1, "dst"), "write");
      },
      "symlink symlinkSync": (call) => void call.touch(call.positional[1], "write"),
      symlink_to: acting("write"),
      "listdir readdir readdirSync readDir readDirSync": names,
      scandir: (call) => matches(call, subject(call) ?? text("."), text("*"), PATH),
      walk,
    },
  ],
  [/^(?:os|<path>)$/, { replace: transferring("move", "mv") }],
  [/^Bun$/, { write: writing("write") }],
  [/^hermes_tools$/, { patch: acting("edit") }],
  [
    /^<file>$/,
    {
      "read readline": ({ receiver }) => ({ ...opaque(receiver.origin), path: receiver.path }),
      write: (call: ScriptCall): Value | void => {
        remember(call, call.receiver.path, call.first, call.receiver.isOpen === true);
        call.run.memory.change(call.receiver, { isOpen: true });
      },
    },
  ],
  [
    /^(?:pandas|polars|matplotlib)\b/,
    {
      "to_csv to_excel to_json to_parquet write_csv savefig": (call) => void call.touch(call.first, "write"),
    },
  ],
];
