import { type Arg, derive, ORIGIN, tail, unknownData } from "../../../shell/data";
import { grammar } from "../../../shell/options";
import { type Behaviour, unfamiliar } from "../../commands/behaviour";
import type { Call } from "../../commands/call";
import { gnu, type Programs } from "../program";

function extract(call: Call, archive: Arg | undefined, into: Arg | undefined, members: Arg[]): void {
  const { machine } = call.inspector;
  const folder = into ?? derive(call.step.name, ".");
  const origin = (archive && archive.value !== "-" ? machine.recall(archive) : call.stdin)?.origin ?? 0;
  call.touch([folder], "edit");
  machine.unforeseen.arrives(folder.value, false, call.step);
  for (const { value } of members) machine.unforeseen.arrives(`${folder.value}/${value}`, true, call.step);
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
  if (!call.reads) extract(call, archive[0], folder, operands);
};

const compress: Behaviour = (call) => {
  call.reads = call.has("-c", "--stdout", "-l", "-t");
  call.touch(call.operands, call.reads || call.has("-k", "--keep") ? "read" : "edit");
};

export const ARCHIVES: Programs = {
  tar: {
    options: gnu(
      "--use-compress-program -f --file -C --directory -T --files-from -X --exclude -I --to-command --checkpoint-action --strip-components",
    ),
    behaviour: tar,
  },
  zip: {
    options: grammar("-x -i -P"),
    behaviour(call) {
      call.touch(call.operands.slice(0, 1), "write");
      call.touch(call.operands.slice(1), call.has("-m") ? "delete_tree" : "read_tree", true);
    },
  },
  unzip: {
    options: grammar("-d -x -P"),
    behaviour(call) {
      call.touch(call.operands.slice(0, 1), "read");
      call.reads = call.has("-l", "-t", "-p", "-v");
      if (!call.reads) extract(call, call.operands[0], call.options.value("-d"), call.operands.slice(1));
    },
  },
  "7z 7za": {
    behaviour(call) {
      unfamiliar(call);
      if (call.words[0] === "a") call.touch(call.operands.slice(2), "read_tree", true);
    },
  },
  "gzip gunzip bzip2 bunzip2 xz unxz zstd": { behaviour: compress },
};
