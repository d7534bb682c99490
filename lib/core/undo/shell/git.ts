// The git commands that discard work, and what each can reach. Any other is taken for an unfamiliar program.
import { readGitLine } from "../../risk/loss/git-line";
import { byName } from "../../shell/data";
import type { Options } from "../../shell/options";
import type { Step } from "../../shell/step";
import { absolutePath } from "../draft";
import { type CheckpointPlace, CURRENT_BRANCH, type GitEffect } from "../places";

/** Its `paths` are as they were written. Undefined for a form that is not followed. */
type Command = (options: Options, operands: string[]) => GitEffect | undefined;

const CHECKS_OUT: GitEffect = { tracked: "indexed", index: true };
const STASH = "refs/stash";

const branches = (names: string[]): string[] => names.map((name) => `refs/heads/${name}`);

/** A name that only a remote has becomes a branch here. */
function switching(options: Options, [target]: string[]): GitEffect {
  const made = options.values("-b", "-B", "-c", "-C", "--orphan").map(({ value }) => value);
  const names = made.length > 0 || !target ? made : [target, target.slice(target.indexOf("/") + 1)];
  return { ...CHECKS_OUT, refs: ["HEAD", ...branches([...new Set(names)])] };
}

const checkout: Command = (options, operands) => {
  const paths = operands.slice(options.separator ?? operands.length);
  if (options.has("-p", "--patch", "-m", "--merge", "--ours", "--theirs", "--conflict"))
    return { ...switching(options, operands), tracked: "unindexed" };
  if (paths.length > 0) return { ...CHECKS_OUT, paths };
  // Without `--`, the first may be a branch or a path.
  const arePaths = operands[0] === "." || (operands.length > 1 && !options.has("-b", "-B"));
  return arePaths ? { ...CHECKS_OUT, paths: operands } : switching(options, operands);
};

const restore: Command = (options, paths) => {
  const index = options.has("-S", "--staged");
  if (index && !options.has("-W", "--worktree")) return { index, paths };
  const isPartial = options.has("-p", "--patch", "-m", "--merge", "--ours", "--theirs", "--conflict");
  const isIndexed = !isPartial && (index || !options.has("-s", "--source"));
  return isIndexed ? { ...CHECKS_OUT, paths } : { tracked: "unindexed", ...(index && { index }), paths };
};

const stash: Command = (options, operands) => {
  const [verb = "push", ...rest] = options.separator === 0 ? ["push", ...operands] : operands;
  if (verb === "drop" || verb === "clear") return { refs: [STASH] };
  if ((verb !== "push" && verb !== "save") || options.has("-p", "--patch", "-S", "--staged"))
    return undefined;
  const ignored = options.has("-a", "--all");
  return {
    ...CHECKS_OUT,
    ...((ignored || options.has("-u", "--include-untracked")) && { untracked: true }),
    ...(ignored && { ignored }),
    ...(verb === "push" && { paths: rest }),
    refs: [STASH],
  };
};

const branch: Command = (options, names) => {
  if (options.has("-d", "-D", "--delete"))
    return {
      refs: options.has("-r", "--remotes") ? names.map((name) => `refs/remotes/${name}`) : branches(names),
    };
  if (options.has("-m", "-M", "--move")) return { refs: ["HEAD", CURRENT_BRANCH, ...branches(names)] };
  return options.has("-f", "--force") ? { refs: branches(names.slice(0, 1)) } : undefined;
};

const COMMANDS = byName<Command>({
  reset: (options) => ({
    ...(options.has("--hard", "--merge", "--keep") ? CHECKS_OUT : { index: true }),
    refs: [CURRENT_BRANCH],
  }),
  checkout,
  switch: switching,
  restore,
  clean: (options, paths) => ({
    ...(!options.has("-X") && { untracked: true }),
    ...(options.has("-x", "-X") && { ignored: true }),
    paths: paths.length > 0 ? paths : ["."],
  }),
  stash,
  branch,
  tag: (options, names) =>
    options.has("-d", "--delete") ? { refs: names.map((name) => `refs/tags/${name}`) } : undefined,
  "update-ref": (_options, [name]) => (name?.startsWith("refs/") ? { refs: [name] } : undefined),
  rm: (options, paths) => ({ ...(options.has("--cached") ? { index: true } : CHECKS_OUT), paths }),
  "merge rebase cherry-pick revert am": (options) =>
    options.has("--abort") ? { ...CHECKS_OUT, refs: ["HEAD", CURRENT_BRANCH] } : undefined,
  "read-tree": (options) => (options.has("-u") ? CHECKS_OUT : { index: true }),
  "checkout-index": (options) => (options.has("--prefix", "--temp") ? undefined : { tracked: "unindexed" }),
});

/** A wildcard or a magic pathspec may reach the whole repository. */
function located({ paths = [], ...effect }: GitEffect, folder: string): GitEffect {
  const found = paths.flatMap((path) => (/^:|[*?[\\]/.test(path) ? [] : (absolutePath(path, folder) ?? [])));
  return found.length > 0 && found.length === paths.length ? { ...effect, paths: found } : effect;
}

/** For a step whose words are all certain. */
export function readGitStep({ args }: Step, cwd: string | undefined): CheckpointPlace | undefined {
  const line = readGitLine(args);
  const folder = line?.folders.reduce(
    (from, to) => absolutePath(to, from),
    cwd && absolutePath(cwd, undefined),
  );
  const effect = line && COMMANDS.get(line.name)?.(line.options, line.operands);
  if (!folder || !effect) return undefined;
  if (effect.refs?.some((ref) => ref.length > 1024 || /[*?[]|@\{/.test(ref))) return undefined;
  return { checkpoint: folder, git: located(effect, folder) };
}
