import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { afterEach, describe, expect, it, vi } from "vitest";
import { sha256 } from "@/lib/core/sha256";
import { hostOf, picture } from "@/test/host-requests";
import { scratchHome } from "@/test/scratch-home";
import { readAttributes, writeAttributes } from "../tree/attributes";

afterEach(() => vi.restoreAllMocks());

describe("a write", () => {
  const FILE = "skills/calls/a.md";
  function write(home) {
    const files = [{ path: FILE, before: sha256("old"), content: btoa("new") }];
    return hostOf(home.path, []).ask({ kind: "write", files, snapshotId: randomUUID(), keepSeconds: 900 });
  }

  it("keeps the file's extended attributes", async () => {
    const home = scratchHome({ [FILE]: "old" });
    const [path, attributes] = [Buffer.from(home.at(FILE)), { "user.origin": btoa("crm") }];
    writeAttributes(path, attributes);
    expect((await write(home)).status).toBe("done");
    expect([home.read(FILE), readAttributes(path)]).toMatchObject(["new", attributes]);
  });

  it("gives way to an edit that comes between its last look and its rename", async () => {
    const home = scratchHome({ [FILE]: "old" });
    const link = fs.linkSync;
    vi.spyOn(fs, "linkSync").mockImplementation((from, to) => (home.write(FILE, "theirs"), link(from, to)));
    expect(await write(home)).toEqual({ status: "refused", reason: expect.stringContaining("Someone else") });
    expect(home.tree(["skills/calls"])).toEqual({ [FILE]: "theirs" });
  });

  it.skipIf(process.getuid?.() === 0)("does not open a read-only folder", async () => {
    const home = scratchHome({ [FILE]: "old" });
    fs.chmodSync(home.at("skills/calls"), 0o555);
    const { status } = await write(home);
    fs.chmodSync(home.at("skills/calls"), 0o755);
    expect([status, home.read(FILE)]).toEqual(["refused", "old"]);
  });
});

describe("a journal that the first release left in a crash", () => {
  const jobId = randomUUID();
  const copy = (index, end) => `skills/s/.countersign-${jobId}-${index}.${end}`;

  async function recovered(kind, files, entryIn) {
    const home = scratchHome(files);
    const entry = { jobId, profile: home.path, committed: true, ...entryIn(home.at) };
    home.write(`countersign-host/${kind}-${jobId}.json`, JSON.stringify(entry));
    for (const name of Object.keys(files)) fs.chmodSync(home.at(name), 0o640);
    const { runner } = hostOf(home.path, []);
    await runner.recover();
    const left = Object.entries(picture(home.at("skills/s"))).map(([name, about]) => [
      name,
      about.replace(/^100640 \d+ /, ""),
    ]);
    return [runner.undelivered()[0]?.[1].status, Object.fromEntries(left)];
  }

  const write = (at) => ({
    locks: [],
    newFolders: [],
    emptiedFolders: [],
    steps: [
      { path: at("skills/s/a"), before: sha256("a1"), after: sha256("a2") },
      { path: at("skills/s/b"), before: sha256("b1"), after: sha256("b2") },
      { path: at("skills/s/c"), before: sha256("c1"), after: null },
    ],
  });
  const HALF_WRITTEN = {
    "skills/s/a": "a2",
    [copy(0, "old")]: "a1",
    "skills/s/b": "b1",
    [copy(1, "old")]: "b1",
    [copy(1, "new")]: "b2",
    "skills/s/c": "c1",
  };

  it("has its write finished", async () => {
    expect(await recovered("write", HALF_WRITTEN, write)).toEqual(["done", { a: "a2", b: "b2" }]);
  });

  it("has its write taken back, if someone has changed a file since", async () => {
    expect(await recovered("write", { ...HALF_WRITTEN, "skills/s/c": "theirs" }, write)).toEqual([
      "unknown",
      { a: "a1", b: "b1", c: "theirs" },
    ]);
  });

  const file = (text) => ({ kind: "file", mode: 0o640, uid: 0, gid: 0, size: 2, content: sha256(text) });
  const undo = (at) => ({
    changes: [{ path: at("skills/s/a"), before: file("a1"), after: file("a2") }],
    differences: { items: [], total: 1, conflicts: 0 },
  });
  const PREPARED = { "skills/s/a": "a2", [copy(0, "new")]: "a1" };

  it("has its undo finished, unless that was refused", async () => {
    expect(await recovered("restore", PREPARED, undo)).toEqual(["done", { a: "a1" }]);
    const refused = (at) => ({ ...undo(at), answer: { status: "refused", reason: "No space." } });
    expect(await recovered("restore", PREPARED, refused)).toEqual(["refused", { a: "a2" }]);
  });
});
