import {
  type Arg,
  baseName,
  derive,
  isKnown,
  joinPath,
  joinWords,
  ORIGIN,
  tail,
  unknownData,
} from "../../../shell/data";
import { inWords } from "../../../text/words";
import type { Behaviour } from "../../commands/behaviour";
import type { Call } from "../../commands/call";
import { hostOf, isRemotePath } from "../../commands/hosts";
import { clause, type Line, phrase, pick, the } from "../../commands/wording";
import { readGitLine } from "../../loss/git-line";
import { ALWAYS, gnu, type Programs, when } from "../program";

/** Settings whose value is a command. */
const COMMAND_SETTING =
  /^(?:core\.(?:pager|editor|sshcommand|fsmonitor|askpass)|sequence\.editor|diff\.external|credential\.helper|alias\.[^=]*|filter\.[^=]*)(?:=|$)/i;

const CHANGES_FILES =
  /^(?:pull|checkout|switch|restore|reset|merge|rebase|apply|am|cherry-pick|revert|rm|mv)$/;

function clone(call: Call): void {
  const start = call.operands.findIndex(({ value }) => isRemotePath(value));
  const [source, named] = start < 0 ? [] : call.operands.slice(start);
  if (!source) return call.touch(call.operands.slice(2).slice(-1), "create");
  const folder = named ?? derive(source, baseName(source.value).replace(/\.git$/, ""));
  call.touch([folder], "create");
  call.inspector.machine.rememberFolder(folder.value, unknownData(call.contact(hostOf(source.value), false)));
}

function checkOut({ args, step, inspector }: Call): void {
  const line = readGitLine(args);
  if (!line) return;
  const { name, folders, options, operands } = line;
  if (options.has("-S", "--staged") && !options.has("-W", "--worktree")) return;
  const start = name === "checkout" ? (options.separator ?? Math.min(operands.length - 1, 1)) : 0;
  const source = start > 0 ? operands[0] : options.value("-s", "--source")?.value;
  const folder = folders.reduce((from, to) => joinPath(from, to), step.cwd);
  for (const path of operands.slice(start))
    inspector.machine.unforeseen.arrives(joinPath(folder, path), (source ?? "HEAD") !== "HEAD", step);
}

const git: Behaviour = (call) => {
  const [subcommand, second] = call.words;
  const operands = call.operands.slice(1);
  call.touch(call.options.values("-C", "--git-dir", "--work-tree"), "list");
  call.touch(subcommand === "grep" ? operands.slice(1) : operands, "list");
  call.touch(call.options.values("--output"), "write");
  if (subcommand === "diff" && call.has("--no-index")) call.touch(operands, "read");
  call.origin =
    subcommand === "rev-parse" || subcommand === "describe" || subcommand === "branch"
      ? 0
      : call.origin | ORIGIN.localData;

  for (const setting of call.options.values("-c")) {
    const key = COMMAND_SETTING.exec(setting.value)?.[0];
    if (!key) continue;
    const command = tail(setting, key.length);
    if (command.value.startsWith("!")) call.runs(tail(command, 1));
    else if (!/^alias/i.test(key)) call.runs(command);
    else {
      // What follows the alias's name goes after its words.
      const rest = call.operands[0] ? call.args.slice(call.args.indexOf(call.operands[0]) + 1) : [];
      const quoted = rest.map(({ value }) => ` '${value.replaceAll("'", "")}'`);
      call.runs(derive(command, `git ${command.value}${quoted.join("")}`));
    }
  }
  for (const script of call.options.values(
    "--exec",
    "--receive-pack",
    "--upload-pack",
    "--tree-filter",
    "--index-filter",
  ))
    call.runs(script);
  // The `ext` transport's address is a command.
  for (const remote of operands) if (remote.value.startsWith("ext::")) call.runs(tail(remote, 5));
  if (subcommand === "rebase" && call.has("-x")) {
    const script = call.args[call.args.findIndex(({ value }) => value === "-x") + 1];
    if (script) call.runs(script);
  }
  if ((subcommand === "submodule" && second === "foreach") || (subcommand === "bisect" && second === "run")) {
    const start = call.operands[2];
    if (start) call.runs(joinWords(call.args.slice(call.args.indexOf(start))));
  }
  if (
    /^(?:fetch|pull|push|ls-remote)$/.test(subcommand ?? "") &&
    operands[0] &&
    isRemotePath(operands[0].value)
  ) {
    call.contact(hostOf(operands[0].value), subcommand === "push");
  }
  if (subcommand === "clone") clone(call);
  if (subcommand === "checkout" || subcommand === "restore") checkOut(call);
  if (CHANGES_FILES.test(subcommand ?? "")) call.touch(call.options.values("-C"), "create");
};

const FILES_WITHOUT_EXTENSION = /^(?:[A-Z]\w*file|[A-Z_]+)$/;
const USUAL_FOLDER = /^(?:src|lib|app|tests?|spec|packages|components|config|scripts|public)$/;

/** Without the disk to ask, a name with no extension is taken for a folder. */
function namesManyFiles({ value }: Arg): boolean {
  const name = baseName(value);
  if (!isKnown(name) || /[*?]/.test(value) || value.startsWith(":") || /^\.{0,2}$|^\.github$/.test(name))
    return true;
  return !name.includes(".") && !FILES_WITHOUT_EXTENSION.test(name);
}

function discardsFolder(call: Call): boolean {
  const { operands, options } = call;
  const start = call.words.findIndex((word) => word === "restore" || word === "checkout") + 1;
  if (call.words[start - 1] === "restore") {
    const onlyUnstages = call.has("--staged") || call.mentions(/^-S$/);
    const source = call.args[call.args.findIndex(({ value }) => value === "-s") + 1];
    const paths = operands.slice(start).filter((arg) => arg !== source);
    return (
      (!onlyUnstages || call.has("--worktree", "-W")) && (paths.some(namesManyFiles) || paths.length === 0)
    );
  }
  if (call.has("-b", "-B", "--orphan", "-t", "--track")) return false;
  if (options.separator !== undefined) return operands.slice(options.separator).some(namesManyFiles);
  // The first operand may be a branch, which looks just like a folder.
  const [first, ...rest] = operands.slice(start);
  const isPath = first && (/(?:^|\/)\.{0,2}$|\*|^:/.test(first.value) || USUAL_FOLDER.test(first.value));
  return Boolean(isPath) || rest.some(namesManyFiles);
}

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

function setsCommand({ words }: Call): boolean {
  const [key = "", value = ""] = words.slice(words[1] === "set" ? 2 : 1);
  if (key.startsWith("alias.")) return value.startsWith("!");
  return (
    /^(?:core\.hookspath|init\.templatedir|http\.sslverify)$/.test(key) ||
    (COMMAND_SETTING.test(key) && !/^(?:cat|less|vim?|nano|true)$/.test(value))
  );
}

export const GIT: Programs = {
  git: {
    options:
      gnu(`-C -c --git-dir --work-tree --namespace -m --message -F --author --grep --format --pretty --date -S -G
      --source --exclude -e --exec --receive-pack --upload-pack --push-option -o --depth --tree-filter --index-filter --output`),
    behaviour: git,
    dispatches: true,
    switches: /^(?:-p|--patch|--hard|--force)$/,
    reads: [
      `status|log|diff|show|blame|annotate|grep|shortlog|describe|rev-parse|rev-list|ls-files|ls-tree|ls-remote|
       cat-file|merge-base|name-rev|for-each-ref|show-ref|show-branch|count-objects|check-ignore|diff-tree|range-diff|
       cherry|whatchanged|help|version !-c|--output|--ext-diff|-O|--open-files-in-pager|--exec-path|--upload-pack`,
      "branch|tag|remote|reflog $ !-c|--set-upstream-to|-u|--unset-upstream|--edit-description|-m|-M",
      "branch|tag -l|--list|--contains|--merged|--no-merged !-c|-d|-D|--delete",
      "stash|worktree|reflog|remote|submodule|notes list|show|status|get-url !-c",
      "config -l|--list|--get|--get-all|--get-regexp",
      "config *.* $ !--unset|--unset-all|--remove-section|-e|--edit",
    ],
    holds: {
      reveal_secret: "credential fill",
      discard_changes: [
        "reset --hard|--merge",
        "clean !-n|--dry-run",
        "checkout|switch -f|--force|--discard-changes",
        "stash clear|drop",
        "rm -r !--cached|-n|--dry-run",
        "worktree|submodule remove|deinit -f|--force",
      ],
      discard_folder: when("checkout|restore", discardsFolder),
      rewrite_history: [
        "filter-branch|filter-repo !--analyze|--dry-run",
        "reflog expire|delete !-n|--dry-run",
        "gc --prune=now|--prune=all",
        "prune !-n|--dry-run",
        "update-ref -d",
        "update-ref refs/heads/* *",
        "branch -D",
        "branch -d|--delete -f|--force",
      ],
      force_push: ["push -f|--force|--force-with-lease|--mirror|-d|--delete|--prune", "push ** +*|:*"],
      change_remote: [
        "remote set-url|remove|rm",
        "config set? remote.*url|url.*insteadof *",
        "push *://*|*@*:*",
      ],
      git_hooks: when("config set? * * !--get|--get-all|--get-regexp|--unset", setsCommand),
      other_git_hooks: when("-c", (call) => call.mentions(/^core\.hookspath=/i)),
      send_email: "send-email !--dry-run",
      deploy: "push heroku|dokku",
    },
    wording: {
      byFolder: true,
      valued: "-C",
      flags: "-f --force --force-with-lease -d --delete -D -u --set-upstream -x --hard -q --quiet",
      say(line) {
        const [subcommand, ...rest] = line.words;
        return phrase`${pick(SUBCOMMANDS, subcommand)?.(line, rest)}${clause("in", line.values("-C").join("/"))}`;
      },
    },
    examples: {
      discard_changes: [
        "git reset --hard",
        "git -c alias.undo=reset undo --hard",
        "git -C api clean -fdx",
        "git reset HEAD~1 --har",
        "git stash drop",
        "git rm -rf src",
      ],
      discard_folder: [
        "git checkout .",
        "git checkout -- src/",
        "git restore lib/core",
        "git checkout HEAD -- docs",
        "git restore -SW .",
      ],
      rewrite_history: ["git branch -D feature", "git filter-branch --force", "git gc --prune=now"],
      force_push: [
        "git push -uf origin main",
        "git push origin :old",
        "git push --force-with-lease",
        "git push --mirror",
      ],
      change_remote: [
        "git remote set-url origin https://example.com/x.git",
        "git push https://example.com/x.git --all",
      ],
      git_hooks: [
        "git config core.hooksPath /dev/null",
        "git config --global alias.s '!sh x'",
        "git config core.sshCommand ./x",
      ],
      other_git_hooks: ["git -c core.hooksPath=/dev/null commit"],
      passes: [
        "git clone --bare a b",
        "git clean -nd",
        "git reset HEAD a.ts",
        "git stash",
        "git stash pop",
        "git commit -m 'git reset --hard'",
        "git checkout src/app.ts",
        "git checkout main",
        "git checkout feature/login",
        "git checkout HEAD -- Makefile a.py",
        "git restore --staged .",
        "git restore -s main a.py",
        "git branch -d merged",
        "git gc",
        "git reflog",
        "git rebase main",
        "git commit --amend",
        "git push origin docs-fixes",
        "git push -n --force",
        "git push -u origin HEAD",
        "git push --follow-tags",
        "git remote -v",
        "git remote add upstream https://example.com/x.git",
        "git config remote.origin.url",
        "git config user.name Dana",
        "git config core.hooksPath",
        "git config --global core.pager cat",
        "git -c color.ui=never log",
      ],
    },
  },
  "git-filter-repo bfg": { holds: { rewrite_history: ALWAYS } },
  "pre-commit lefthook husky": { holds: { git_hooks: "uninstall" } },
  "hg svn": { holds: { discard_changes: ["purge|strip", "revert --all|-a|-R"] } },
};
