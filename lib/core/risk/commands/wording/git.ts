import { inWords } from "../../../text/words";
import { clause, type Line, phrase, pick, the, type Wording } from "./line";

function push(line: Line, [remote, ...refs]: string[]): string | undefined {
  const where = remote ?? "its remote";
  const deleted = line.has("-d --delete") ? refs : refs.filter((ref) => ref.startsWith(":"));
  if (deleted.length > 0) {
    const names = inWords(deleted.map((ref) => ref.replace(/^:/, "")));
    return deleted.length === refs.length ? `Delete ${names} from ${where}` : undefined;
  }
  if (!line.has("-f --force --force-with-lease") && !refs.some((ref) => ref.startsWith("+")))
    return undefined;
  const names = inWords(refs.map((ref) => ref.replace(/^\+/, "").replace(":", " as ")));
  return `Force-push ${names || "the current branch"} to ${where}`;
}

const placeOf = (paths: string[]): string =>
  inWords(paths.map((path) => (path === "." ? "this folder" : path)));

function discard(line: Line, paths: string[]): string | undefined {
  // With several operands the first may be a commit or a path.
  if (paths.length !== 1 || line.has("-f --force")) return undefined;
  return `Throw away uncommitted changes in ${placeOf(paths)}`;
}

const SUBCOMMANDS: Record<string, (line: Line, rest: string[]) => string | undefined> = {
  push,
  checkout: discard,
  restore: discard,
  reset: (_, [commit = "HEAD"]) =>
    `Throw away all uncommitted changes${commit === "HEAD" ? "" : ` and move the branch to ${commit}`}`,
  clean: (line, paths) =>
    `Delete untracked ${line.has("-x") ? "and ignored " : ""}files${line.has("-d") ? " and folders" : ""}${clause("under", placeOf(paths))}`,
  branch: (_, names) => phrase`Delete ${the("branch", names)}, merged or not`,
  stash: (_, [verb, name]) =>
    verb === "clear" ? "Delete every stash" : `Delete ${name ?? "the latest stash"}`,
  remote: (_, [verb, name, address]) =>
    verb === "set-url" ? phrase`Point the remote ${name} at ${address}` : phrase`Remove the remote ${name}`,
};

const FORGE = {
  "repo delete": "Delete the repository",
  "pr merge": "Merge pull request",
  "release create": "Publish the release",
  "release delete": "Delete the release",
};

export const GIT: Record<string, Wording> = {
  git: {
    byFolder: true,
    valued: "-C",
    flags: "-f --force --force-with-lease -d --delete -D -u --set-upstream -x --hard -q --quiet",
    say(line) {
      const [subcommand, ...rest] = line.words;
      return phrase`${pick(SUBCOMMANDS, subcommand)?.(line, rest)}${clause("in", line.values("-C").join("/"))}`;
    },
  },
  gh: {
    valued: "-R --repo -t --title -n --notes",
    flags: "-y --yes --squash --merge --rebase --generate-notes",
    say(line) {
      const [noun, verb, name] = line.words;
      return phrase`${pick(FORGE, `${noun} ${verb}`)} ${name}${clause("of", line.value("-R --repo"))}`;
    },
  },
};
