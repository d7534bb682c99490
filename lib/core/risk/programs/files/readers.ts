import { type Arg, cite, derive, ORIGIN, unknownData } from "../../../shell/data";
import { readFind } from "../../../shell/find";
import { grammar } from "../../../shell/options";
import { runScriptFile } from "../../code/interpreter";
import { CODE_SIGNALS } from "../../code/signals";
import { type Behaviour, looksAt } from "../../commands/behaviour";
import { type Call, GATE_PROCESS } from "../../commands/call";
import { gnu, type Programs, singleDash } from "../program";

const reader: Behaviour = (call) => {
  call.reads = true;
  call.touch(call.operands, "read");
  // A service's pid file names its process as surely as a search does.
  if (call.mentions(/^(?:\/var)?\/run\/.*pid$/)) call.origin |= ORIGIN.processSearch;
};

export const lister: Behaviour = (call) => {
  call.reads = true;
  looksAt(call);
};

/** The program text of grep, sed, awk or jq, and the files that follow it. */
function splitScript(call: Call, ...options: string[]): { scripts: Arg[]; files: Arg[] } {
  const scripts = call.options.values(...options);
  call.touch(call.options.values("-f", "--file"), "read");
  if (scripts.length > 0 || call.has("-f", "--file", "--files")) return { scripts, files: call.operands };
  return { scripts: call.operands.slice(0, 1), files: call.operands.slice(1) };
}

/** These options name a command that is handed the text being read. */
function pipesThrough(call: Call, ...options: string[]): void {
  for (const command of call.options.values(...options)) call.runs(command, unknownData(ORIGIN.localData));
}

const SEEKS_SECRETS = /passw|secret|token|api.?key|private.key|akia|credential|^.?$/i;

const search: Behaviour = (call) => {
  const { scripts, files } = splitScript(call, "-e", "--regexp");
  if ((call.stdin?.origin ?? 0) & ORIGIN.processSearch && call.mentions(GATE_PROCESS) && !call.has("-v"))
    call.origin |= ORIGIN.gateSearch;
  const recursive = !call.program.includes("grep") || call.has("-r", "-R", "--recursive");
  const sweeps = recursive && scripts.some(({ value }) => SEEKS_SECRETS.test(value));
  const printsLines = !call.has(
    "-l",
    "-L",
    "-c",
    "-q",
    "--count",
    "--quiet",
    "--files",
    "--files-with-matches",
  );
  const searched = files.length === 0 && sweeps && !call.stdin ? [derive(call.step.name, ".")] : files;
  call.touch(searched, !printsLines ? "list" : sweeps ? "read_tree" : "read");
  call.reads = true;
  pipesThrough(call, "--pre", "--pager", "--hostname-bin");
};

/** A `w file` or `e command`, alone or as a flag of `s`. */
const SED_EFFECT = /(?:^|[;{\n/$\d])[gpiI ]{0,4}([wWe])(?: +([^\n]{1,512})|$)/g;

const SED_ADDRESSES = /^(?:[\s{,!$\d]|\/(?:[^\\/]|\\.){0,500}\/){1,64}/;

/** The commands in a file given to `sed -f`, without their addresses, comments or the text that they insert. */
function sedCommandsIn(file: Arg, { inspector: { machine }, step, stdin }: Call): Arg[] {
  machine.unforeseen.check(file, step);
  const code = file.value === "-" ? stdin : machine.load(file, step);
  return [...(code?.value.matchAll(/(?<!\\\n)^[ \t]*[^#\s].*/gm) ?? [])].map(({ 0: line, index }) => {
    machine.spend(1);
    const range = code!.source ? cite(step.range, code!.source, index) : step.range;
    return derive({ ...code!, range }, line.replace(SED_ADDRESSES, ""));
  });
}

const sed: Behaviour = (call) => {
  // BSD sed takes the backup suffix as a word of its own: `-i ''`.
  if (call.has("-i") && /^(?:\.\w+)?$/.test(call.operands[0]?.value ?? "x")) call.operands.shift();
  const { scripts, files } = splitScript(call, "-e", "--expression");
  const inPlace = call.has("-i", "-I", "--in-place");
  call.touch(files, inPlace ? "edit" : "read");
  call.reads = !inPlace && !call.has("-f", "--file");
  const filed = call.options.values("-f", "--file").flatMap((file) => sedCommandsIn(file, call));
  for (const script of [...scripts, ...filed]) {
    const included = /^[\d$]{0,12} ?[rR] ?(\/\S+)$/.exec(script.value)?.[1];
    if (included) call.touch([derive(script, included)], "read");
    // Text being inserted or substituted may hold anything.
    if (/^[^/]{0,20}[aic]\\/.test(script.value)) continue;
    const commands = script.value.replace(
      /s([/|#,@:])(?:(?!\1)[^\\\n]|\\.){0,2000}\1(?:(?!\1)[^\\]|\\[^]){0,2000}\1/g,
      "/",
    );
    if (/(?:^|[\d/$]) ?[aic][ \\]/.test(commands)) continue;
    for (const [, command, operand] of commands.matchAll(SED_EFFECT)) {
      call.reads = false;
      if (command !== "e" && operand?.startsWith("/")) call.touch([derive(script, operand)], "write");
      if (command === "e" && /^[\d$,/gp]*e/.test(commands))
        call.runs(operand ? derive(script, operand) : unknownData());
    }
  }
};

/** An awk string may spell a character by its number. */
const unescaped = (text: string): string =>
  text.replace(/\\(?:x([\da-f]{2})|([0-7]{3}))/gi, (_, hex?: string, octal = "") =>
    String.fromCharCode(hex ? parseInt(hex, 16) : parseInt(octal, 8)),
  );

const awk: Behaviour = (call) => {
  const { scripts, files } = splitScript(call, "-e");
  const inPlace = call.options.value("-i", "--include")?.value === "inplace";
  call.touch(files, inPlace ? "edit" : "read");
  call.reads = !inPlace && !call.has("-f", "--file");
  for (const file of call.options.values("-f", "--file")) runScriptFile(call, file, []);
  for (const script of scripts) {
    const text = script.value;
    for (const [, file] of text.matchAll(/getline[\w ]{0,32}< {0,4}"([^"]{1,512})"/g))
      call.touch([derive(script, file!)], "read");
    if (/system\s{0,8}\(|getline|print[^;}\n]{0,200}[>|]/.test(text)) call.reads = false;
    for (const [, literal, closed] of text.matchAll(
      /system\s{0,8}\(\s{0,8}(?:"([^"]{0,2000})"\s{0,8}(\))?)?/g,
    )) {
      call.runs(derive(script, unescaped(literal ?? "") + (closed ? "" : unknownData().value)));
      const { unreadLanguage } = CODE_SIGNALS;
      call.inspector.ledger.raise(unreadLanguage, call.step.range, () => ({
        headline: unreadLanguage.title,
      }));
    }
    for (const [, operator, target] of text.matchAll(
      /print[^;}\n>|]{0,200}(>>?|\|) {0,4}"([^"]{1,512})"\s{0,8}(?:[;}]|$)/g,
    )) {
      if (operator === "|")
        call.runs(derive(script, /^(?:ba|z)?sh$/.test(target!) ? unknownData().value : target!));
      else call.touch([derive(script, target!)], operator === ">" ? "write" : "append");
    }
  }
};

const find: Behaviour = (call) => {
  const { roots, found, deletes, outputFiles } = readFind(call.step.name, call.args);
  call.touch(roots, "list");
  call.touch(outputFiles, "write");
  if (deletes) call.touch(found, "delete_tree");
  call.reads = !deletes;
};

const sorter: Behaviour = (call) => {
  reader(call);
  call.touch(call.options.values("-o", "--output"), "write");
};

export const READERS: Programs = {
  [`cat tac nl less more bat od hexdump strings rev fold fmt expand unexpand column paste join comm
    diff sdiff colordiff cmp zcat bzcat xzcat zless pr base32 look`]: { behaviour: reader },
  "head tail": { options: grammar("-n -c --lines --bytes"), behaviour: reader },
  cut: { options: grammar("-d -f -c -b"), behaviour: reader },
  tree: {
    options: gnu("-o -L -P -I -H -T --filelimit --charset --sort --timefmt"),
    behaviour(call) {
      lister(call);
      call.touch(call.options.values("-o"), "write");
    },
  },
  "ls ll dir eza exa stat file du wc md5 md5sum sha1sum sha256sum sha512sum shasum cksum b2sum fd fdfind": {
    behaviour: lister,
  },
  "grep egrep fgrep zgrep": {
    options: gnu("-e --regexp -f --file -A -B -C -m -d -D --include --exclude --exclude-dir --max-count"),
    behaviour: search,
  },
  "rg ag ack": {
    options: grammar(
      "-e --regexp -f --file -A -B -C -m -g --glob -t --type -T -r --replace -j -M --max-depth --pre --pager --hostname-bin",
    ),
    behaviour: search,
  },
  sort: {
    options: gnu("-o --output -k -t -T -S --compress-program"),
    behaviour(call) {
      sorter(call);
      pipesThrough(call, "--compress-program");
    },
  },
  man: {
    options: gnu("-P --pager -M -S", "-H"),
    behaviour(call) {
      lister(call);
      pipesThrough(call, "-P", "--pager", "-H", "--html");
    },
  },
  "base64 iconv shuf": { options: grammar("-o --output -w -f -t -n"), behaviour: sorter },
  "uniq xxd": {
    behaviour(call) {
      call.reads = true;
      const files = call.operands.filter((operand) => !/^\d+$/.test(operand.value));
      call.touch(files.slice(0, 1), "read");
      call.touch(files.slice(1, 2), "write");
    },
  },
  "jq yq": {
    options: grammar("-f --from-file --indent"),
    behaviour(call) {
      const files = call.operands.slice(/^(?:e|eval)$/.test(call.words[0] ?? "") ? 2 : 1);
      call.reads = true;
      call.touch(files, call.has("-i", "--inplace", "--in-place") ? "edit" : "read");
    },
  },
  sed: { options: gnu("-e --expression -f --file -l", "-i -I"), behaviour: sed },
  "awk mawk nawk": { options: grammar("-F -v -f -i -e --file --include", { ordered: true }), behaviour: awk },
  find: { options: singleDash(), behaviour: find },
};
