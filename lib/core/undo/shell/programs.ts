// The programs whose every effect is on the paths that they are given.
import { grammarOf } from "../../risk/programs";
import { hasWildcard } from "../../risk/paths/glob";
import { type Arg, byName, derive, setOf } from "../../shell/data";
import { readFind } from "../../shell/find";
import { Options } from "../../shell/options";
import type { Step } from "../../shell/step";
import { DELETES, EDITS, MAKES_FOLDER, TOUCHES, WRITES } from "../effects";
import { modeBits } from "../mode-bits";
import { type Arrival, type Effect, MOST_FIND_WORDS } from "../places";

export interface Reach {
  follow?: true;
  shallow?: true;
  does: Effect;
}

/** Where one step says what it changes. */
export interface Effects {
  changes(paths: Arg[], reach: Reach): void;
  /** As `changes`, for a name that is made from another, and so cannot be a pattern. */
  makes(path: Arg, suffix: string): void;
  arrives(sources: Arg[], destination: Arg, how: Pick<Arrival, "by" | "exact">): void;
  /** It does something more, to paths that are not known. `cause` starts a sentence. */
  gap(cause?: string): void;
  cannotUndo(why: string): void;
  /** Whether the word is sure to have the value that it seems to. */
  isCertain(word: Arg): boolean;
  /** Whether the program would change nothing with these arguments instead. */
  readsWith(args: Arg[]): boolean;
}

type Program = (step: Step, effects: Effects) => void;

/** Of one file, through a link if it is one. */
export const opening = (does: Effect): Reach => ({ follow: true, shallow: true, does });

const RECURSIVE = ["-r", "-R", "--recursive"];
const EVERYWHERE = "-v --verbose";

/** An option that is not listed may send the effect elsewhere, as `cp --backup` does. */
function withOptions(
  harmless: string,
  program: (options: Options, effects: Effects, step: Step) => void,
): Program {
  const known = setOf(`${EVERYWHERE} ${harmless}`);
  return (step, effects) => {
    const options = new Options(step.args, grammarOf(step.program));
    const other = options.names().find((name) => !known.has(name));
    if (other) effects.gap(`What ${step.program} does with ${other.slice(0, 40)} is not followed`);
    program(options, effects, step);
  };
}

function transfer(options: Options, effects: Effects, { name }: Step, by: Arrival["by"]): Arg[] {
  const { operands } = options;
  const folder =
    options.value("-t", "--target-directory") ??
    (by === "link" && operands.length === 1 ? derive(name, ".") : undefined);
  const [sources, destination] = folder ? [operands, folder] : [operands.slice(0, -1), operands.at(-1)];
  if (!destination || sources.length === 0) return (effects.gap(), []);
  effects.arrives(sources, destination, {
    by,
    ...(options.has("-T", "--no-target-directory") && { exact: true }),
  });
  if (options.has("-n", "--no-dereference") && by === "link")
    effects.changes([destination], { shallow: true, does: WRITES });
  return sources;
}

const TRANSFER = "-f --force -i -n -t --target-directory -T --no-target-directory";

const sed = withOptions(
  "-i --in-place -e --expression -E -r --regexp-extended -n --quiet -s -z --posix --follow-symlinks",
  (options, effects, { name, args }) => {
    if (!options.has("-i", "--in-place")) return void (effects.readsWith(args) || effects.gap());
    const operands = [...options.operands];
    let suffix = options.value("-i", "--in-place")?.value ?? "";
    // BSD sed takes the suffix as a word of its own.
    if (options.has("-i") && !suffix && /^(?:\.\w+)?$/.test(operands[0]?.value ?? "x"))
      suffix = operands.shift()!.value;
    const given = options.values("-e", "--expression");
    const scripts = given.length > 0 || options.has("-f", "--file") ? given : operands.splice(0, 1);
    if (!effects.readsWith(scripts.flatMap((script) => [derive(name, "-e"), script]))) effects.gap();
    const follows = options.has("--follow-symlinks");
    effects.changes(operands, follows ? opening(EDITS) : { shallow: true, does: EDITS });
    if (suffix && (follows || !/^[\w.~-]+$/.test(suffix)))
      effects.gap("Where sed puts its backups is not known");
    else if (suffix) for (const file of operands) effects.makes(file, suffix);
  },
);

const CHMOD_FLAG = /^(?:-[Rvfc]+|--(?:recursive|verbose|changes|silent|quiet)?)$/;
const UNREADABLE_MODE =
  /^(?:[0-7]{1,2}|[0-7]?[0-3][0-7]{2})$|(?:^|,)(?:[ugoa]*[ua][ugoa]*)?(?:-[wxXst]*r|=[wxXst]*(?:,|$))/;

/** A mode such as `-x` looks like an option. */
const chmod: Program = ({ args }, effects) => {
  const [mode, ...files] = args.filter(({ value }) => !CHMOD_FLAG.test(value));
  if (
    !mode ||
    !/^(?!--)[ugoa+=rwxXst,0-7-]+$/.test(mode.value) ||
    files.some(({ value }) => value.startsWith("-"))
  )
    return effects.gap();
  if (UNREADABLE_MODE.test(mode.value))
    effects.cannotUndo("A file that its owner may no longer read cannot be checked before an undo.");
  const isRecursive = args.some(({ value }) => /^-\w*R|^--recursive$/.test(value));
  const does: Effect = { kinds: ["mode"], ...(effects.isCertain(mode) && modeBits(mode.value)) };
  effects.changes(files, isRecursive ? { follow: true, does } : opening(does));
};

const find: Program = ({ name, args }, effects) => {
  const { roots, deletes, outputFiles } = readFind(name, args);
  if (args.some(({ value }) => /^-(?:[HL]|follow|files0-from)$/.test(value)) && deletes) effects.gap();
  const tests = args.slice(args.indexOf(roots.at(-1)!) + 1);
  const words = tests.map(({ value }) => value);
  const areTestsKnown =
    words.length <= MOST_FIND_WORDS &&
    tests.every((word) => effects.isCertain(word) && word.value.length <= 4096);
  for (const root of deletes ? roots : []) {
    const start = hasWildcard(root.value) ? undefined : root.value;
    effects.changes([root], { does: areTestsKnown ? { ...DELETES, find: { start, words } } : DELETES });
  }
  effects.changes(outputFiles, opening(WRITES));
};

export const PROGRAMS = byName<Program>({
  "rm unlink": withOptions(
    "-r -R --recursive -f --force -d --dir -i -I --one-file-system --preserve-root",
    (options, effects) =>
      effects.changes(options.operands, {
        ...(!options.has(...RECURSIVE) && { shallow: true }),
        does: DELETES,
      }),
  ),
  rmdir: withOptions("--ignore-fail-on-non-empty", (options, effects) =>
    effects.changes(options.operands, { shallow: true, does: DELETES }),
  ),
  mkdir: withOptions("-p --parents -m --mode", ({ operands }, effects) => {
    // `mkdir -p a/../b` makes both.
    if (operands.some(({ value }) => /[^./]\/\.\.(?:\/|$)/.test(value))) effects.gap();
    effects.changes(operands, opening(MAKES_FOLDER));
  }),
  touch: withOptions("-c --no-create", (options, effects) =>
    effects.changes(options.operands, opening(TOUCHES)),
  ),
  truncate: withOptions("-c --no-create -s --size -r --reference", (options, effects) =>
    effects.changes(options.operands, opening(WRITES)),
  ),
  tee: withOptions("-a --append -i", (options, effects) =>
    effects.changes(options.operands, opening(WRITES)),
  ),
  cp: withOptions(
    `${TRANSFER} -r -R --recursive -a --archive -p --preserve -u --update --no-clobber`,
    (options, effects, step) => {
      transfer(options, effects, step, options.has(...RECURSIVE, "-a", "--archive") ? "copy_tree" : "copy");
    },
  ),
  mv: withOptions(`${TRANSFER} -u --update --no-clobber`, (options, effects, step) =>
    effects.changes(transfer(options, effects, step, "move"), { does: DELETES }),
  ),
  ln: withOptions(
    `${TRANSFER} -s --symbolic -r --relative --no-dereference`,
    (options, effects, step) => void transfer(options, effects, step, "link"),
  ),
  sed,
  chmod,
  find,
});
