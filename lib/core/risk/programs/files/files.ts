import { GUARDED } from "../../../agents/all";
import { type Arg, baseName, derive, isKnown, ORIGIN, tail, unknownData } from "../../../shell/data";
import { grammar } from "../../../shell/options";
import { inWords } from "../../../text/words";
import type { Behaviour } from "../../commands/behaviour";
import type { Call } from "../../commands/call";
import { hostOf, isRemotePath } from "../../commands/hosts";
import type { Target } from "../../loss";
import { isRelative } from "../../loss/reach";
import type { Access } from "../../paths/access";
import { patchTargets } from "../../tools/files";
import { sendsLocalData } from "../network/sending";
import { gnu, type Programs } from "../program";
import { setsUserId } from "./permissions";
import { alsoEvaluates } from "../development/interpreters";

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

type By = NonNullable<Target["from"]>["by"];

const arriving = (targets: Arg[], sources: Arg[], by: By): Target[] =>
  targets.map((target, index) =>
    targets.length === sources.length ? { ...target, from: { value: sources[index]!.value, by } } : target,
  );

/** Nothing that is there is replaced, or it is kept under another name. */
const keepsTargets = (call: Call): boolean =>
  call.has("-n", "--no-clobber", "-b", "--backup") || call.mentions(/^--update=none/);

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
  const access = call.has("-n", "--no-clobber") ? "append" : keepsTargets(call) ? "edit" : "write";
  call.touch(arriving(targets, sources, "copy"), access);
  carryContents(call, sources, targets);
};

const move: Behaviour = (call) => {
  const { sources, targets } = sourcesAndTargets(call);
  call.touch(sources, call.operands.at(-1)?.value === "/dev/null" ? "delete_tree" : "move");
  call.touch(arriving(targets, sources, "move"), keepsTargets(call) ? "edit" : "write");
  carryContents(call, sources, targets);
};

const link: Behaviour = (call) => {
  const { sources, targets } = sourcesAndTargets(call);
  // A link is a second way in to its source.
  call.touch(sources, "use");
  call.touch(sources, "read", true);
  // A relative path in a symbolic link starts from the link's own folder.
  const isAsWritten = call.has("-s", "--symbolic") && !call.has("-r", "--relative");
  const places = sources.map((source, index) =>
    isAsWritten && isRelative(source.value)
      ? derive(source, (targets[index]?.value ?? "").replace(/[^/]*$/, "") + source.value)
      : source,
  );
  call.touch(arriving(targets, places, "link"), call.has("-f", "--force") ? "write" : "append");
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
  const contents = sources.map((source) => derive(source, source.value.replace(/\/$/, "/.")));
  if (!mirrors) return call.touch(arriving(targets, contents, "copy"), "write");
  const isPlain = !call.has("--delete-excluded") && !sources.some(({ value }) => isRemotePath(value));
  call.touch(isPlain ? arriving(extras, sources, "mirror") : extras, "delete_tree");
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

const TARGET_OPTIONS = "-t --target-directory";
const COPY_OPTIONS = gnu(`${TARGET_OPTIONS} -S --suffix`);
const remove: Behaviour = (call) => call.touch(call.operands, isRecursive(call) ? "delete_tree" : "delete");

export function uploadInWords(paths: string[]): string | undefined {
  const [sources, destination = ""] = [paths.slice(0, -1), paths.at(-1)];
  if (sources.length === 0 || sources.some(isRemotePath) || !isRemotePath(destination)) return undefined;
  return `Upload ${inWords(sources.map((path) => (path === "." ? "this folder" : path)))} to ${destination}`;
}

export const FILES: Programs = {
  rm: { options: gnu(), behaviour: remove },
  srm: { behaviour: remove, holds: { shred_files: "*" } },
  shred: {
    options: gnu("-n --iterations -s --size"),
    behaviour: each("write"),
    holds: { shred_files: "*" },
    examples: { shred_files: ["shred -u notes.txt"], passes: ["shred --help"] },
  },
  wipe: { holds: { shred_files: "*" } },
  "rimraf del-cli": { behaviour: each("delete_tree") },
  "unlink trash trash-put": { options: gnu(), behaviour: each("delete") },
  // `rmdir` only removes what is empty.
  "rmdir mkdir mkfifo": { options: gnu("-m --mode"), behaviour: each("create") },
  touch: { options: gnu("-d --date -t -r --reference"), behaviour: each("create") },
  truncate: {
    options: gnu("-s --size -r --reference"),
    behaviour(call) {
      // Emptying whatever a search or a wildcard finds loses as much as deleting it.
      const sweeps = call.operands.some(
        ({ origin, value }) => origin & ORIGIN.fileSearch || value.includes("*"),
      );
      call.touch(call.operands, sweeps ? "delete" : "write");
    },
  },
  sponge: { behaviour: each("write") },
  "vi vim nvim ex": alsoEvaluates(each("edit"), "-c --cmd"),
  "nano ed sudoedit dos2unix fallocate": { behaviour: each("edit") },
  "emacs emacsclient": alsoEvaluates(each("edit")),
  tee: {
    options: gnu(),
    behaviour(call) {
      call.reads = true;
      call.touch(call.operands, call.has("-a", "--append") ? "append" : "write");
    },
  },
  "cp ditto": { options: COPY_OPTIONS, behaviour: copy },
  install: {
    options: gnu(`${TARGET_OPTIONS} -m --mode -o --owner -g --group`),
    behaviour: copy,
    holds: { grant_privilege: (call) => setsUserId(call.options.value("-m", "--mode")) },
  },
  mv: { options: COPY_OPTIONS, behaviour: move },
  rename: { behaviour: each("move", 1) },
  ln: { options: COPY_OPTIONS, behaviour: link },
  rsync: {
    options: grammar(
      "-e --rsh -f --filter --exclude --include --exclude-from --files-from --port --chmod --chown --link-dest --bwlimit",
    ),
    behaviour: transfer,
    holds: { send_local_data: sendsLocalData },
    wording: {
      byFolder: true,
      flags: "-a -v -z -r -h -P --progress",
      say: ({ words }) => uploadInWords(words),
    },
  },
  scp: {
    options: grammar("-i -P -o -F -J -l -c -S -b"),
    behaviour: transfer,
    holds: { send_local_data: sendsLocalData },
    wording: {
      byFolder: true,
      valued: "-i -P",
      flags: "-r -p -q -C",
      say: ({ words }) => uploadInWords(words),
    },
    examples: { send_local_data: ["scp db.sql host.example.com:"], passes: ["scp host.example.com:a.log ."] },
  },
  patch: {
    options: gnu("-i --input -p -d --directory -o --output"),
    behaviour(call) {
      const files = [
        ...call.operands.slice(0, 1),
        ...call.options.values("-d", "--directory", "-o", "--output"),
      ];
      call.touch(files, call.has("--dry-run") ? "list" : "edit");
    },
  },
  "apply_patch applypatch": { behaviour: applyPatch },
  dd: { behaviour: dd },
};
