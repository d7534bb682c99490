import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { afterEach, describe, expect, it, vi } from "vitest";
import { sha256 } from "@/lib/core/sha256";
import type { ChangedPlace } from "@/lib/core/undo/places";
import { hostOf, picture, workplace } from "@/test/host-requests";
import { companionFiles, scratchHome, skillText } from "@/test/scratch-home";
import { saveWorkspaces } from "../companion/state";

afterEach(() => vi.restoreAllMocks());

const refused = (words: string) => ({ status: "refused", reason: expect.stringContaining(words) });
const partly = (words: string) =>
  expect.objectContaining({ status: "done", leftOut: expect.stringContaining(words) });
const snapshot = (path: string) => ({
  kind: "snapshot" as const,
  snapshotId: randomUUID(),
  places: [{ path }],
  keepSeconds: 900,
});

describe("what is covered", () => {
  it("names a path outside the workspaces, and takes up a new workspace without a restart", async () => {
    const { work, context, survey } = workplace({ a: "a" });
    const other = scratchHome({ b: "b" });
    fs.symlinkSync(other.at("b"), work.at("link"));
    const outside = `${other.at("b")} is outside the workspace folders. To cover a folder, run`;
    expect(await survey({ path: other.at("b") })).toEqual(refused(outside));
    expect(await survey({ path: work.at("a") }, { path: work.at("link"), follow: true })).toEqual(
      partly(outside),
    );
    expect(await survey({ path: work.at("link") })).toEqual({ status: "done", files: 1 });
    saveWorkspaces(context.home, [other.path]);
    expect(await survey({ path: other.at("b") })).toEqual({ status: "done", files: 1 });
  });

  it("offers no undo that would delete the only copy of a file moved in from outside", async () => {
    const { work, survey } = workplace({ a: "a" });
    const other = scratchHome({ report: "the only copy" });
    const [report, passing] = [{ path: other.at("report") }, { path: other.at("passing") }];
    const into = (source: { path: string }, by: "move" | "copy") => ({
      destination: work.path,
      sources: [source],
      by,
    });
    const written = { path: work.at("b"), follow: true, shallow: true };
    for (const arrival of [into(report, "move"), into(report, "copy"), written])
      expect(await survey(arrival, report)).toEqual(refused("only copy"));

    expect(await survey(into(report, "copy"))).toEqual({ status: "done", files: 0 });
    expect(await survey(into(passing, "move"), passing)).toEqual(partly("outside"));
    expect(await survey({ path: work.at("a") }, report)).toEqual(partly("outside"));
  });

  it("keeps Hermes's credentials, the plugin and its own state out of a workspace that holds them", async () => {
    const names = [
      ".env",
      "auth.json",
      "mcp-tokens/crm.json",
      "plugins/countersign/settings.json",
      "profiles/sales/.env",
    ];
    const work = scratchHome(
      Object.fromEntries([...names, "SOUL.md"].map((name) => [`.hermes/${name}`, "x"])),
    );
    fs.symlinkSync(".hermes/.env", work.at("innocent"));
    const { survey } = hostOf(work.at(".hermes"), [work.path]);
    for (const name of [
      ...names,
      "countersign-host",
      "profiles/sales",
      "profiles",
      "",
      "..",
      "../innocent",
    ]) {
      expect(await survey({ path: `${work.at(".hermes")}/${name}`, follow: true }), name).toEqual(
        refused("never copied"),
      );
    }
    expect(await survey({ path: work.at(".hermes/SOUL.md") })).toEqual({ status: "done", files: 1 });
  });

  it("takes no folder from Hermes's config", async () => {
    const shared = scratchHome({ "calls/SKILL.md": skillText("calls") });
    const home = scratchHome({ "config.yaml": `skills:\n  external_dirs: [${shared.path}]\n` });
    expect(await hostOf(home.path, []).survey({ skill: "calls" })).toEqual(refused("outside"));
    expect(await hostOf(home.path, [], { allow: [shared.path] }).survey({ skill: "calls" })).toEqual({
      status: "done",
      files: 1,
    });
  });

  it("rollback-incomplete: a deleted skill comes back with every file, and its category", async () => {
    const files = ["SKILL.md", "references/fees.md", "scripts/calc.py"].map(
      (name) => `skills/sales/fees/${name}`,
    );
    const home = scratchHome(Object.fromEntries(files.map((name) => [name, name])));
    const before = picture(home.at("skills"));
    const { undo } = await hostOf(home.path, []).act([{ skill: "fees" }], () =>
      fs.rmSync(home.at("skills/sales"), { recursive: true }),
    );
    expect(await undo()).toMatchObject({ tracked: files.map((path) => ({ path, before: null })) });
    expect(picture(home.at("skills"))).toEqual(before);
  });

  it("takes away a first memory and a first skill, and leaves Hermes's own notes", async () => {
    const home = scratchHome();
    const { undo } = await hostOf(home.path, []).act(
      [{ memory: "user" }, { skill: "calls", category: "sales" }],
      () => {
        for (const name of [
          "memories/USER.md",
          "memories/USER.md.lock",
          "skills/sales/calls/SKILL.md",
          "skills/.usage.json",
        ])
          home.write(name, "{}");
      },
    );
    await undo();
    expect(home.tree(["memories", "skills"])).toMatchObject({
      "memories/USER.md.lock": "{}",
      "skills/.usage.json": "{}",
    });
    expect([home.has("memories/USER.md"), home.has("skills/sales")]).toEqual([false, false]);
  });
});

describe("paths that depend on what is there", () => {
  const FILES = {
    a: "new",
    "dir/a": "old",
    "dir/other": "",
    "src/a": "new",
    "src/sub/b": "b",
    "1.log": "",
    "🙂.log": "",
    ".hidden.log": "",
    "[id]/x.log": "",
  };
  type At = (name: string) => string;
  const copy = (at: At, from: string, to: string) => fs.cpSync(at(from), at(to), { recursive: true });

  it.each<[string, (at: At) => ChangedPlace[], (at: At) => void, number]>([
    [
      "a file copied into a folder",
      (at) => [{ destination: at("dir"), sources: [{ path: at("a") }], by: "copy" }],
      (at) => copy(at, "a", "dir/a"),
      1,
    ],
    [
      "a folder copied to a new name",
      (at) => [{ destination: at("new"), sources: [{ path: at("src") }], by: "copy_tree" }],
      (at) => copy(at, "src", "new"),
      0,
    ],
    [
      "a folder's contents merged into another",
      (at) => [{ destination: at("dir"), sources: [{ path: `${at("src")}/.` }], by: "copy_tree" }],
      (at) => copy(at, "src", "dir"),
      1,
    ],
    [
      "a folder moved into another",
      (at) => [{ destination: at("dir"), sources: [{ path: at("src") }], by: "move" }, { path: at("src") }],
      (at) => fs.renameSync(at("src"), at("dir/src")),
      2,
    ],
    [
      "a wildcard",
      (at) => [{ path: at("?.log"), glob: true }],
      (at) => ["1.log", "🙂.log"].forEach((name) => fs.rmSync(at(name))),
      2,
    ],
    [
      "a wildcard below brackets",
      (at) => [{ path: at("[id]/*.log"), glob: true }],
      (at) => fs.rmSync(at("[id]/x.log")),
      1,
    ],
    [
      "a match that an earlier step makes",
      (at) => [
        { path: at("src/c.md") },
        { destination: at("dir"), sources: [{ path: at("src/*.md"), glob: true }], by: "move" },
      ],
      (at) => copy(at, "a", "dir/c.md"),
      0,
    ],
  ])("%s", async (_name, places, change, files) => {
    const { work, act } = workplace(FILES);
    const before = picture(work.path);
    const { taken, undo } = await act(places(work.at), () => change(work.at));
    expect(picture(work.path)).not.toEqual(before);
    expect([taken, (await undo()).status, picture(work.path)]).toEqual([
      { status: "done", files },
      "done",
      before,
    ]);
  });

  it("takes `..` from where a link leads", async () => {
    const { work, act } = workplace({ "src/sub/b": "", "src/a": "inner", a: "outer" });
    fs.symlinkSync("src/sub", work.at("link"));
    const { undo } = await act([{ path: `${work.at("link")}/../a` }], () => fs.rmSync(work.at("src/a")));
    await undo();
    expect(work.read("src/a")).toBe("inner");
  });

  it("promises less where a cd would fail, or a step may go through a link that has just arrived", async () => {
    const { work, survey } = workplace({ "src/a": "" });
    expect(await survey({ entered: work.at("missing") }, { path: work.at("missing/a") })).toEqual(
      partly("is not a folder"),
    );
    const arrival = {
      destination: work.at("new"),
      sources: [{ path: work.at("src") }],
      by: "move" as const,
      revisited: true,
    };
    expect(await survey(arrival)).toEqual({ status: "done", files: 0 });
    fs.symlinkSync("..", work.at("src/up"));
    expect(await survey(arrival)).toEqual(partly("puts a link in"));
  });
});

describe("limits and storage", () => {
  it("names the limit that a snapshot, or a copy, is over", async () => {
    const { work, survey } = workplace({ big: "", "many/0": "" });
    fs.truncateSync(work.at("big"), 512 * 2 ** 20 + 1);
    expect(await survey({ path: work.at("big") })).toEqual(refused("more than 512 MiB"));
    expect(
      await survey({ destination: work.at("b"), sources: [{ path: work.at("big") }], by: "copy" }),
    ).toEqual(refused("512 MiB"));
    for (let count = 1; count < 20_000; count++) fs.linkSync(work.at("many/0"), work.at(`many/${count}`));
    expect(await survey({ path: work.at("many") })).toMatchObject({ status: "done", files: 20_000 });
    work.write("many/last", "");
    expect(await survey({ path: work.at("many") })).toEqual(refused("more than 20,000 files"));
    work.write("package.json", "{}");
    fs.renameSync(work.at("many"), work.at("node_modules"));
    expect(await survey({ path: work.at("node_modules") })).toEqual(refused("5,000 files in dependency"));
  });

  it("refuses over its budget, evicts nothing that is wanted, and prunes what is not", async () => {
    const { work, ask, act, survey } = workplace(
      { a: "a".repeat(600_000), b: "b".repeat(600_000) },
      { budgetMiB: 1 },
    );
    const first = await act([{ path: work.at("a") }], () => work.write("a", ""));
    expect([await survey({ path: work.at("b") }), await ask(snapshot(work.at("b")))]).toEqual([
      refused("no room"),
      refused("no room"),
    ]);
    expect((await first.compare()).status).toBe("done");
    const folder = companionFiles().at("snapshots");
    expect(
      [folder, `${folder}/contents/${sha256("a".repeat(600_000))}`].map(
        (path) => fs.statSync(path).mode & 0o777,
      ),
    ).toEqual([0o700, 0o600]);

    vi.spyOn(Date, "now").mockReturnValue(Date.now() + 901_000);
    expect((await survey({ path: work.at("b") })).status).toBe("done");
    expect([await first.undo(), fs.existsSync(folder)]).toEqual([refused("no longer has"), false]);
  });

  it("refuses before anyone decides when the disk is full, and keeps nothing if it fills later", async () => {
    const { home, work, ask, survey, runner } = workplace({ a: "a" });
    vi.spyOn(fs, "statfsSync").mockReturnValueOnce({ ...fs.statfsSync(home.path), bavail: 1 });
    expect(await survey({ path: work.at("a") })).toEqual(refused("too full"));
    vi.spyOn(fs, "renameSync").mockImplementation(() => {
      throw Object.assign(new Error("No space"), { code: "ENOSPC" });
    });
    expect(await ask(snapshot(work.at("a")))).toEqual(refused("is full"));
    vi.spyOn(Date, "now").mockReturnValue(Date.now() + 60_000);
    runner.prune();
    expect(companionFiles().tree([""])).toEqual({});
  });

  it("keeps the first snapshot and the first read-back when asked twice", async () => {
    const { work, ask } = workplace({ a: "one" });
    const body = snapshot(work.at("a"));
    const readBack = () => ask({ kind: "read_back", snapshotId: body.snapshotId, keepSeconds: 900 });
    await ask(body);
    work.write("a", "two");
    await ask(body);
    const left = await readBack();
    work.write("a", "three");
    expect([left, await readBack()]).toEqual([
      left,
      { status: "done", differences: expect.objectContaining({ total: 1 }) },
    ]);
    expect((await ask({ kind: "restore", snapshotId: body.snapshotId })).status).toBe("conflict");
  });

  it("refuses the read-back of a snapshot that a later one overlaps, also after a restart", async () => {
    const { home, work, ask } = workplace({ "d/a": "", b: "" });
    const [earlier, apart, later] = [
      snapshot(work.at("d")),
      snapshot(work.at("b")),
      snapshot(work.at("d/a")),
    ];
    for (const body of [earlier, apart]) await ask(body);
    const endedAt = new Date(Date.now() - 1).toISOString();
    const restarted = hostOf(home.path, [work.path]);
    await restarted.ask(later);
    const answers = [earlier, apart, later].map(({ snapshotId }) =>
      restarted.ask({ kind: "read_back", snapshotId, keepSeconds: 1, endedAt }),
    );
    expect(await Promise.all(answers)).toMatchObject([
      refused("cannot be told apart"),
      { status: "done" },
      { status: "done" },
    ]);
  });
});
