import { type Arg, baseName, isKnown } from "../../../shell/data";
import { COMMAND_SETTING } from "../behaviours/git";
import type { Call } from "../call";
import type { Rule } from "../rule";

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

export const GIT: Rule[] = [
  {
    id: "discard_changes",
    score: 6,
    title: "Throw away uncommitted work",
    reason: "Git keeps no copy of changes that were never committed.",
    commands: [
      "git reset --hard",
      "git clean !-n|--dry-run",
      "git checkout|switch -f|--force|--discard-changes",
      "git stash clear|drop",
      "git rm -r !--cached|-n|--dry-run",
      "git worktree|submodule remove|deinit -f|--force",
      "hg purge|strip",
      "hg|svn revert --all|-a|-R",
    ],
    match: [
      "git reset --hard",
      "git -C api clean -fdx",
      "git reset HEAD~1 --har",
      "git stash drop",
      "git rm -rf src",
    ],
    ignore: [
      "git clean -nd",
      "git reset HEAD a.ts",
      "git stash",
      "git stash pop",
      "git commit -m 'git reset --hard'",
    ],
  },
  {
    id: "discard_changes",
    score: 6,
    title: "Throw away uncommitted work in a whole folder",
    reason: "Every changed file under it is reset, and git keeps no copy.",
    commands: ["git checkout|restore"],
    when: discardsFolder,
    match: [
      "git checkout .",
      "git checkout -- src/",
      "git restore lib/core",
      "git checkout HEAD -- docs",
      "git restore -SW .",
    ],
    ignore: [
      "git checkout src/app.ts",
      "git checkout main",
      "git checkout feature/login",
      "git checkout HEAD -- Makefile a.py",
      "git restore --staged .",
      "git restore -s main a.py",
    ],
  },
  {
    id: "rewrite_history",
    score: 7,
    title: "Rewrite or erase git history",
    reason: "Commits that nothing else points to would be lost.",
    commands: [
      "git filter-branch|filter-repo !--analyze|--dry-run",
      "git-filter-repo|bfg",
      "git reflog expire|delete !-n|--dry-run",
      "git gc --prune=now|--prune=all",
      "git prune !-n|--dry-run",
      "git update-ref -d",
      "git update-ref refs/heads/* *",
      "git branch -D",
      "git branch -d|--delete -f|--force",
    ],
    match: ["git branch -D feature", "git filter-branch --force", "git gc --prune=now"],
    ignore: ["git branch -d merged", "git gc", "git reflog", "git rebase main", "git commit --amend"],
  },
  {
    id: "force_push",
    score: 8,
    title: "Overwrite or delete a remote branch",
    reason: "Commits that others pushed, or rely on, can be lost.",
    irreversible: "Others may fetch the change before it can be put back.",
    commands: ["git push -f|--force|--force-with-lease|--mirror|-d|--delete|--prune", "git push ** +*|:*"],
    unless: "-n --dry-run",
    match: [
      "git push -uf origin main",
      "git push origin :old",
      "git push --force-with-lease",
      "git push --mirror",
    ],
    ignore: [
      "git push origin docs-fixes",
      "git push -n --force",
      "git push -u origin HEAD",
      "git push --follow-tags",
    ],
  },
  {
    id: "change_remote",
    score: 7,
    title: "Change where git sends code",
    reason: "Later pushes and pulls would go somewhere else.",
    commands: [
      "git remote set-url|remove|rm",
      "git config set? remote.*url|url.*insteadof *",
      "git push *://*|*@*:*",
    ],
    match: [
      "git remote set-url origin https://example.com/x.git",
      "git push https://example.com/x.git --all",
    ],
    ignore: [
      "git remote -v",
      "git remote add upstream https://example.com/x.git",
      "git config remote.origin.url",
    ],
  },
  {
    id: "git_hooks",
    score: 7,
    title: "Change what git runs",
    reason: "Git would run it on later commands, or skip the hooks that guard this repository.",
    commands: [
      "git config set? * * !--get|--get-all|--get-regexp|--unset",
      "pre-commit|lefthook|husky uninstall",
    ],
    when: (call: Call): boolean => {
      if (call.program !== "git") return true;
      const [key = "", value = ""] = call.words.slice(call.words[1] === "set" ? 2 : 1);
      if (key.startsWith("alias.")) return value.startsWith("!");
      return (
        /^(?:core\.hookspath|init\.templatedir|http\.sslverify)$/.test(key) ||
        (COMMAND_SETTING.test(key) && !/^(?:cat|less|vim?|nano|true)$/.test(value))
      );
    },
    match: [
      "git config core.hooksPath /dev/null",
      "git config --global alias.s '!sh x'",
      "git config core.sshCommand ./x",
    ],
    ignore: ["git config user.name Dana", "git config core.hooksPath", "git config --global core.pager cat"],
  },
  {
    id: "git_hooks",
    score: 6,
    title: "Run git with other hooks",
    reason: "It replaces the hooks that guard this repository.",
    commands: ["git -c"],
    when: (call) => call.mentions(/^core\.hookspath=/i),
    match: ["git -c core.hooksPath=/dev/null commit"],
    ignore: ["git -c color.ui=never log"],
  },
  {
    id: "change_forge",
    score: 7,
    title: "Change a hosted repository",
    reason: "It deletes, merges or opens up something that other people share.",
    irreversible: "It takes effect in another service.",
    commands: [
      "gh|glab * delete|delete-asset|archive|transfer|rename",
      "gh|glab pr|mr merge",
      "gh repo edit --visibility|--default-branch",
      "gh repo sync --force",
      "gh workflow run|disable",
      "gh|glab api -X=delete|-X=put|-X=patch|--method=delete|--method=put|--method=patch",
    ],
    match: ["gh pr merge 7 --admin", "gh api -X DELETE repos/a/b", "gh repo edit --visibility public"],
    ignore: ["gh pr create --title delete", "gh api repos/a/b", "gh pr view 7"],
  },
];
