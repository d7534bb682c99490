import { ORIGIN, UNKNOWN } from "../../shell/data";
import type { Access } from "../paths/access";
import type { ScriptCall, Sink } from "./script";
import { joined, joinedPath, opaque, type Value } from "./values";

const FILE_MODULE =
  /^(?:|os|shutil|fs|fs\.promises|fsp|File|FileUtils|Dir|IO|File\.Path|Deno|Bun|hermes_tools|io|codecs|gzip|builtins)$/;
const PATH_OBJECT = /Path(?:name)?\(\)$/;
const text = (value: string, origin = 0): Value => ({ value, origin, name: "pathlib.Path()" });

/** The path a call acts on: its object's for `Path(x).unlink()`, else its first argument. */
const subject = (call: ScriptCall): Value | undefined =>
  PATH_OBJECT.test(call.receiver?.name ?? "") ? call.receiver : call.arg(0, "path", "file", "filename");

const either = new RegExp(`${FILE_MODULE.source}|${PATH_OBJECT.source}`);

const acting = (access: Access, owner: RegExp | undefined = either): Sink => ({
  owner,
  apply: (call) => opaque(call.touch(subject(call), access)),
});

const transferring = (source: Access): Sink => ({
  owner: either,
  apply(call) {
    const isMethod = PATH_OBJECT.test(call.receiver?.name ?? "");
    call.touch(subject(call), source);
    call.touch(call.arg(isMethod ? 0 : 1, "dst"), "write");
  },
});

const open: Sink = {
  owner: either,
  apply(call) {
    const [first, second, third] = call.positional;
    if (call.script.language === "perl" && call.name === "open") {
      const [, mode = "", path = ""] = /^\s{0,8}(\+?[<>]{0,2})\s{0,8}([^]*)/.exec(second?.value ?? "") ?? [];
      if (path.includes("|"))
        return opaque(call.run(third ?? { value: path.replace(/^\||\|$/g, ""), origin: 0 }));
      return opaque(
        call.touch(third ?? text(path), mode === ">>" ? "append" : /[>+]/.test(mode) ? "write" : "read"),
      );
    }
    const path = subject(call);
    const given = call.arg(path === first ? 1 : 0, "mode", "flags");
    const mode = /O_(?:WRONLY|RDWR|TRUNC)/.test(given?.name ?? "") ? "w" : (given?.value ?? "r");
    const access = mode.includes("a") ? "append" : /[wx+]/.test(mode) || mode === UNKNOWN ? "write" : "read";
    return opaque(call.touch(path, access), "file");
  },
};

const removal: Sink = {
  owner: either,
  apply(call) {
    const recursive = call.arg(-1, "recursive")?.value === "true" || /^fs\.remove/.test(call.name);
    const paths = call.script.language === "perl" ? { ...opaque(), items: call.positional } : subject(call);
    call.touch(paths, recursive ? "delete_tree" : /rmdir/.test(call.name) ? "create" : "delete");
  },
};

/** Any of the files in a folder. */
const listing: Sink = {
  owner: /^(?:|os|glob|fs|Dir)$|Path\(\)$/,
  apply(call) {
    const isPattern = call.name.endsWith("glob");
    const isMethod = PATH_OBJECT.test(call.receiver?.name ?? "");
    const folder = subject(call) ?? text(".");
    call.touch(folder, "list");
    if (call.script.listed.length < 16 && !isMethod) {
      call.script.listed.push(isPattern ? folder : text(`${folder.value}/${UNKNOWN}`));
    }
    if (isPattern && !isMethod) return text(folder.value, ORIGIN.fileSearch);
    if (isMethod) return joinedPath([folder, isPattern ? (call.positional[0] ?? opaque()) : text("*")]);
    return call.name === "os.walk" ? text(`${folder.value}/${UNKNOWN}`) : opaque(ORIGIN.fileSearch);
  },
};

const same: Sink = {
  apply: (call) => (call.positional[0] ? { ...call.positional[0], key: undefined } : call.receiver),
};

export const FILE_SINKS: [names: string, sink: Sink][] = [
  [
    "rmtree rm_rf rm_r remove_tree remove_dir remove_entry remove_entry_secure rimraf rimrafSync emptyDirSync",
    { apply: (call) => void call.touch(subject(call), "delete_tree") },
  ],
  ["remove removeSync unlink unlinkSync rm rmSync rm_f rmdir rmdirSync delete", removal],
  ["open openSync fopen", open],
  [
    "read_text read_bytes readFile readFileSync createReadStream read readlines read_file readTextFile file_get_contents",
    acting("read"),
  ],
  [
    "write_text write_bytes writeFile writeFileSync createWriteStream write write_file truncate truncateSync writeTextFile file_put_contents",
    acting("write"),
  ],
  ["patch", acting("write", /^hermes_tools$/)],
  ["appendFile appendFileSync", acting("append")],
  ["mkdir makedirs mkdirSync mkdir_p touch", acting("create")],
  ["chown chownSync", acting("permissions")],
  [
    "rename renameSync move mv replace",
    { ...transferring("move"), owner: /^(?:os|shutil|fs|fs\.promises|File|FileUtils)$/ },
  ],
  ["rename", transferring("move")],
  ["copy copy2 copyfile copyFile copyFileSync cp symlink symlinkSync", transferring("read")],
  ["copytree cpSync cp_r", transferring("read_tree")],
  ["listdir scandir walk iterdir glob iglob rglob readdir readdirSync", listing],
  [
    "Path PurePath PosixPath Pathname",
    { apply: (call) => joinedPath(call.positional.length > 0 ? call.positional : [text(".")]) },
  ],
  [
    "join resolve",
    {
      owner: /^(?:os\.path|path|File)$/,
      apply: (call) =>
        call.script.language === "python" ? joinedPath(call.positional) : joined(call.positional, "/"),
    },
  ],
  ["joinpath", { apply: (call) => joinedPath([call.receiver ?? opaque(), ...call.positional]) }],
  [
    "expanduser expand_path abspath realpath normpath resolve absolute str String quote strip encode sorted list",
    same,
  ],
  ["home homedir", { owner: /Path$|^(?:os|Dir)$/, apply: (call) => text(call.script.site.home) }],
  ["getcwd cwd pwd", { apply: (call) => text(call.script.inspector.machine.scope.cwd) }],
  ["mkdtemp mkdtempSync TemporaryDirectory mktemp mktmpdir", { apply: () => text(`/tmp/tmp${UNKNOWN}`) }],
  ["gettempdir tmpdir", { apply: () => text("/tmp") }],
  [
    "chdir",
    {
      apply(call: ScriptCall): void {
        const folder = call.word(call.positional[0] ?? opaque());
        if (folder.value.startsWith(UNKNOWN)) return;
        const { machine } = call.script.inspector;
        machine.changeFolder(folder.value, call.range);
        call.script.scope.folder = machine.scope.cwd;
      },
    },
  ],
  [
    "chmod chmodSync",
    {
      owner: either,
      apply(call: ScriptCall): void {
        const mode = call.args.find(({ name, value }) => /^0o?[0-7]{3,4}$/.test(name ?? value));
        const path = call.script.language === "perl" ? call.positional[1] : subject(call);
        if (mode && path && !path.value.startsWith(UNKNOWN)) {
          call.run([text("chmod"), text((mode.name ?? mode.value).replace(/^0o?/, "")), path]);
        } else call.touch(path, "permissions");
      },
    },
  ],
];
