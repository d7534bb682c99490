import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { dirname } from "node:path";
import fc from "fast-check";
import { afterEach, describe, expect, it, vi } from "vitest";
import { sha256 } from "@/lib/core/sha256";
import { hostOf, picture, workplace } from "@/test/host-requests";
import { companionFiles, scratchHome } from "@/test/scratch-home";

afterEach(() => vi.restoreAllMocks());

describe("a restore", () => {
  it("brings back a deleted folder: bytes, modes, owners, links, empty folders and odd names", async () => {
    const { work, act } = workplace({ "d/a b\n-\u202e🙂": "odd", "d/sub/run.sh": "#!/bin/sh\r\n" });
    const outside = scratchHome({ kept: "Not ours" });
    fs.writeFileSync(Buffer.from(`${work.at("d")}/\xff\xfe`, "latin1"), Buffer.from([0, 255, 1]));
    fs.mkdirSync(work.at("d/empty"), 0o500);
    fs.symlinkSync(outside.path, work.at("d/out"));
    fs.symlinkSync("nowhere", work.at("d/dangling"));
    if (process.getuid?.() === 0) fs.chownSync(work.at("d/sub/run.sh"), 4321, 4321);
    fs.chmodSync(work.at("d/sub/run.sh"), 0o4751);
    const before = picture(work.path);

    const { taken, left, undo } = await act([{ path: work.at("d") }], () =>
      fs.rmSync(work.at("d"), { recursive: true }),
    );
    expect([taken, left]).toMatchObject([{ status: "done", files: 5 }, { differences: { total: 8 } }]);
    expect(await undo()).toMatchObject({ status: "done", tracked: [] });
    expect([picture(work.path), outside.read("kept")]).toEqual([before, "Not ours"]);
  });

  it("gives back any tree after any change", async () => {
    const path = fc
      .array(fc.constantFrom("a", "b", ".c", "é f"), { minLength: 1, maxLength: 3 })
      .map((names) => names.join("/"));
    const step = fc.record({
      verb: fc.constantFrom("write", "write", "folder", "link", "remove", "move", "mode"),
      path,
      other: path,
      bytes: fc.uint8Array({ maxLength: 8 }),
      mode: fc.constantFrom(0o700, 0o755, 0o2770),
    });
    const { work, act } = workplace();
    const play = (root: string, steps: (typeof step extends fc.Arbitrary<infer Step> ? Step : never)[]) => {
      for (const { verb, path, other, bytes, mode } of steps) {
        const at = `${root}/${path}`;
        try {
          if (verb === "write" || verb === "link") fs.mkdirSync(dirname(at), { recursive: true });
          if (verb === "write") fs.writeFileSync(at, bytes);
          if (verb === "folder") fs.mkdirSync(at, { recursive: true });
          if (verb === "link") fs.symlinkSync(other, at);
          if (verb === "remove") fs.rmSync(at, { recursive: true });
          if (verb === "move") fs.renameSync(at, `${root}/${other}`);
          if (verb === "mode") fs.chmodSync(at, mode);
        } catch {
          // A step that does not fit the tree changes nothing more.
        }
      }
    };
    const steps = fc.array(step, { minLength: 4, maxLength: 12 });
    const property = fc.asyncProperty(steps, steps, async (first, second) => {
      const root = fs.mkdtempSync(work.at("run-"));
      play(root, first);
      const before = picture(root);
      const { undo } = await act([{ path: root }], () => play(root, second));
      expect([(await undo()).status, picture(root)]).toEqual(["done", before]);
    });
    await fc.assert(property, { seed: 5, numRuns: 60 });
  });

  it("walks back two changes to one file, newest first, after a restart", async () => {
    const { home, work, act } = workplace();
    const places = [{ path: work.at("new/deep/a"), follow: true, shallow: true }];
    const first = await act(places, () => work.write("new/deep/a", "one"));
    const second = await act(places, () => work.write("new/deep/a", "two"));
    expect((await first.undo()).status).toBe("conflict");
    const { ask } = hostOf(home.path, [work.path]);
    for (const { snapshotId } of [second, first])
      expect((await ask({ kind: "restore", snapshotId })).status).toBe("done");
    expect(picture(work.path)).toEqual({});
  });

  it("leaves alone what the action did not change, though it was copied", async () => {
    const { work, act } = workplace({ "d/a": "a", "d/b": "b" });
    const { undo } = await act([{ path: work.at("d") }], () => work.write("d/a", "agent"));
    work.write("d/b", "someone");
    await undo();
    expect(work.tree(["d"])).toEqual({ "d/a": "a", "d/b": "someone" });
  });

  it.each([
    ["renameSync", "d/a"],
    ["writeFileSync", "d"],
  ])("says in words where the system refuses %s", async (call, where) => {
    const { work, act } = workplace({ "d/a": "before" });
    const { undo } = await act([{ path: work.at("d/a") }], () => work.write("d/a", "after"));
    const real = fs[call];
    vi.spyOn(fs, call).mockImplementation((path, ...rest) => {
      if (!/\.countersign-.*\.new$/.test(String(path))) return real(path, ...rest);
      throw Object.assign(new Error(`EPERM: operation not permitted, open '${path}'`), { code: "EPERM" });
    });
    const { status, reason } = await undo();
    expect([status, work.read("d/a")]).toEqual(["refused", "after"]);
    expect(reason).toContain(`The companion has no permission for ${work.at(where)}, which`);
  });

  it("refuses a copy that is damaged, and changes nothing", async () => {
    const { work, act } = workplace({ a: "before" });
    const { undo } = await act([{ path: work.at("a") }], () => work.write("a", "after"));
    companionFiles().write(`snapshots/contents/${sha256("before")}`, "bef");
    expect(await undo()).toEqual({ status: "refused", reason: expect.stringContaining("damaged") });
    expect(work.tree([""])).toEqual({ a: "after" });
  });
});

describe("what an undo removes or overwrites", () => {
  const DAY_MS = 86_400_000;

  /** A script has moved files in from a folder that no snapshot covers. */
  async function movedIn() {
    const place = workplace({ "d/report": "old", "d/a": "a" });
    const { work } = place;
    const outside = scratchHome({ thesis: "only copy", "photos/1": "one", report: "newer" });
    const acted = await place.act([{ path: work.at("d") }], () => {
      for (const name of ["thesis", "photos", "report"])
        fs.renameSync(outside.at(name), work.at(`d/${name}`));
      fs.renameSync(work.at("d/a"), work.at("d/b"));
      fs.symlinkSync("thesis", work.at("d/latest"));
    });
    return { ...place, ...acted };
  }
  const failing = (code: string) => () => {
    throw Object.assign(new Error(code), { code });
  };

  it.each(["this", "another"])("is kept, from %s disk, unless the undo brings it back", async (disk) => {
    const { work, undo } = await movedIn();
    if (disk === "another") vi.spyOn(fs, "linkSync").mockImplementation(failing("EXDEV"));
    const { "d/b": _movedBack, ...left } = picture(work.path);
    const { setAside } = await undo();
    expect(work.tree(["d"])).toEqual({ "d/report": "old", "d/a": "a" });
    expect(setAside).toEqual({
      folder: expect.stringContaining(companionFiles().at("undone/")),
      days: 7,
    });
    const files = (all: object) => Object.entries(all).filter(([, about]) => !about.startsWith("40"));
    expect(files(picture(setAside.folder + work.path))).toEqual(files(left));
    expect(fs.statSync(setAside.folder).mode & 0o777).toBe(0o700);
  });

  it("stops the undo if it cannot be kept", async () => {
    const { work, undo } = await movedIn();
    const left = picture(work.path);
    vi.spyOn(fs, "linkSync").mockImplementation(failing("EXDEV"));
    companionFiles().write("undone", "Not a folder");
    expect(await undo()).toEqual({ status: "refused", reason: expect.stringContaining("could not be kept") });
    expect(picture(work.path)).toEqual(left);
  });

  it("counts towards the budget, after a restart too, until someone deletes it", async () => {
    const { home, work, act } = workplace({ kept: "k".repeat(400_000) }, { budgetMiB: 1 });
    const add = (name: string) =>
      act([{ path: work.at(name) }], () => work.write(name, name.repeat(600_000)));
    const { setAside } = await (await add("a")).undo();
    const noRoom = {
      status: "refused",
      reason: expect.stringMatching(/no room.*undone, which can be deleted/),
    };
    const second = await add("b");
    expect([await second.undo(), work.has("b")]).toEqual([noRoom, true]);
    const { survey } = hostOf(home.path, [work.path], { budgetMiB: 1 });
    expect(await survey({ path: work.at("kept") })).toEqual(noRoom);

    fs.rmSync(setAside.folder, { recursive: true });
    expect([(await survey({ path: work.at("kept") })).status, (await second.undo()).status]).toEqual([
      "done",
      "done",
    ]);
  });

  it("goes after seven days, and not before the console has heard of the undo", async () => {
    const { home, runner, snapshotId } = await movedIn();
    const [id, now] = [randomUUID(), Date.now()];
    await runner.change({ id, home: home.path, body: { kind: "restore", snapshotId } });
    const isThereAfter = (days: number) => {
      vi.spyOn(Date, "now").mockReturnValue(now + days * DAY_MS);
      runner.prune();
      return companionFiles().has("undone");
    };
    expect(isThereAfter(8)).toBe(true);
    runner.delivered(id);
    expect([isThereAfter(6.9), isThereAfter(7.1)]).toEqual([true, false]);
  });
});

describe("rollback-clobber: a conflict", () => {
  it("shows before, after and now, and changes nothing", async () => {
    const { work, act } = workplace({ a: "a", price: "450000" });
    const { left, compare, undo } = await act([{ path: work.path }], () => {
      work.write("a", "agent");
      work.write("price", "430000");
    });
    expect(left).toMatchObject({ differences: { items: [{ after: { text: "agent" } }, {}] } });
    work.write("price", "440000");
    const now = picture(work.path);
    const price = {
      name: work.at("price"),
      before: { text: "450000" },
      after: { text: "430000" },
      now: { text: "440000" },
    };
    const differences = { total: 2, conflicts: 1, items: [price, { name: work.at("a") }] };
    expect([await compare(), await undo()]).toMatchObject([
      { status: "done", differences },
      { status: "conflict", differences },
    ]);
    expect(picture(work.path)).toEqual(now);
  });

  it.each<[string, (at: (name: string) => string) => void]>([
    ["made/a", (at) => fs.chmodSync(at("made/a"), 0o700)],
    ["made/a", (at) => fs.rmSync(at("made/a"))],
    ["d/gone", (at) => fs.mkdirSync(at("d/gone"))],
    ["d/gone", (at) => fs.rmdirSync(at("d"))],
    ["d/gone", (at) => (fs.renameSync(at("d"), at("e")), fs.symlinkSync("e", at("d")))],
  ])("is found at %s (%#)", async (name, interfere) => {
    const { work, act } = workplace({ "d/gone": "x" });
    const { undo } = await act([{ path: work.at("made/a") }, { path: work.at("d/gone") }], () => {
      work.write("made/a", "agent");
      fs.rmSync(work.at("d/gone"));
    });
    interfere(work.at);
    const now = picture(work.path);
    const answer = await undo();
    expect(answer).toMatchObject({ status: "conflict", differences: { conflicts: 1 } });
    expect(["differences" in answer && answer.differences.items[0]?.name, picture(work.path)]).toEqual([
      work.at(name),
      now,
    ]);
  });

  it("never sends the text of a file that may hold credentials", async () => {
    const names = [".env", ".env.local", ".ssh/id_ed25519", "deploy/secrets.yaml", "token.txt", ".npmrc"];
    const { work, act } = workplace(Object.fromEntries(names.map((name) => [name, "hunter1"])));
    const { compare, undo } = await act([{ path: work.path }], () =>
      names.forEach((name) => work.write(name, "hunter2")),
    );
    work.write(".env", "hunter3");
    expect(JSON.stringify(await compare())).not.toContain("hunter");
    work.write(".env", "hunter2");
    expect([JSON.stringify(await undo()).includes("hunter"), work.read(".env")]).toEqual([false, "hunter1"]);
  });
});

describe("faults", () => {
  async function changed() {
    const place = workplace({ a: "a", "d/b": "b", mode: "m" });
    const { work } = place;
    const before = picture(work.path);
    const acted = await place.act([{ path: work.path }], () => {
      work.write("a", "agent");
      fs.rmSync(work.at("d"), { recursive: true });
      fs.chmodSync(work.at("mode"), 0o700);
      work.write("new/c", "c");
    });
    return { ...place, ...acted, before, after: picture(work.path) };
  }

  it.each(["writeFileSync", "renameSync", "mkdirSync", "fchmodSync"] as const)(
    "is wholly undone or not at all, and says which, whichever %s finds the disk full",
    async (name) => {
      const seen = new Set<string>();
      for (let failing = 1, calls = Infinity; failing - 1 <= calls; failing++) {
        const { work, runner, home, snapshotId, before, after } = await changed();
        const real = fs[name] as (...args: unknown[]) => never;
        calls = 0;
        vi.spyOn(fs, name).mockImplementation((...args: unknown[]) => {
          if (++calls === failing) throw Object.assign(new Error("No space"), { code: "ENOSPC" });
          return real(...args);
        });
        await runner
          .change({ id: randomUUID(), home: home.path, body: { kind: "restore", snapshotId } })
          .catch(() => runner.recover());
        vi.restoreAllMocks();
        const status = runner.undelivered()[0]?.[1].status ?? "";
        expect(picture(work.path), `call ${failing}`).toEqual(status === "done" ? before : after);
        const setAside = Object.values(companionFiles().tree(["undone"])).filter(Boolean);
        fs.rmSync(companionFiles().at("undone"), { recursive: true, force: true });
        expect(setAside.sort()).toEqual(status === "done" ? ["agent", "c"] : []);
        seen.add(status);
      }
      expect([...seen].sort()).toEqual(["done", "refused"]);
    },
  );

  it("takes back an interrupted restore when someone has since changed a file that it had not reached", async () => {
    const { home, work, runner, snapshotId, after } = await changed();
    const rename = fs.renameSync;
    let isOver = false;
    vi.spyOn(fs, "renameSync").mockImplementation((from, to) => {
      if ((isOver ||= String(from).endsWith("/new"))) throw new Error("Stopped");
      rename(from, to);
    });
    await expect(
      runner.change({ id: randomUUID(), home: home.path, body: { kind: "restore", snapshotId } }),
    ).rejects.toThrow("Stopped");
    vi.restoreAllMocks();
    work.write("new/c", "someone");
    const restarted = hostOf(home.path, [work.path]).runner;
    await restarted.recover();
    expect(restarted.undelivered()[0]?.[1]).toEqual({
      status: "refused",
      reason: expect.stringContaining(work.at("new")),
    });
    expect(picture(work.path)).toEqual({ ...after, "new/c": after["new/c"]?.replace(/c$/, "someone") });
  });

  it("keeps all of a deleted folder but what it is told to leave out, hard links included", async () => {
    const { work, act } = workplace({ "app/a": "a", "app/node_modules/b/c": "c", shared: "s" });
    fs.linkSync(work.at("shared"), work.at("app/twin"));
    const { taken, undo } = await act(
      [{ path: work.at("app"), does: { kinds: ["delete"] }, except: [work.at("app/node_modules")] }],
      () => fs.rmSync(work.at("app"), { recursive: true }),
    );
    expect(taken).toEqual({ status: "done", files: 2 });
    expect([(await undo()).status, work.tree(["app"])]).toEqual(["done", { "app/a": "a", "app/twin": "s" }]);
  });

  it("says beforehand that a pipe or a hard link will not come back, and restores the rest", async () => {
    const { work, act, survey } = workplace({ "d/a": "a", shared: "s" });
    execFileSync("mkfifo", [work.at("d/pipe")]);
    fs.linkSync(work.at("shared"), work.at("twin"));
    expect(await survey({ path: work.at("twin") })).toMatchObject({
      leftOut: expect.stringContaining("hard links"),
    });
    const { taken, undo } = await act([{ path: work.at("d") }], () =>
      fs.rmSync(work.at("d"), { recursive: true }),
    );
    expect(taken).toMatchObject({ leftOut: expect.stringContaining("d/pipe is a pipe") });
    expect([(await undo()).status, work.tree(["d"])]).toEqual(["done", { "d/a": "a" }]);
  });
});
