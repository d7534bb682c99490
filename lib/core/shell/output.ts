import { posix } from "node:path";
import {
  type Arg,
  baseName,
  byName,
  concat,
  type Data,
  isKnown,
  joinPath,
  joinWords,
  NOTHING,
  ORIGIN,
  setOf,
  UNKNOWN,
  unknownData,
} from "./data";
import { getopt } from "./branches/getopt";
import { readFind } from "./find";
import type { Machine } from "./machine";
import type { Step } from "./step";

type Prediction = (step: Step, machine: Machine) => Data | undefined;

const ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "\r", "\\": "\\" };

function unescape(text: string): string {
  return text.replace(/\\(?:x([\da-f]{1,2})|(0?[0-7]{1,3})|([ntr\\]))/gi, (all, hex, octal, letter) =>
    letter ? (ESCAPES[letter] ?? all) : String.fromCharCode(hex ? parseInt(hex, 16) : parseInt(octal, 8)),
  );
}

const literal = (value: string, origin = 0): Data => ({ value, origin });
const operands = ({ args }: Step): Arg[] => args.filter(({ value }) => !value.startsWith("-"));

const echo: Prediction = ({ args }) => {
  const start = args.findIndex(({ value }) => !/^-[neE]+$/.test(value));
  const flags = args
    .slice(0, start < 0 ? args.length : start)
    .map(({ value }) => value)
    .join("");
  const line = joinWords(start < 0 ? [] : args.slice(start));
  const value = flags.includes("e") ? unescape(line.value) : line.value;
  const at = value === line.value ? line.at : undefined;
  return { value: flags.includes("n") ? value : `${value}\n`, origin: line.origin, range: line.range, at };
};

const printf: Prediction = ({ args, range }, machine) => {
  const [format, ...values] = args[0]?.value === "--" ? args.slice(1) : args;
  if (!format) return NOTHING;
  const template = unescape(format.value);
  let [text, used] = ["", 0];
  do {
    if (!machine.afford(template.length, range)) return undefined;
    text += template.replace(/%[-+ #\d.]{0,12}[a-zA-Z%]/g, (spec) => {
      if (spec === "%%") return "%";
      const value = values[used++]?.value ?? "";
      return spec === "%b" ? unescape(value) : value;
    });
  } while (used > 0 && used < values.length);
  return literal(text, joinWords(args).origin);
};

const cat: Prediction = (step, machine) => {
  const files = step.args.filter(({ value }) => value === "-" || !value.startsWith("-"));
  if (files.length === 0) return step.frame.stdin;
  let [output, isRead] = [NOTHING, true];
  for (const file of files) {
    const contents = file.value === "-" ? step.frame.stdin : machine.disk.contents(file, step);
    if (!contents) return undefined;
    isRead &&= !contents.file;
    output = concat(output, contents);
  }
  return isRead ? output : { ...unknownData(output.origin), unread: output.unread };
};

const tee: Prediction = (step, machine) => {
  const { stdin } = step.frame;
  for (const file of operands(step)) if (stdin) machine.remember(file.value, stdin);
  return stdin;
};

const base64: Prediction = ({ args, frame: { stdin } }) => {
  if (!args.some(({ value }) => /^(?:-[dD]|--decode)$/.test(value))) return undefined;
  const readable =
    stdin && stdin.value.length < 65_536 && isKnown(stdin.value) && !(stdin.origin & ORIGIN.decoded);
  return literal(readable ? Buffer.from(stdin.value, "base64").toString() : UNKNOWN, ORIGIN.decoded);
};

/** To a program that does not descend, a root such as `*.log` is itself the files that it lists. */
function filesUnder(roots: string[], descends = true): Data {
  const line = (root: string): string =>
    !descends && /\*[^/]*\.\w+$/.test(root) ? `${root}\n` : `${root}/${UNKNOWN}\n`;
  return literal((roots.length > 0 ? roots : ["."]).map(line).join(""), ORIGIN.fileSearch);
}

const LISTS_NAMES = /^(?:-[a-zA-Z]{0,8}[lL][a-zA-Z]{0,8}|--files.*)$/;

/** A filter prints some of the lines it was given, and one line with a gap already stands for any of them. */
const filter: Prediction = ({ frame: { stdin } }) =>
  stdin && stdin.origin & ORIGIN.fileSearch ? stdin : undefined;

/** Once some lines are dropped, "everything under a folder" has become "something under it". */
const narrowingFilter: Prediction = (step, machine) => {
  const lines = filter(step, machine);
  if (!lines || !machine.afford(lines.value.length, step.range)) return undefined;
  return literal(lines.value.replaceAll("/*\n", `/${UNKNOWN}\n`), lines.origin);
};

const ofPath =
  (change: (path: string, step: Step, machine: Machine) => string, origin = 0): Prediction =>
  (step, machine) => {
    const path = operands(step)[0];
    return path && literal(`${change(path.value, step, machine)}\n`, path.origin | origin);
  };

function repositoryOf({ cwd, frame, args }: Step, { observer }: Machine): string {
  const start = args[0]?.value === "-C" ? joinPath(cwd, args[1]?.value ?? "") : cwd;
  if (!frame.follows || frame.remote) return start;
  for (let folder = start; folder.length > 1; folder = posix.dirname(folder))
    if (observer.matches?.(`${folder}/.git`)?.length) return folder;
  return start;
}

const PREDICTIONS = byName<Prediction>({
  echo,
  printf,
  cat,
  tee,
  base64,
  tr: ({ args, frame: { stdin } }) => {
    const from = /^(?:\[:(upper|lower):\] \[:\w+:\]|\[?(A-Z|a-z)\]? \[?(?:a-z|A-Z)\]?)$/.exec(
      args.map(({ value }) => value).join(" "),
    );
    if (!from || !stdin || args[0]!.value === args[1]!.value || stdin.value.length > 256) return undefined;
    return literal(
      /upper|A-Z/.test(from[1] ?? from[2]!) ? stdin.value.toLowerCase() : stdin.value.toUpperCase(),
    );
  },
  "sort uniq tac": filter,
  "head tail": narrowingFilter,
  "grep egrep rg ag": (step, machine) =>
    step.args.some(({ value }) => LISTS_NAMES.test(value))
      ? filesUnder(
          operands(step)
            .slice(1)
            .map(({ value }) => value),
          !step.program.endsWith("grep") || step.args.some(({ value }) => /^-(?:\w*[rRd]|-[rd])/.test(value)),
        )
      : narrowingFilter(step, machine),
  ls: (step) =>
    filesUnder(
      operands(step).map(({ value }) => value),
      false,
    ),
  "fd fdfind": (step) =>
    filesUnder(
      operands(step)
        .slice(1)
        .map(({ value }) => value),
    ),
  find: ({ name, args }) =>
    literal(
      readFind(name, args)
        .found.map(({ value }) => `${value}\n`)
        .join(""),
      ORIGIN.fileSearch | ORIGIN.found,
    ),
  git: (step, machine) => {
    const { args } = step;
    const has = (word: string): boolean => args.some(({ value }) => value === word);
    if (has("--show-toplevel")) return literal(`${repositoryOf(step, machine)}\n`);
    return has("ls-files") || has("--name-only") || (has("grep") && has("-l")) ? filesUnder([]) : undefined;
  },
  pwd: ({ cwd }) => literal(`${cwd}\n`),
  mktemp: (step) => {
    const template = operands(step)[0]?.value ?? "";
    return literal(`${template.includes("/") ? template : "/tmp/tmp."}${UNKNOWN}\n`);
  },
  "date seq nproc id uuidgen expr": () => ({ ...literal(`1${UNKNOWN}\n`), origin: ORIGIN.guessed }),
  "which command": ofPath((name) => `/usr/bin/${baseName(name)}`, ORIGIN.guessed),
  getopt,
  dirname: ofPath((path) => (path.startsWith(UNKNOWN) ? UNKNOWN : posix.dirname(path))),
  basename: ofPath((path, step) =>
    isKnown(path) &&
    !path.includes("*") &&
    step.args.every(({ value }) => isKnown(value) && !/^-[^-]/.test(value))
      ? posix.basename(path, operands(step)[1]?.value)
      : `./${UNKNOWN}`,
  ),
  "realpath readlink greadlink": ofPath((path, { cwd, frame }, { observer }) => {
    const absolute = joinPath(cwd, path);
    const isAsked = !frame.remote && !absolute.includes("*");
    return (isAsked ? observer.matches?.(absolute)?.[0]?.realPath : undefined) ?? absolute;
  }),
});

const SILENT = setOf(
  "cd pushd popd true false : test [ export set unset sleep mkdir read local exit return shift break continue",
);

/** What a command would print, as far as that can be told. `origin` is what the observer knows of it. */
export function predictOutput(machine: Machine, step: Step, origin: number): Data {
  if (SILENT.has(step.program)) return NOTHING;
  let inherited = origin | (step.frame.stdin?.origin ?? 0);
  for (const arg of step.args) inherited |= arg.origin;
  const predicted = PREDICTIONS.get(step.program)?.(step, machine);
  if (!predicted) return unknownData((inherited & ~ORIGIN.shellSetup) | origin);
  const isEcho = step.program === "echo" || step.program === "printf";
  return isEcho ? predicted : { ...predicted, origin: predicted.origin | inherited };
}
