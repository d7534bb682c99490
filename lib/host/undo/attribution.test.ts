// From a call's text to its undo, while a person works in the same folder. No command is run: the tests make its changes.
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { afterEach, describe, expect, it, vi } from "vitest";
import { DEFAULT_POLICY } from "@/lib/core/policy";
import { assess } from "@/lib/core/risk/assess";
import { sha256 } from "@/lib/core/sha256";
import { planFileUndo } from "@/lib/core/undo/plan";
import { hostOf, picture, workplace } from "@/test/host-requests";
import { scratchHome, skillText } from "@/test/scratch-home";

afterEach(() => vi.restoreAllMocks());

function placesOf(what, cwd) {
  const call = { ...(typeof what === "string" ? { tool: "terminal", args: { command: what } } : what), cwd };
  return planFileUndo(call, assess(call, DEFAULT_POLICY)).places;
}

function project(contents = {}) {
  const place = workplace(contents);
  const { work, ask } = place;
  async function release(what) {
    const snapshotId = randomUUID();
    const taken = await ask({
      kind: "snapshot",
      snapshotId,
      places: placesOf(what, work.path),
      keepSeconds: 900,
    });
    expect(taken.status).toBe("done");
    return {
      snapshotId,
      readBack: (endedAt?: string) => ask({ kind: "read_back", snapshotId, keepSeconds: 900, endedAt }),
      undo: async () => (await ask({ kind: "restore", snapshotId })).status,
    };
  }
  const remove = (...names) => names.forEach((name) => fs.rmSync(work.at(name), { recursive: true }));
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=Dana", "-c", "user.email=dana@example.com", ...args], {
      cwd: work.path,
      encoding: "utf8",
      env: { PATH: process.env.PATH, NODE_ENV: "test" },
    });
  const modeOf = (name) => fs.statSync(work.at(name)).mode & 0o777;
  const files = () => Object.fromEntries(Object.entries(work.tree([""])).filter(([, text]) => text !== null));
  return { ...place, release, remove, git, modeOf, files };
}

const writeFile = (path, content) => ({ tool: "write_file", args: { path, content } });

describe("in a git project, while a person edits, adds and commits", () => {
  function repository() {
    const made = project({ "app.py": "one", "app.pyc": "compiled", "lib/util.pyc": "util", "old.txt": "" });
    made.git("init", "-q");
    made.git("add", "app.py", "old.txt");
    made.git("commit", "-qm", "First");
    function personWorks() {
      made.work.write("app.py", "two");
      made.work.write("docs/new.md", "new");
      made.remove("old.txt");
      made.git("add", "app.py", "docs", "old.txt");
      made.git("commit", "-qm", "Second");
    }
    function expectTheirWork() {
      const { work, git } = made;
      expect([work.read("app.py"), work.read("docs/new.md"), work.has("old.txt")]).toEqual([
        "two",
        "new",
        false,
      ]);
      expect([git("log", "--format=%s"), git("log", "-g", "--format=%s")]).toEqual(
        Array(2).fill("Second\nFirst\n"),
      );
    }
    return { ...made, personWorks, expectTheirWork };
  }

  it("find -delete: brings back only what matches", async () => {
    const { work, release, remove, personWorks, expectTheirWork } = repository();
    const call = await release("find . -name '*.pyc' -delete");
    remove("app.pyc", "lib/util.pyc");
    personWorks();
    const left = await call.readBack();
    expect([left, await call.undo()]).toEqual([
      { status: "done", differences: expect.objectContaining({ total: 2 }) },
      "done",
    ]);
    expect([work.read("app.pyc"), work.read("lib/util.pyc")]).toEqual(["compiled", "util"]);
    expectTheirWork();
  });

  it.each(["before", "after"])(
    "chmod -R: puts back only modes, with their work %s the outcome",
    async (when) => {
      const { work, release, modeOf, personWorks, expectTheirWork } = repository();
      const shared = ["app.py", "old.txt", "lib", ".git/index"];
      for (const name of shared) fs.chmodSync(work.at(name), modeOf(name) | 0o022);
      const call = await release("chmod -R go-w .");
      for (const name of shared) fs.chmodSync(work.at(name), modeOf(name) & ~0o022);
      fs.chmodSync(work.at("app.pyc"), 0o755);
      if (when === "before") personWorks();
      await call.readBack();
      if (when === "after") personWorks();
      expect(await call.undo()).toBe("done");
      expect(["app.py", "lib", "app.pyc"].map(modeOf)).toEqual([0o666, 0o777, 0o755]);
      expectTheirWork();
    },
  );
});

describe("beside a person's changes", () => {
  const FILES = { a: "a", "src/b": "b", "dir/theirs": "old", "dir/spare": "spare" };
  const THEIRS = { a: "a", "src/b": "b", "dir/theirs": "edited", "dir/added": "added" };

  it.each([
    ["cp a dir", { "dir/a": "a" }, []],
    ["cp -r src/. dir", { "dir/b": "b" }, []],
    ["mv src dir", { "dir/src/b": "b" }, ["src"]],
    ["touch src/c; mv src/* dir", { "dir/b": "b", "dir/c": "" }, ["src/b"]],
    ["touch src/c; cp -r src/. dir", { "src/c": "", "dir/b": "b", "dir/c": "" }, []],
    ["mkdir out && cp a out && sed -i s/a/x/ out/*", { "out/a": "x" }, []],
    ["mv src new; echo x > new/b", { "new/b": "x\n" }, ["src"]],
    ["mkdir -p dir/x/y && touch dir/x/y/z", { "dir/x/y/z": "" }, []],
    ["mv a t; mv src/b a; mv t src/b", { a: "b", "src/b": "a" }, []],
    ["rm a; touch a", { a: "" }, []],
    ["sed -i.bak s/a/x/ a", { a: "x", "a.bak": "a" }, []],
    ["find . -type f ! -path './dir/*' -delete", {}, ["a", "src/b"]],
    ["truncate -s 0 a; find . -empty -delete", {}, ["a"]],
    ["rmdir dir; rm a", {}, ["a"]],
  ])("%s is taken back whole, and nothing else", async (command, written, removed) => {
    const { work, release, remove } = project(FILES);
    const call = await release(command);
    for (const [name, content] of Object.entries(written)) work.write(name, content);
    remove(...removed, "dir/spare");
    work.write("dir/theirs", "edited");
    work.write("dir/added", "added");
    expect([await call.readBack(), await call.undo()]).toEqual([
      { status: "done", differences: expect.anything() },
      "done",
    ]);
    expect(picture(work.path)).toEqual(picture(scratchHome(THEIRS).path));
  });

  it.each([
    ["mkdir -p new/sub", {}],
    ["cp -r src new", { "new/b": "b" }],
    [writeFile("new/sub/a", "agent"), { "new/sub/a": "agent" }],
  ])("%j leaves the folder that it made, once that holds their file", async (what, written) => {
    const { work, release, files } = project({ "src/b": "b" });
    const call = await release(what);
    fs.mkdirSync(work.at(Object.keys(written)[0] === "new/b" ? "new" : "new/sub"), { recursive: true });
    for (const [name, content] of Object.entries(written)) work.write(name, content);
    work.write("new/early", "theirs");
    await call.readBack();
    work.write("new/late", "theirs");
    expect(await call.undo()).toBe("done");
    expect([files(), work.has("new/sub")]).toEqual([
      { "src/b": "b", "new/early": "theirs", "new/late": "theirs" },
      false,
    ]);
  });

  it("rm -r: leaves and names a file that was made again, and brings the rest back beside it", async () => {
    const { work, release, remove, files } = project({ "d/again": "old", "d/sub/b": "b" });
    const call = await release("rm -r d");
    remove("d");
    work.write("d/again", "theirs");
    expect(await call.readBack()).toMatchObject({ leftOut: expect.stringContaining(work.at("d/again")) });
    expect([await call.undo(), files()]).toEqual(["done", { "d/again": "theirs", "d/sub/b": "b" }]);
  });

  it("rm -r: brings files back into a folder that was made again after the outcome", async () => {
    const { work, release, remove, files } = project({ "d/a": "a" });
    const call = await release("rm -r d");
    remove("d");
    await call.readBack();
    work.write("d/new", "theirs");
    expect([await call.undo(), files()]).toEqual(["done", { "d/a": "a", "d/new": "theirs" }]);
  });

  it.each([
    ["touch f", ""],
    ["cp a f", "a"],
    ["mv a f", "a"],
    ["mv a t; mv t f", "a"],
    ["echo one two > f", "one two\n"],
    [writeFile("f", "agent"), "agent"],
  ])("%j does not take their edit for its own, however soon it came", async (what, content) => {
    const { work, release } = project({ a: "a" });
    const call = await release(what);
    work.write("f", `${content} and theirs`);
    expect(await call.readBack()).toMatchObject({ leftOut: expect.stringContaining(work.at("f")) });
    await call.undo();
    expect(work.read("f")).toBe(`${content} and theirs`);
  });

  it("write_file: knows its content with the file's line ends and mark, and leaves their chmod", async () => {
    const { work, release, modeOf } = project({ f: "\uFEFFold\r\n" });
    const call = await release(writeFile("f", "new\n"));
    work.write("f", "\uFEFFnew\r\n");
    await call.readBack();
    fs.chmodSync(work.at("f"), 0o600);
    expect([await call.undo(), work.read("f"), modeOf("f")]).toEqual(["done", "\uFEFFold\r\n", 0o600]);
  });

  it("skill_manage: takes back one file of the skill", async () => {
    const home = scratchHome({ "skills/fees/SKILL.md": skillText("fees"), "skills/fees/notes.md": "old" });
    const call = {
      tool: "skill_manage",
      args: { action: "patch", name: "fees", old_string: "2 days", new_string: "a week" },
    };
    const { undo } = await hostOf(home.path, []).act(placesOf(call, "/"), () => {
      home.write("skills/fees/SKILL.md", skillText("fees").replace("2 days", "a week"));
      for (const name of ["notes.md", "added.md"]) home.write(`skills/fees/${name}`, "new");
    });
    await undo();
    expect(Object.values(home.tree(["skills/fees"])).sort()).toEqual([skillText("fees"), "new", "new"]);
  });

  it("tells the console of a skill's file whose mode alone went back", async () => {
    const home = scratchHome({ "skills/fees/run.sh": "run" });
    const { undo } = await hostOf(home.path, []).act(placesOf("chmod +x skills/fees/run.sh", home.path), () =>
      fs.chmodSync(home.at("skills/fees/run.sh"), 0o755),
    );
    const hash = sha256("run");
    expect((await undo()).tracked).toEqual([{ path: "skills/fees/run.sh", before: hash, after: hash }]);
  });

  it("keeps what they write in the instant in which the undo removes a folder", async () => {
    const { work, release, files } = project();
    const call = await release(writeFile("new/a", "agent"));
    work.write("new/a", "agent");
    await call.readBack();
    const rename = fs.renameSync;
    vi.spyOn(fs, "renameSync").mockImplementation((from, to) => {
      if (String(from).endsWith("/new")) work.write("new/theirs", "theirs");
      rename(from, to);
    });
    expect([await call.undo(), files()]).toEqual(["refused", { "new/a": "agent", "new/theirs": "theirs" }]);
  });
});

describe("calls that are released together", () => {
  it("can each be undone, and their new folder goes with the last", async () => {
    const { work, release, files } = project();
    const names = ["new/a", "new/b", "new/c"];
    const calls = await Promise.all(names.map((name) => release(writeFile(name, name))));
    for (const name of names) work.write(name, name);
    for (const call of calls) await call.readBack();
    expect([await calls[2].undo(), files()]).toEqual(["done", { "new/a": "new/a", "new/b": "new/b" }]);
    expect([await calls[0].undo(), files()]).toEqual(["done", { "new/b": "new/b" }]);
    expect([await calls[1].undo(), picture(work.path)]).toEqual(["done", {}]);
  });

  it("can each be undone where they make different kinds of change to one folder", async () => {
    const { work, release, remove, files, modeOf } = project({ "a.pyc": "", b: "", c: "" });
    const commands = ["find . -name '*.pyc' -delete", "chmod -R o-r .", "rm b", "echo x > c"];
    const calls = await Promise.all(commands.map(release));
    remove("a.pyc", "b");
    fs.chmodSync(work.at("c"), 0o640);
    work.write("c", "x\n");
    for (const call of calls) await call.readBack();
    for (const call of calls) expect(await call.undo()).toBe("done");
    expect([files(), modeOf("c")]).toEqual([{ "a.pyc": "", b: "", c: "" }, 0o644]);
  });

  it("cannot take back each other's edits to one file", async () => {
    const { work, release } = project({ f: "" });
    const calls = [await release("echo a >> f"), await release("echo b >> f")];
    work.write("f", "a\nb\n");
    for (const call of calls.toReversed()) await call.readBack();
    for (const call of calls) expect(await call.undo()).toBe("refused");
  });
});

describe("a read-back that comes late", () => {
  const later = (seconds) => vi.spyOn(Date, "now").mockReturnValue(Date.now() + seconds * 1000);
  const earlier = (seconds) => later(-seconds);

  it("goes by the call's end, as its adapter tells it", async () => {
    const { work, release, files } = project({ a: "a", b: "b" });
    const call = await release("sed -i s/./x/ a b");
    for (const name of ["a", "b"]) work.write(name, "x");
    const endedAt = new Date().toISOString();
    await sleep(30);
    work.write("b", "theirs");
    later(600);
    expect(await call.readBack(endedAt)).toMatchObject({ leftOut: expect.stringContaining(work.at("b")) });
    expect([await call.undo(), files()]).toEqual(["done", { a: "a", b: "theirs" }]);
  });

  it.each([
    ["no end is told", undefined],
    ["the end is told by a clock that is ahead", new Date(Date.now() + 3_600_000).toISOString()],
  ])("takes back only what it can recognise, after an outage, if %s", async (_name, endedAt) => {
    const { work, runner, release, remove, files } = project({ a: "a", gone: "gone" });
    const call = await release("sed -i s/a/x/ a; rm gone; echo x > new");
    remove("gone");
    work.write("new", "x\n");
    work.write("a", "x, and theirs");
    runner.reconnected();
    await call.readBack(endedAt);
    expect([await call.undo(), files()]).toEqual(["done", { a: "x, and theirs", gone: "gone" }]);
  });

  it("leaves an edit that is dated before the call, as after the clock was set back", async () => {
    const { work, release } = project({ a: "a" });
    later(60);
    const call = await release("sed -i s/a/x/ a");
    const endedAt = new Date(Date.now()).toISOString();
    work.write("a", "x, and theirs");
    later(600);
    await call.readBack(endedAt);
    await call.undo();
    expect(work.read("a")).toBe("x, and theirs");
  });

  it.each([
    ["long after its release, with no end told", 0, false, "theirs"],
    ["in the middle of a long call", 60, true, "theirs"],
    ["as a long call ended", 0, true, "a"],
  ])("judges a change made %s", async (_name, seconds, isTold, expected) => {
    const { work, release } = project({ a: "a" });
    earlier(60);
    const call = await release("sed -i s/a/x/ a; sleep 60");
    vi.restoreAllMocks();
    work.write("a", "theirs");
    later(seconds);
    await call.readBack(isTold ? new Date(Date.now()).toISOString() : undefined);
    await call.undo();
    expect(work.read("a")).toBe(expected);
  });
});

describe("modification times", () => {
  const THEN = new Date("2020-02-03T04:05:06.123Z");

  it("come back with files, folders and links, and after a touch", async () => {
    const { work, release, remove } = project({ "d/sub/a": "a", edited: "old", touched: "same" });
    fs.symlinkSync("sub", work.at("d/link"));
    const names = ["d/sub/a", "d/sub", "d/link", "d", "edited", "touched"];
    for (const name of names) fs.lutimesSync(work.at(name), THEN, THEN);
    const times = () => names.map((name) => fs.lstatSync(work.at(name)).mtimeMs);
    const before = times();
    const call = await release("rm -r d; echo new > edited; touch touched");
    remove("d");
    work.write("edited", "new\n");
    fs.utimesSync(work.at("touched"), new Date(), new Date());
    await call.readBack();
    expect([await call.undo(), times()]).toEqual(["done", before]);
  });

  it("stay as a person's later edit left them", async () => {
    const { work, release } = project({ touched: "same" });
    fs.utimesSync(work.at("touched"), THEN, THEN);
    const call = await release("touch touched");
    fs.utimesSync(work.at("touched"), 1_700_000_000, 1_700_000_000);
    await call.readBack();
    work.write("touched", "theirs");
    const { mtimeMs } = fs.statSync(work.at("touched"));
    expect([await call.undo(), fs.statSync(work.at("touched")).mtimeMs]).toEqual(["done", mtimeMs]);
  });
});
