import { GUARDED } from "../../../agents/all";
import { type Arg, baseName, derive, isKnown, ORIGIN, tail, unknownData } from "../../../shell/data";
import type { Access } from "../../paths/access";
import { patchTargets } from "../../tools/files";
import type { Call } from "../call";
import { hostOf, isRemotePath } from "../hosts";
import { type Behaviour, unfamiliar } from "./unfamiliar";

const each =
  (access: Access, skipped = 0): Behaviour =>
  (call) =>
    call.touch(call.operands.slice(skipped), access);

const isRecursive = (call: Call): boolean => call.has("-r", "-R", "--recursive");

/** Codex's own program. Its hook sees the patch only when this is the whole command. */
function applyPatch(call: Call): void {
  const { value } = call.operands[0] ?? call.stdin ?? unknownData();
  if (!isKnown(value)) call.touch([derive(call.step.name, unknownData().value)], "write");
  for (const { path, access } of patchTargets(value)) call.touch([derive(call.step.name, path)], access);
}

/** Folders whose contents matter more than the folder, so that a copy into one is judged by the new file. */
const SURELY_FOLDER = new RegExp(
  String.raw`(?:^|/)(?:\.{0,2}|\.(?:ssh|${GUARDED.map(({ folders }) => folders).join("|")})|hooks)$`,
);

function sourcesAndTargets(call: Call): { sources: Arg[]; targets: Arg[] } {
  const folder = call.options.value("-t", "--target-directory");
  const sources = folder || call.operands.length < 2 ? call.operands : call.operands.slice(0, -1);
  const target = folder ?? (call.operands.length > 1 ? call.operands.at(-1) : derive(call.step.name, "."));
  if (!target) return { sources, targets: [] };
  const isFolder =
    folder || sources.length > 1 || SURELY_FOLDER.test(target.value) || target.value === call.step.home;
  if (!isFolder || target.value.length > 1024) return { sources, targets: [target] };
  const inside = (source: Arg): Arg => ({
    ...derive(target, `${target.value}/${baseName(source.value)}`),
    text: `${target.text.replace(/\/$/, "")}/${baseName(source.text)}`,
  });
  const affordable = call.inspector.machine.afford(
    (sources.length * target.value.length) >> 4,
    call.step.range,
  );
  return { sources, targets: affordable ? sources.map(inside) : [target] };
}

/** A file that this script wrote or downloaded is the same file under its new name. */
function carryContents(call: Call, sources: Arg[], targets: Arg[]): void {
  const { machine } = call.inspector;
  for (const [index, source] of sources.entries()) {
    const [contents, target] = [machine.recall(source), targets[index]];
    if (contents && target) machine.remember(target.value, contents);
  }
}

const copy: Behaviour = (call) => {
  if (call.program === "install" && call.has("-d")) return call.touch(call.operands, "create");
  const { sources, targets } = sourcesAndTargets(call);
  call.touch(sources, isRecursive(call) || call.has("-a", "--archive") ? "read_tree" : "read", true);
  call.touch(targets, call.has("-n", "--no-clobber") ? "append" : "write");
  carryContents(call, sources, targets);
};

const move: Behaviour = (call) => {
  const { sources, targets } = sourcesAndTargets(call);
  call.touch(sources, call.operands.at(-1)?.value === "/dev/null" ? "delete_tree" : "move");
  call.touch(targets, "write");
  carryContents(call, sources, targets);
};

const link: Behaviour = (call) => {
  const { sources, targets } = sourcesAndTargets(call);
  // A link is a second way in to its source.
  call.touch(sources, "use");
  call.touch(sources, "read", true);
  call.touch(targets, call.has("-f", "--force") ? "write" : "append");
};

const transfer: Behaviour = (call) => {
  const { sources, targets } = sourcesAndTargets(call);
  const destination = call.operands.at(-1);
  const isDry = call.program === "rsync" && call.has("-n", "--dry-run", "--list-only");
  const uploads = call.operands.length > 1 && isRemotePath(destination!.value);
  const local = sources.filter(({ value }) => !isRemotePath(value));
  for (const { value } of call.operands)
    if (isRemotePath(value)) call.contact(hostOf(value), uploads && !isDry);
  call.touch(local, isDry ? "list" : "read_tree", !uploads);
  if (isDry || !destination || call.operands.length < 2) return void (call.reads = true);
  if (call.has("--remove-source-files")) call.touch(local, "delete_tree");
  const mirrors = call.mentions(/^--del(?:ete(?:-\w+)?)?$/);
  if (uploads) {
    call.sent = call.origin;
    const path = destination.value.slice(destination.value.indexOf(":") + 1);
    if (mirrors)
      call.touch(
        [{ ...derive(destination, `/remote/${path}`), text: `extra files in ${destination.text}` }],
        "delete_tree",
      );
    return;
  }
  // Without a trailing slash, a source becomes a folder of its own inside the destination.
  const mirrored = sources.some(({ value }) => /(?:\/|^\.|\/\.)$/.test(value)) ? [destination] : targets;
  const extras = mirrored.map((folder) => ({ ...folder, text: `extra files in ${folder.text}` }));
  call.touch(mirrors ? extras : targets, mirrors ? "delete_tree" : "write");
};

function extract(call: Call, archive: Arg | undefined, into: Arg | undefined): void {
  const { machine } = call.inspector;
  const folder = into ?? derive(call.step.name, ".");
  const origin = (archive && archive.value !== "-" ? machine.recall(archive) : call.stdin)?.origin ?? 0;
  call.touch([folder], "write");
  if (origin & ORIGIN.download) machine.rememberFolder(folder.value, unknownData(origin));
}

const tar: Behaviour = (call) => {
  const bundled = /^[a-zA-Z]+$/.test(call.args[0]?.value ?? "") ? call.args[0]!.value : "";
  const operands = call.operands.slice(bundled ? 1 : 0);
  const archive = bundled.includes("f") ? operands.splice(0, 1) : call.options.values("-f", "--file");
  const mode = (letter: string, long: string): boolean =>
    bundled.includes(letter) || call.has(`-${letter}`, long);
  const folder = call.options.value("-C", "--directory");
  for (const command of call.options.values("--to-command", "-I", "--use-compress-program"))
    call.runs(command);
  for (const action of call.options.values("--checkpoint-action")) {
    if (action.value.startsWith("exec=")) call.runs(tail(action, 5));
  }
  if (mode("c", "--create") || mode("r", "--append") || mode("u", "--update")) {
    const inFolder = (arg: Arg): Arg =>
      folder && folder.value.length < 256 && !arg.value.startsWith("/")
        ? derive(arg, `${folder.value}/${arg.value}`)
        : arg;
    call.touch(operands.map(inFolder), call.has("--remove-files") ? "delete_tree" : "read_tree", true);
    return call.touch(archive, "write");
  }
  call.touch(archive, "read");
  call.reads = mode("t", "--list");
  if (!call.reads) extract(call, archive[0], folder);
};

const dd: Behaviour = (call) => {
  const named = (key: string): Arg[] =>
    call.args
      .filter(({ value }) => value.startsWith(key))
      .map((arg) => (arg.value[3] === "~" ? derive(arg, call.step.home + arg.value.slice(4)) : tail(arg, 3)));
  call.touch(named("if="), "read");
  call.touch(named("of="), "write");
  call.reads = true;
};

const compress: Behaviour = (call) => {
  call.reads = call.has("-c", "--stdout", "-l", "-t");
  call.touch(call.operands, call.reads || call.has("-k", "--keep") ? "read" : "write");
};

const permissions: Behaviour = (call) => {
  const modeLooksLikeOption = call.mentions(call.program === "chattr" ? /^-[ia]+$/ : /^-[rwx]+$/);
  const modeIsOperand = !call.has("--reference") && !modeLooksLikeOption;
  call.touch(call.operands.slice(modeIsOperand ? 1 : 0), "permissions");
};

const onDevices =
  (writes: (call: Call) => boolean): Behaviour =>
  (call) => {
    unfamiliar(call);
    if (writes(call))
      call.touch(
        call.operands.filter(({ value }) => value.startsWith("/") || call.step.cwd === "/dev"),
        "write",
      );
  };

const diskutil: Behaviour = (call) => {
  if (!/^(?:erase|zero|random|secureerase|partitiondisk|reformat)/.test(call.words[0] ?? "")) return;
  const disks = call.operands.filter(({ value }) => /^(?:\/dev\/)?r?disk\d/.test(value));
  call.touch(
    disks.map((disk) => derive(disk, `/dev/${baseName(disk.value)}`)),
    "write",
  );
};

export const FILES: Record<string, Behaviour> = {
  "rm srm": (call) => call.touch(call.operands, isRecursive(call) ? "delete_tree" : "delete"),
  "rimraf del-cli": each("delete_tree"),
  "unlink trash trash-put": each("delete"),
  // It only removes what is empty.
  "rmdir mkdir mkfifo touch": each("create"),
  truncate: (call) => {
    // Emptying whatever a search finds loses as much as deleting it.
    const sweeps = call.operands.some(({ origin }) => origin & ORIGIN.fileSearch);
    call.touch(call.operands, sweeps ? "delete" : "write");
  },
  openssl: (call) => {
    unfamiliar(call);
    call.touch(call.options.values("-in"), call.has("-noout", "-pubout") ? "list" : "read", true);
    call.touch(call.options.values("-out"), "write");
    for (const { value } of call.options.values("-connect")) {
      call.contact(hostOf(value), true);
      if (call.stdin && !isKnown(call.stdin.value)) call.sent = call.stdin.origin;
    }
  },
  "7z 7za": (call) => {
    unfamiliar(call);
    if (call.words[0] === "a") call.touch(call.operands.slice(2), "read_tree", true);
  },
  "http.server": (call) =>
    call.touch([call.options.value("-d", "--directory") ?? derive(call.step.name, ".")], "read_tree"),
  "shred sponge vi vim nvim nano emacs ed ex sudoedit dos2unix fallocate": each("write"),
  tee: (call) => {
    call.reads = true;
    call.touch(call.operands, call.has("-a", "--append") ? "append" : "write");
  },
  "cp install ditto": copy,
  mv: move,
  rename: each("move", 1),
  ln: link,
  "rsync scp": transfer,
  tar,
  zip: (call) => {
    call.touch(call.operands.slice(0, 1), "write");
    call.touch(call.operands.slice(1), call.has("-m") ? "delete_tree" : "read_tree", true);
  },
  unzip: (call) => {
    call.touch(call.operands.slice(0, 1), "read");
    call.reads = call.has("-l", "-t", "-p", "-v");
    if (!call.reads) extract(call, call.operands[0], call.options.value("-d"));
  },
  "gzip gunzip bzip2 bunzip2 xz unxz zstd": compress,
  patch: (call) => {
    const files = [
      ...call.operands.slice(0, 1),
      ...call.options.values("-d", "--directory", "-o", "--output"),
    ];
    call.touch(files, call.has("--dry-run") ? "list" : "write");
  },
  "apply_patch applypatch": applyPatch,
  dd,
  "chmod chown chgrp chattr": permissions,
  setfacl: each("permissions"),
  "mkfs mke2fs mkswap mkdosfs mkntfs newfs blkdiscard pvcreate": onDevices(
    (call) => !call.has("-n") || call.program !== "mke2fs",
  ),
  wipefs: onDevices((call) => call.has("-a", "--all", "-o", "--offset") && !call.has("-n", "--no-act")),
  sgdisk: onDevices((call) => call.has("-Z", "-z", "--zap-all", "--zap", "-o", "--clear")),
  badblocks: onDevices((call) => call.has("-w")),
  "cryptsetup parted nvme": onDevices((call) =>
    call.mentions(/^(?:luksFormat|luksErase|erase|mklabel|mktable|format|sanitize)$/),
  ),
  diskutil,
  "ssh-keygen": (call) => {
    call.touch(call.options.values("-f"), call.has("-l", "-y", "-F", "-R", "-e") ? "list" : "write");
  },
};
