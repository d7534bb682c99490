// `git archive HEAD | tar -x` writes over edited files as `git checkout -- .` does.
import { derive, joinPath } from "../../shell/data";
import { grammar, Options } from "../../shell/options";
import type { Step } from "../../shell/step";
import { readGitLine } from "./git-line";

const ARCHIVE = grammar("--format --prefix -o --output --remote");
const TAR = grammar("-f --file -C --directory");

/** The checkout that the two steps amount to, if `tar` unpacks the archive where git made it. */
export function asCheckout(git: Step, tar: Step): Step | undefined {
  const line = readGitLine(git.args);
  if (line?.name !== "archive" || !tar.frame.stdin) return undefined;
  const packing = new Options(
    git.args.slice(git.args.findIndex(({ value }) => value === "archive") + 1),
    ARCHIVE,
  );
  const dashed = tar.args.map((arg, at) =>
    at === 0 && /^\w+$/.test(arg.value) ? derive(arg, `-${arg.value}`) : arg,
  );
  const unpacking = new Options(dashed, TAR);
  const cwd = line.folders.reduce((from, to) => joinPath(from, to), git.cwd);
  const writesOver =
    !packing.has("--prefix", "-o", "--output") &&
    unpacking.has("-x", "--extract", "--get") &&
    !unpacking.has("-k", "--keep-old-files", "--skip-old-files", "-O", "--to-stdout") &&
    joinPath(tar.cwd, unpacking.value("-C", "--directory")?.value ?? ".") === cwd;
  if (!writesOver) return undefined;
  const paths = (unpacking.operands.length > 0 ? unpacking.operands : packing.operands.slice(1)).map(
    ({ value }) => value,
  );
  const words = ["checkout", "--", ...(paths.length > 0 ? paths : ["."])];
  return { ...tar, cwd, args: words.map((word) => derive(tar.name, word)) };
}
