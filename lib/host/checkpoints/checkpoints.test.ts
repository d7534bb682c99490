import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { afterEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { UNDO_LIMITS } from "@/lib/core/undo/types";
import { agentIn, aMoment, project } from "@/test/checkpointed";
import { hostOf, picture } from "@/test/host-requests";
import { scratchHome } from "@/test/scratch-home";
import { snapshotFolder } from "../companion/folder";

afterEach(() => vi.restoreAllMocks());

const FILES = { "notes.md": "notes\n", "data/a.csv": "a\n", "data/b.csv": "b\n", ".env": "KEY=1\n" };
const leftOut = (words: string) => ({ status: "done", leftOut: expect.stringContaining(words) });

describe("a script", () => {
  it("gets back what rm -r took: bytes, modes, links, odd names, a large file and a nested repository", async () => {
    const { work, sh, script } = project(FILES);
    fs.writeFileSync(Buffer.concat([Buffer.from(work.at("data/")), Buffer.from([0xff, 0x0a])]), "odd");
    work.write("data/large", Buffer.alloc(5 * 2 ** 20, "large"));
    sh("mkdir data/empty; ln -s /nowhere data/link; chmod 600 data/a.csv; git init -q data/inner");
    const before = picture(work.path);
    const { undo } = await script("rm -r data .env");
    expect([(await undo()).status, picture(work.path)]).toEqual(["done", before]);
  });

  it("is covered although someone has emptied the store to free the disk", async () => {
    const { work, script, store } = project(FILES);
    await sleep(50);
    await script("true");
    fs.rmSync(snapshotFolder(store.companion), { recursive: true });
    const before = picture(work.path);
    const { taken, undo } = await script("rm -r data");
    expect([taken.leftOut, (await undo()).status, picture(work.path)]).toEqual([undefined, "done", before]);
  });

  it.each([
    ["./tidy.sh", "cp .env kept.txt"],
    ["./tidy.sh", "mv .env kept.txt"],
    ["cp .env kept.txt", "cp .env kept.txt"],
    ["mv .env kept.txt", "mv .env kept.txt"],
  ])("sends no text of a credential file under another name: %s, %s", async (command, runs) => {
    const { call, ask, listed } = project(FILES);
    const { snapshotId, left, undo } = await call(command, runs);
    expect(listed(left).join()).toContain("kept.txt");
    const sent = [left, await ask({ kind: "compare", snapshotId }), await undo("all", { keepSeconds: 900 })];
    expect(JSON.stringify(sent)).not.toContain("KEY=");
  });

  it("lists what was changed or added, with its text, and takes it back only when ticked", async () => {
    const { work, script, listed, files } = project(FILES);
    const before = files();
    const { left, undo } = await script(
      "rm data/a.csv; echo more >> notes.md; echo KEY=2 > .env; mkdir out; echo 1 > out/1; echo 2 > out/2",
    );
    expect(listed(left)).toEqual(["data/a.csv", ".env?", "notes.md?", "out?", "out/1?", "out/2?"]);
    expect(left.differences.files).toEqual({ added: 2, changed: 2, deleted: 1, needTick: 4 });
    expect(left.differences.items[2]).toMatchObject({
      before: { text: "notes\n" },
      after: { text: "notes\nmore\n" },
    });
    expect(JSON.stringify(left)).not.toContain("KEY=");

    const first = [work.at("out/1")];
    await undo(first);
    expect([work.read("data/a.csv"), work.read("notes.md"), fs.readdirSync(work.at("out"))]).toEqual([
      "a\n",
      "notes\nmore\n",
      ["2"],
    ]);
    expect(await undo([], { restored: [first] })).toMatchObject({ status: "refused" });
    expect([(await undo("all", { restored: [first] })).status, files()]).toEqual(["done", before]);
  });

  it("gets back the workspace itself", async () => {
    const { work, script } = project(FILES);
    const state = () => [picture(work.path), fs.statSync(work.path).mode];
    const before = state();
    const { undo } = await script(() => fs.rmSync(work.path, { recursive: true }));
    // Other tests change the folder above, which dates this deletion.
    expect([(await undo("all")).status, state()]).toEqual(["done", before]);
  });

  it("has its undo undone, and that in turn", async () => {
    const { script, ask, files } = project(FILES);
    const before = files();
    const { undo } = await script("rm -r data; echo more >> notes.md; echo new > new.md");
    const [after, first, second] = [files(), randomUUID(), randomUUID()];
    expect(await undo("all", { keepSeconds: 900 }, first)).toMatchObject({
      kept: { differences: { total: 5 } },
    });
    await ask({ kind: "restore", snapshotId: first, keepSeconds: 900 }, second);
    expect(files()).toEqual(after);
    await ask({ kind: "restore", snapshotId: second });
    expect(files()).toEqual(before);
  });

  it("beside named paths needs no tick for those", async () => {
    const { call, listed } = project(FILES);
    const { left } = await call(
      "cp data/a.csv notes.md; ./tidy.sh",
      "cp data/a.csv notes.md; echo c > data/b.csv",
    );
    expect(listed(left)).toEqual(["notes.md", "data/b.csv?"]);
  });

  it("is not fooled by a change that keeps a file's size and times", async () => {
    const { work, script, files } = project(FILES);
    const real = fs.lstatSync;
    const second = Math.floor(Date.now() / 1000) * 1000;
    vi.spyOn(fs, "lstatSync").mockImplementation((...args) => {
      const stats = real(...args);
      return stats && Object.assign(stats, { mtimeMs: second, ctimeMs: second });
    });
    await script("true");
    work.write("notes.md", "NOTES\n");
    const before = files();
    await (await script("rm notes.md")).undo();
    expect(files()).toEqual(before);
  });

  it("reads only what changed, after a restart too", async () => {
    const { home, work, runner } = project(FILES);
    await sleep(60);
    await runner.beginCheckpoint(home.path, work.at("data"));
    work.write("notes.md", "changed");
    const opened = vi.spyOn(fs, "openSync");
    await agentIn(work.path, hostOf(home.path, [work.path])).release();
    const names = opened.mock.calls.flatMap(([path]) => /[^/]*\.(?:md|csv|env)$/.exec(String(path)) ?? []);
    expect(names).toEqual(["notes.md"]);
  });
});

describe("what is kept", () => {
  it("leaves out only folders with a usual name that git ignores and tracks nothing in", async () => {
    const names = [
      "node_modules/a",
      "dist/a",
      "build/tracked",
      "build/beside",
      "out/a",
      "uploads/a",
      "env/key",
    ];
    const { work, sh, script } = project({
      ".gitignore": "node_modules\n/dist/\nbuild\nuploads\nenv\n",
      ...Object.fromEntries(names.map((name) => [name, name])),
    });
    sh("git init -q; git add -f build/tracked");
    const { left, undo } = await script("rm -r node_modules dist build out uploads env");
    expect(left.leftOut).toMatch(/dist and 1 other path, of which no copy was kept/);
    await undo();
    expect(names.filter((name) => !work.has(name))).toEqual(["node_modules/a", "dist/a"]);
  });

  it("without git, leaves out only what shows its maker", async () => {
    const names = ["package.json", "node_modules/a", ".venv/pyvenv.cfg", "build/a"];
    const { work, script } = project(Object.fromEntries(names.map((name) => [name, name])));
    await (await script("rm -r package.json node_modules .venv build")).undo();
    expect(names.filter((name) => work.has(name))).toEqual(["package.json", "build/a"]);
  });

  it("never copies the agent's credentials or the store itself", async () => {
    const work = scratchHome({ ".hermes/.env": "SECRET", "notes.md": "notes" });
    const host = hostOf(work.at(".hermes"), [work.path], { folder: work.at("companion") });
    const { left } = await agentIn(work.path, host).script("rm notes.md");
    const kept = Object.values(picture(work.at("companion"))).join();
    expect([left.differences.total, kept.includes("notes"), kept.includes("SECRET")]).toEqual([
      1,
      true,
      false,
    ]);
  });
});

describe("an SQLite database", () => {
  const DATABASE = { "app.db": "pages", "app.db-wal": "log", "app.db-shm": "map" };

  it("comes back whole with one click if all of it was deleted", async () => {
    const { script, files } = project(DATABASE);
    const before = files();
    await (await script("rm app.db*")).undo();
    expect(files()).toEqual(before);
  });

  it("never gets an old log beside newer pages", async () => {
    const { work, script, listed, files } = project(DATABASE);
    const before = files();
    const { left, undo } = await script("echo log >> app.db; rm app.db-wal app.db-shm");
    expect(listed(left)).toEqual(["app.db?", "app.db-shm?", "app.db-wal?"]);
    await undo([work.at("app.db-wal")]);
    expect(files()).toEqual(before);
  });

  it("is in conflict once a log has been begun beside it", async () => {
    const { work, script } = project({ "app.db": "pages" });
    const { undo } = await script("echo more >> app.db");
    await aMoment();
    work.write("app.db-wal", "a person's rows");
    expect(await undo("all")).toMatchObject({ status: "conflict" });
  });
});

describe("a deletion needs a tick", () => {
  it("if it may have come after the call's end", async () => {
    const { sh, release, listed } = project(FILES);
    const { readBack } = await release();
    sh("rm notes.md");
    const endedAt = new Date().toISOString();
    await aMoment();
    sh("rm data/a.csv");
    expect(listed(await readBack({ endedAt }))).toEqual(["notes.md", "data/a.csv?"]);
  });

  it("if no end is known and the console was out of reach", async () => {
    const { sh, release, listed, runner } = project(FILES);
    const { readBack } = await release();
    sh("rm notes.md");
    runner.reconnected();
    expect(listed(await readBack({ endedAt: undefined }))).toEqual(["notes.md?"]);
  });

  it("if another agent's call was under way, whichever ends first, and no longer afterwards", async () => {
    const { work, sh, release, script, listed, store } = project(FILES);
    const other = agentIn(work.path, hostOf(scratchHome().path, [work.path], { store }));
    const [first, second] = [await release(), await other.release()];
    sh("rm data/a.csv");
    expect([listed(await second.readBack()), listed(await first.readBack())]).toEqual([
      ["data/a.csv?"],
      ["data/a.csv?"],
    ]);
    expect(listed((await script("rm notes.md")).left)).toEqual(["notes.md"]);
  });
});

describe("the label says, before anyone decides", () => {
  it("that the folder is no workspace", async () => {
    const { ask } = project();
    expect(await agentIn(scratchHome().path, { ask }).label()).toMatchObject({
      status: "refused",
      reason: expect.stringContaining("outside"),
    });
  });

  it("that the disk is full", async () => {
    const { work, label } = project(FILES);
    vi.spyOn(fs, "statfsSync").mockReturnValue({ ...fs.statfsSync(work.path), bavail: 1 });
    expect(await label()).toMatchObject({ status: "refused", reason: expect.stringContaining("too full") });
  });

  it("that the tree is over the limit, while named paths are still covered", async () => {
    const { label } = project(FILES);
    const { checkpointEntries } = UNDO_LIMITS;
    onTestFinished(() => void Object.assign(UNDO_LIMITS, { checkpointEntries }));
    Object.assign(UNDO_LIMITS, { checkpointEntries: 4 });
    expect(await label()).toMatchObject({
      status: "refused",
      reason: expect.stringContaining("more than 4 files"),
    });
    expect(await label("rm notes.md; ./tidy.sh")).toMatchObject(leftOut("more than 4 files"));
  });

  it("that a file cannot be read, is too large, or has no room", async () => {
    const { work, label } = project({ ...FILES, film: "", huge: "" }, { budgetMiB: 2 });
    fs.truncateSync(work.at("film"), 2 ** 21);
    fs.truncateSync(work.at("huge"), UNDO_LIMITS.checkpointFileBytes + 1);
    const open = fs.openSync;
    vi.spyOn(fs, "openSync").mockImplementation((path, ...rest) => {
      if (String(path).endsWith("notes.md")) throw Object.assign(new Error("Denied"), { code: "EACCES" });
      return open(path, ...rest);
    });
    expect((await label()).leftOut).toMatch(
      /no room to keep \S+film.*may not read \S+notes.md.*huge, since the limit/,
    );
  });

  it("what the first checkpoint covers so far, which then goes on in the background", async () => {
    const { home, work, label, runner } = project(FILES);
    const [now, open] = [performance.now.bind(performance), fs.openSync];
    let delay = 0;
    vi.spyOn(performance, "now").mockImplementation(() => now() + delay);
    vi.spyOn(fs, "openSync").mockImplementation((path, ...rest) => {
      if (String(path).endsWith(".csv")) delay += 1100;
      return open(path, ...rest);
    });
    expect(await label()).toMatchObject(leftOut("So far it covers 2 of 4 files"));
    vi.mocked(fs.openSync).mockRestore();
    await runner.beginCheckpoint(home.path, work.path);
    expect(await label()).toEqual({ status: "done", files: 4 });
  });
});

it("stays within its budget through a long run of changes, and still undoes each", async () => {
  const { home, work, store, release, files } = project({}, { budgetMiB: 2 });
  const other = scratchHome({ big: "o".repeat(500_000) });
  await hostOf(home.path, [other.path], { store }).runner.beginCheckpoint(home.path, other.path);
  const { path } = store.companion;
  const onDisk = () =>
    fs
      .readdirSync(path, { recursive: true })
      .reduce((sum, name) => sum + 512 * fs.statSync(`${path}/${name}`).blocks, 0);
  const real = Date.now;
  const steps = fc.sample(fc.tuple(fc.nat(11), fc.nat(11), fc.nat(60_000)), {
    seed: 19,
    numRuns: 200,
    unbiased: true,
  });
  let written = 0;
  for (const [round, [made, deleted, size]] of steps.entries()) {
    vi.spyOn(Date, "now").mockImplementation(() => real() + round * 60_000);
    work.write(`${made % 3}/${made}`, Buffer.alloc(size, `${round} `));
    written += size;
    const [before, { taken, readBack, undo }] = [files(), await release()];
    fs.rmSync(work.at(`${deleted % 3}/${deleted}`), { force: true });
    await readBack({ keepSeconds: 300, endedAt: new Date(Date.now()).toISOString() });
    expect([taken.leftOut, onDisk() <= store.budgetBytes]).toEqual([undefined, true]);
    if (round % 10 === 0) expect([(await undo()).status, files()]).toEqual(["done", before]);
  }
  expect(written).toBeGreaterThan(2.5 * store.budgetBytes);
  vi.spyOn(Date, "now").mockReturnValue(real() + (UNDO_LIMITS.checkpointDays + 1) * 86_400_000);
  store.prune();
  expect(onDisk()).toBe(0);
}, 60_000);

describe("a later checkpoint, which passes over folders in which nothing has changed", () => {
  const TREE = {
    "a/b/c/deep.md": "1",
    "a/b/beside.md": "1",
    "ä/ö/ü.md": "1",
    "lib/build/made.js": "1",
    ".git/objects/info/packs": "1",
  };
  /** Past the moment in which every file is read again anyway. */
  async function settled() {
    const place = project(TREE);
    place.sh("git init -q");
    await sleep(60);
    await place.script("true");
    return place;
  }

  it.each([
    ["echo 2 > a/b/c/deep.md", "a/b/c/deep.md?"],
    ["chmod 600 a/b/beside.md", "a/b/beside.md?"],
    ["rm a/b/c/deep.md", "a/b/c/deep.md"],
    ["echo 2 > a/b/c/new.md", "a/b/c/new.md?"],
    ["echo 2 > ä/ö/ü.md", "ä/ö/ü.md?"],
    ["mv a/b/c a/b/d; ln -s d a/b/c", "a/b/c?,a/b/c/deep.md?,a/b/d?,a/b/d/deep.md?"],
  ])("sees %s", async (runs, changes) => {
    const { script, listed } = await settled();
    expect(listed((await script(runs)).left).join()).toBe(changes);
  });

  it("sees a file among git's objects that was replaced", async () => {
    const { work, sh, script } = await settled();
    sh("cd .git/objects/info; echo 2 > next; mv next packs");
    await (await script("rm -r .git")).undo();
    expect(work.read(".git/objects/info/packs")).toBe("2\n");
  });

  it("counts their files, notices a new ignore rule, and leaves the process in its own folder", async () => {
    const [{ work, label }, cwd] = [await settled(), process.cwd()];
    const { files } = await label();
    fs.appendFileSync(work.at(".git/info/exclude"), "build\n");
    expect([(await label()).files, process.cwd()]).toEqual([files - 1, cwd]);
  });
});
