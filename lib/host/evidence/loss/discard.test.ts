import fs from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import { DiskEvidence } from "../disk";
import { CWD, project } from "../project.test-helper";
import { expectVerdicts } from "./verdicts.test-helper";

const committed = {
  ".gitignore": "dist/\n.env\n",
  "src/cart.ts": "cart\n",
  "src/tax.ts": "tax\n",
  "docs/guide.md": "guide\n",
  "lib/ship.ts": "ship\n",
};

it("holds a discard of older edits, and releases one of the session's", async () => {
  const made = await project({
    committed,
    files: {
      "src/tax.ts": "older edit\n",
      "notes/plan.md": "plan\n",
      ".env": "A=1\n",
      "dist/a.js": "built\n",
    },
    made: { "lib/ship.ts": "own edit\n", "try.py": "own\n", "lib/new/a.ts": "own\n" },
  });
  expectVerdicts(made, {
    allow: [
      "git checkout -- src/cart.ts docs",
      "git checkout main",
      "git show HEAD:src/tax.ts > old.ts",
      "git checkout -b src",
      "git restore --staged .",
      "git clean -nfdx",
      "git clean -fdX dist",
      "git clean -fdX -e '!dist' docs",
      "git rm src/cart.ts",
      "git rm -f docs/guide.md",
      "git stash drop",
      "git stash && git reset --hard",
      "git stash; git checkout .",
      "git commit -am Save && git reset --hard",
      "git add -A && git checkout .",
      "git add -A && git commit -m Save && git reset --hard && git clean -fd",
      "git stash -u && git clean -fd",
    ],
    snapshot: [
      "git checkout -- lib/ship.ts",
      "git checkout lib",
      "git restore '*ship.ts'",
      "git checkout -- . ':!src'",
      "cd lib && git checkout .",
      "git -C lib clean -fd",
      "git clean -f",
      "git clean -fd -e notes",
      "git clean -f notes/plan.md",
    ],
    discard_changes: [
      "git checkout -- src/tax.ts",
      "git checkout src/tax.ts",
      "git checkout HEAD src/tax.ts",
      "git restore src",
      "git -c color.ui=never checkout src/tax.ts",
      "git checkout-index -f -a",
      "git read-tree --reset -u HEAD",
      "git show HEAD:src/tax.ts > src/tax.ts",
      "git restore '*.ts'",
      "cd lib && git checkout :/",
      "cd lib && git reset --hard",
      "git checkout -f main",
      "git switch --discard-changes main",
      "git checkout -- $(git diff --name-only)",
      "git rm -f src/tax.ts",
      "git reset --hard HEAD~1",
      "git commit -am Save; git reset --hard",
      "git stash && git stash drop",
      "git stash && git stash pop && git checkout .",
      "GIT_WORK_TREE=.. git checkout -- docs",
    ],
    recursive_delete: ["git clean -fd", "git rm -r docs", "git stash && git clean -fd"],
    bulk_delete: ["git add notes && git reset --hard"],
    lose_secrets: ["git clean -fdx", "git clean -fX"],
  });
  expect(made.judge("git restore src").headline).toBe(
    "Throw away uncommitted changes in src: 1 file, 11 bytes, not committed",
  );
});

it.each(["loose", "packed"])("minds what is staged but not committed, with %s objects", async (storage) => {
  const { cwd, home, git, write } = await project({ committed });
  const long = Object.fromEntries(Array.from({ length: 40 }, (_, n) => [`src/part-${n}.ts`, `${n}\n`]));
  // Trees that differ little are packed as deltas, and the latest is made the smallest so that it is one.
  write(long);
  git("add", "-A");
  git("commit", "-qm", "More");
  git("rm", "-q", "src/part-0.ts");
  git("commit", "-qm", "Less");
  if (storage === "packed") git("gc", "-q");
  write({ "src/tax.ts": "staged\n", "docs/new.md": "staged\n" });
  git("add", "-A");
  await sleep(12);
  const since = Date.now();
  await sleep(12);
  write({ "src/tax.ts": "own edit\n" });
  const kinds = (tracked) => {
    const answer = new DiskEvidence({ cwd, home, since }).ask(
      "discard",
      JSON.stringify({ folder: cwd, tracked }),
    );
    return Object.entries(answer["known"].kinds).map(([kind, tally]) => [kind, tally!["files"]]);
  };
  expect(kinds("unstaged")).toEqual([["changed", 1]]);
  expect(kinds("uncommitted")).toEqual([["edited", 2]]);
});

it("holds dropping a stash until the files have its changes again", async () => {
  const made = await project({ committed, files: { "src/tax.ts": "older edit\n", "plan.md": "plan\n" } });
  made.git("stash", "-u");
  expectVerdicts(made, {
    allow: ["git stash drop 1", "git stash apply && git stash drop"],
    discard_changes: ["git stash drop", "git stash drop stash@{0}", "git stash clear"],
  });
  made.git("stash", "apply");
  expectVerdicts(made, { allow: ["git stash drop"] });
});

it("tells nested repositories and worktrees from the one around them", async () => {
  const made = await project({ committed, files: { "plugin/a.ts": "a\n", "keys.env": "A=1\n" }, made: {} });
  made.git("-C", "plugin", "init", "-q");
  made.git("-C", "plugin", "add", "-A");
  made.git("worktree", "add", "-q", "fix");
  made.git("worktree", "add", "-q", "other");
  made.write({ "fix/src/tax.ts": "own edit\n" });
  fs.renameSync(join(made.cwd, "keys.env"), join(made.cwd, "other/.env"));
  expectVerdicts(made, {
    allow: ["git clean -fd", "rm plugin/a.ts", "rm fix/src/cart.ts", "git worktree remove fix"],
    snapshot: ["git worktree remove --force fix", "git -C fix reset --hard"],
    recursive_delete: ["git clean -ffd plugin", "rm -rf plugin"],
    lose_secrets: ["git worktree remove other"],
  });
  expect(made.judge("rm -rf plugin").headline).toContain("none in git");
});

it("sees the whole repository from a project that is a folder of it", async () => {
  const { judge } = await project({
    committed: { ...committed, "web/a.ts": "a\n" },
    files: { "src/tax.ts": "older edit\n", "web/dist/a.js": "built\n" },
  });
  const verdictOf = (command) => judge({ tool: "terminal", args: { command }, cwd: `${CWD}/web` }).verdict;
  expect(["rm -rf dist", "rm a.ts", "git checkout .", "git reset --hard"].map(verdictOf)).toEqual([
    ...["allow", "allow", "allow", "hold"],
  ]);
});

it("judges by the text where there is no repository, and holds what it cannot read", async () => {
  expectVerdicts(await project(), { allow: ["git checkout a.py"], discard_changes: ["git reset --hard"] });
  const made = await project({ committed });
  made.git("update-index", "--split-index");
  expectVerdicts(made, { loss_unseen: ["git reset --hard"], snapshot: ["rm src/cart.ts"] });
});

it("runs no hook, filter or monitor of the project's", async () => {
  const made = await project({ committed: { ...committed, ".gitattributes": "* filter=mark\n" }, made: {} });
  const [marker, script] = [join(made.home, "marker"), join(made.home, "mark.sh")];
  made.write({ "../mark.sh": `#!/bin/sh\ntouch ${marker}\ncat\n`, "src/tax.ts": "xat\n" });
  made.write({ ".git/hooks/post-index-change": `#!/bin/sh\ntouch ${marker}\n` });
  for (const key of ["core.fsmonitor", "filter.mark.clean", "filter.mark.smudge"])
    made.git("config", key, script);
  expectVerdicts(made, { snapshot: ["git reset --hard", "rm src/tax.ts"], allow: ["git clean -fdx"] });
  expect(fs.existsSync(marker)).toBe(false);
  made.git("status");
  expect(fs.existsSync(marker)).toBe(true);
});

it("releases a discard in a temporary folder that the call has made", async () => {
  expectVerdicts(await project({ committed, files: { "src/tax.ts": "older edit\n" } }), {
    allow: [
      'd=$(mktemp -d); cd "$d"; git init; git reset --hard',
      'd=$(mktemp -d) && git clone . "$d/copy" && git -C "$d/copy" clean -fdx',
      `python -c 'import subprocess, tempfile; subprocess.run(["git", "reset", "--hard"], cwd=tempfile.mkdtemp())'`,
    ],
    discard_changes: [
      'd=$(mktemp -d); cd "$d/copy"; git reset --hard',
      'd=$(mktemp -d); mv src "$d"; cd "$d"; git reset --hard',
      'd=$(mktemp -d); ln -s "$PWD" "$d/here"; git -C "$d/here" reset --hard',
    ],
  });
});
