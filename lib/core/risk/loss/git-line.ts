import { type Arg, setOf } from "../../shell/data";
import { grammar, Options } from "../../shell/options";

const GRAMMAR = grammar("-b -B -c -C --orphan -s --source -e --exclude -m --message --pathspec-from-file", {
  abbreviates: true,
});
/** To these, `-m` takes no value. */
const WITHOUT_MESSAGE = grammar("-b -B -c -C --orphan -s --source --pathspec-from-file", {
  abbreviates: true,
});
const TAKES_MESSAGE = setOf("stash clean commit");
const HARMLESS_BEFORE = setOf("--no-pager -P --no-optional-locks");
const HARMLESS_SETTING = /^(?:(?:color|advice|user)\.|core\.(?:quotepath|pager=cat$)|safe\.directory)/i;

export interface GitLine {
  /** Each `-C`, in order. */
  folders: string[];
  name: string;
  options: Options;
  operands: string[];
}

/** Undefined when an option may send git to another repository, or into submodules. */
export function readGitLine(args: readonly Arg[]): GitLine | undefined {
  const folders: string[] = [];
  let at = 0;
  for (; args[at]?.value.startsWith("-"); at++) {
    if (args[at]!.value === "-C") folders.push(args[++at]?.value ?? "");
    else if (args[at]!.value === "-c" && HARMLESS_SETTING.test(args[at + 1]?.value ?? "")) at++;
    else if (!HARMLESS_BEFORE.has(args[at]!.value)) return undefined;
  }
  const name = args[at]?.value ?? "";
  const options = new Options(args.slice(at + 1), TAKES_MESSAGE.has(name) ? GRAMMAR : WITHOUT_MESSAGE);
  if (options.has("--recurse-submodules")) return undefined;
  return { folders, name, options, operands: options.operands.map(({ value }) => value) };
}
