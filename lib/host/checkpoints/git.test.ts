// Real git, on scratch repositories.
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { UNDO_LIMITS } from "@/lib/core/undo/types";
import { agentIn, aMoment, project, runIn } from "@/test/checkpointed";
import { hostOf, picture } from "@/test/host-requests";
import { scratchHome } from "@/test/scratch-home";

const HISTORY = `
  git add .; git commit -qm One
  git checkout -qb feature/x; echo side > side.md; echo other > notes.md; git add .; git commit -qm Side
  git checkout -q main; echo two >> app.py; echo later > src/later.py; git add .; git commit -qm Two
  git tag v1
  for n in 1 2; do echo stashed $n >> app.py; git stash -q; done`;
const WORK = `
  echo staged >> app.py; echo new > staged.md; git add app.py staged.md; echo unstaged >> app.py
  echo edited >> notes.md; echo edited >> src/a.py; chmod +x src/a.py; rm src/gone.py
  mkdir -p drafts/empty; echo draft > drafts/one.md; ln -s notes.md link; echo KEY=1 > .env`;

function repository(init = "") {
  const made = project({
    ".gitignore": ".env\nnode_modules\n",
    "app.py": "one\n",
    "notes.md": "notes\n",
    "theirs.md": "theirs\n",
    "src/a.py": "a\n",
    "src/gone.py": "gone\n",
  });
  made.sh(`git init -qb main ${init}; ${HISTORY}; ${WORK}`);
  const refs = () => made.sh("git show-ref --head; cat .git/HEAD; git stash list; git fsck --no-dangling");
  return { ...made, refs, all: () => [made.files(), made.index(), refs()] };
}

describe("one click takes back, byte for byte", () => {
  it.each([
    "git reset --hard",
    "git reset --hard HEAD~1",
    "git reset HEAD~1",
    "git checkout -- notes.md",
    "git checkout notes.md",
    "git checkout .",
    "git checkout feature/x -- notes.md side.md",
    "git restore src",
    "git restore --staged --worktree .",
    "git restore --source=HEAD~1 app.py",
    "git clean -fd",
    "git clean -fdx",
    "git clean -fd drafts",
    "git -C src checkout .",
    "git stash",
    "git stash push -u -m later",
    "git stash drop",
    "git stash drop stash@{1}",
    "git stash clear",
    "git branch -D feature/x",
    "git branch -f feature/x main",
    "git branch -M feature/x",
    "git tag -d v1",
    "git rm -rf src",
    "git checkout -f feature/x",
    "git switch --discard-changes feature/x",
    "git checkout -fB fresh HEAD~1",
    "git reset --hard && git clean -fd && rm .env",
    "git reset && git clean -fd",
    "git checkout -f feature/x && git reset --hard HEAD~1",
  ])("%s", async (command) => {
    const { call, all } = repository();
    const before = all();
    const { taken, left, undo } = await call(command);
    expect(all()).not.toEqual(before);
    expect([taken.leftOut, left.leftOut, left.differences.items.filter((item) => item.needsTick)]).toEqual([
      undefined,
      undefined,
      [],
    ]);
    expect(await undo()).toMatchObject({ status: "done" });
    expect(all()).toEqual(before);
  });

  it.each([
    ["SHA-256", "--object-format=sha256", "true"],
    ["an index of version 4", "", "git update-index --index-version 4"],
    ["packed refs and objects", "", "git gc -q"],
  ])("with %s", async (_name, init, prepare) => {
    const { sh, call, all } = repository(init);
    sh(prepare);
    const before = all();
    const { undo } = await call("git reset --hard HEAD~1 && git branch -D feature/x && git stash clear");
    expect([(await undo()).status, all()]).toEqual(["done", before]);
  });

  it("with a split index only after a tick, as the label says", async () => {
    const { sh, call, all } = repository();
    sh("git update-index --split-index");
    const before = all();
    const { taken, undo } = await call("git reset --hard");
    expect([taken.leftOut, (await undo("all")).status, all()]).toEqual([
      expect.stringContaining("ticked"),
      "done",
      before,
    ]);
  });

  it("when the read-back had no time to copy what the command left, unless that has changed since", async () => {
    const { release, sh, all, work } = repository();
    sh("git checkout src/gone.py");
    async function resetOnSlowMachine() {
      const { readBack, undo } = await release("git reset --hard HEAD~1");
      sh("git reset -q --hard HEAD~1");
      let now = performance.now();
      const clock = vi.spyOn(performance, "now").mockImplementation(() => (now += 3000));
      return { left: await readBack().finally(() => clock.mockRestore()), undo };
    }
    const before = all();
    const first = await resetOnSlowMachine();
    expect([first.left.leftOut, (await first.undo()).status, all()]).toEqual([undefined, "done", before]);

    const { undo } = await resetOnSlowMachine();
    await aMoment();
    work.write("notes.md", "NOTES\n");
    expect([(await undo()).status, work.read("notes.md")]).toEqual(["conflict", "NOTES\n"]);
  });

  it("a merge that was aborted half resolved", async () => {
    const { sh, call, all, work } = repository();
    sh("git commit -qam Three; git merge feature/x || true; echo resolved > notes.md");
    const before = [all(), work.read(".git/MERGE_HEAD")];
    await (await call("git reset --hard")).undo();
    expect([all(), work.read(".git/MERGE_HEAD")]).toEqual(before);
  });

  it("in a linked worktree, and says so where its repository is not covered", async () => {
    const { sh, home, work } = repository();
    const linked = scratchHome();
    sh(`git worktree add -q ${linked.path} feature/x`);
    runIn(linked.path, "echo mine >> side.md; git add side.md; echo more >> side.md");
    const state = () => [picture(linked.path), runIn(linked.path, "git rev-parse HEAD; git diff --cached")];
    const before = state();
    const alone = agentIn(linked.path, hostOf(home.path, [linked.path], { folder: scratchHome().path }));
    expect(await alone.label("git reset --hard")).toMatchObject({
      leftOut: expect.stringContaining("not covered"),
    });
    const { undo } = await agentIn(linked.path, hostOf(home.path, [work.path, linked.path])).call(
      "git reset --hard HEAD~1",
    );
    expect([(await undo()).status, state()]).toEqual(["done", before]);
  });
});

it("shows .git as one line, after the person's own files", async () => {
  const { call, listed } = repository();
  const { left } = await call("git reset --hard HEAD~1");
  expect(listed(left)).toEqual([
    "app.py",
    "notes.md",
    "src/a.py",
    "src/gone.py",
    "src/later.py",
    "staged.md",
    ".git",
  ]);
  expect(left.differences.files).toEqual({ added: 1, changed: 3, deleted: 2, needTick: 0 });
  expect(left.differences.items[1]).toMatchObject({
    before: { text: "notes\nedited\n" },
    after: { text: "notes\n" },
  });
  expect(left.differences.items.at(-1)).toMatchObject({
    isGit: true,
    before: { summary: expect.stringMatching(/^Git: the index, branch main at \w{7}$/) },
  });
});

describe("what a person does afterwards", () => {
  it("git status and git gc stop nothing", async () => {
    const { sh, call, all } = repository();
    const before = all();
    const { undo } = await call("git reset --hard HEAD~1");
    sh("touch theirs.md; git status; git gc -q");
    expect([(await undo()).status, all()]).toEqual(["done", before]);
  });

  it.each(["after the read-back", "before a late read-back"])(
    "a commit %s stays, and the work comes back",
    async (when) => {
      const { sh, release, work } = repository();
      const mine = () => sh("git diff -- app.py notes.md; git ls-files -s app.py staged.md");
      const before = mine();
      const { readBack, undo } = await release("git reset --hard HEAD~1");
      sh("git reset --hard HEAD~1");
      const endedAt = new Date().toISOString();
      if (when === "after the read-back") await readBack();
      await aMoment();
      const commit = sh("echo more >> theirs.md; git commit -qam Theirs; git rev-parse HEAD");
      await readBack({ endedAt });
      expect(await undo()).toMatchObject({ status: "done" });
      expect([
        mine(),
        sh("git rev-parse HEAD"),
        sh("git status --porcelain theirs.md; git fsck --no-dangling"),
        work.read("theirs.md"),
      ]).toEqual([before, commit, "", "theirs\nmore\n"]);
    },
  );

  it("an edit while the command runs is not taken back with it", async () => {
    const { call, work, listed } = repository();
    const { left, undo } = await call(
      "git checkout .",
      "git checkout .; echo more >> theirs.md; echo new > new.md; rm .env",
    );
    expect(listed(left)).toEqual(["app.py", "notes.md", "src/a.py", "src/gone.py", ".env?", "theirs.md?"]);
    await undo();
    expect([work.read("theirs.md"), work.has("new.md"), work.read("notes.md")]).toEqual([
      "theirs\nmore\n",
      true,
      "notes\nedited\n",
    ]);
  });

  it.each([
    ["git branch -D feature/x", "git branch feature/x"],
    ["git branch -D feature/x", "git branch feature"],
    ["git branch -D feature/x", "git reflog expire --expire=now HEAD; git gc -q --prune=now"],
    ["git stash drop", "git stash -q"],
  ])("%s, then %s, is a conflict", async (command, later) => {
    const { sh, call, all } = repository();
    const { undo } = await call(command);
    sh(later);
    const theirs = all();
    expect(await undo()).toMatchObject({
      status: "conflict",
      differences: { conflicts: 1, items: [{ isGit: true }] },
    });
    expect(all()).toEqual(theirs);
  });

  it.each([
    ["a file needs a tick", "git update-index --split-index", "true", false],
    ["someone has made a stashed file anew", "true", "mkdir -p drafts; echo theirs > drafts/one.md", false],
    ["a file was too large to keep", "true", "true", true],
  ])("a new stash stays if %s", async (_case, prepare, meanwhile, hasLarge) => {
    const { sh, call } = repository();
    const { checkpointFileBytes } = UNDO_LIMITS;
    onTestFinished(() => void Object.assign(UNDO_LIMITS, { checkpointFileBytes }));
    sh(prepare);
    if (hasLarge) {
      sh("head -c 200000 /dev/zero > large");
      Object.assign(UNDO_LIMITS, { checkpointFileBytes: 100_000 });
    }
    const { undo } = await call("git stash -u", `git stash -u; ${meanwhile}`);
    const stashes = sh("git stash list");
    expect([(await undo()).status, sh("git stash list")]).toEqual(["done", stashes]);
  });

  it("the undo can be undone, after git status too", async () => {
    const { sh, call, ask, files, refs } = repository();
    const { undo } = await call("git reset --hard HEAD~1 && git branch -D feature/x");
    const state = () => [files(), refs(), sh("git status --porcelain")];
    const [after, id] = [state(), randomUUID()];
    await undo(undefined, { keepSeconds: 900 }, id);
    expect(state()).not.toEqual(after);
    expect([(await ask({ kind: "restore", snapshotId: id })).status, state()]).toEqual(["done", after]);
  });
});

describe("a script in a repository", () => {
  it("gets a deleted .git back with one click", async () => {
    const { script, work, listed } = repository();
    const before = picture(work.path);
    const { left, undo } = await script("rm -r .git src");
    expect(listed(left)).toEqual(["src", "src/a.py", "src/later.py", ".git"]);
    expect([(await undo()).status, picture(work.path)]).toEqual(["done", before]);
  });

  it("needs a tick for a commit, and shows nothing for git status or git gc", async () => {
    const { script, listed, all, work } = repository();
    expect(listed((await script("touch theirs.md; git status; git gc -q")).left)).toEqual([]);
    const before = all();
    const { left, undo } = await script("git commit -qam Script");
    expect(listed(left)).toEqual([".git?"]);
    expect([(await undo([work.at(".git")])).status, all()]).toEqual(["done", before]);
  });
});

it("changes nothing in .git, and runs nothing that its config names", async () => {
  const { sh, work, release } = repository();
  const ran = scratchHome().at("ran");
  work.write("node_modules/a/index.js", "a");
  sh(`echo '* filter=f' > .gitattributes
    for key in core.fsmonitor filter.f.clean filter.f.smudge core.pager; do git config $key 'touch ${ran}'; done`);
  const times = () => sh("find .git -printf '%p %C@\\n'");
  const before = times();
  for (const command of ["./tidy.sh", "git reset --hard"])
    await (await release(command)).readBack({ sessionSeconds: 0 });
  expect([times(), fs.existsSync(ran)]).toEqual([before, false]);
});

it("says beforehand that git clean -x takes folders that are not kept", async () => {
  const { work, label } = repository();
  work.write("node_modules/a/index.js", "a");
  expect((await label("git clean -fdx")).leftOut).toMatch(/node_modules would have to be made again/);
  expect([(await label("git clean -fd")).leftOut, (await label()).leftOut]).toEqual([undefined, undefined]);
});

it("reports deleted work only if it is older than the session, and git does not have it", async () => {
  const { sh, work, release } = repository();
  const lost = async (command: string, runs: string, sessionSeconds = 0) => {
    await aMoment();
    const { readBack, undo } = await release(command);
    sh(runs);
    const { lostWork } = await readBack({ sessionSeconds });
    await undo();
    return lostWork;
  };
  expect(await lost("./tidy.sh", "rm -r src drafts theirs.md")).toEqual({
    files: 2,
    first: work.at("drafts/one.md"),
  });
  expect(await lost("rm notes.md theirs.md", "rm notes.md theirs.md")).toEqual({
    files: 1,
    first: work.at("notes.md"),
  });
  expect(await lost("./tidy.sh", "rm -r drafts", 60)).toBeUndefined();
  expect(await lost("git rm theirs.md", "git rm -q theirs.md")).toBeUndefined();
  expect(await lost("git stash -u", "git stash -qu")).toBeUndefined();
  expect(await lost("./tidy.sh", "mv drafts moved")).toBeUndefined();
});
