// Snapshots as the first release wrote them: no claims, no times, and every difference within a root as a change.
import { randomUUID } from "node:crypto";
import { expect, it } from "vitest";
import { sha256 } from "@/lib/core/sha256";
import { hostOf } from "@/test/host-requests";
import { scratchHome } from "@/test/scratch-home";

const FOLDER = { kind: "folder", mode: 0o755, uid: 0, gid: 0, size: 0, content: "" };
const file = (text) => ({ ...FOLDER, kind: "file", mode: 0o644, size: text.length, content: sha256(text) });
const KEPT = { ...file("old"), offset: 0 };

function upgraded(files, manifestIn) {
  const [home, work, snapshotId] = [scratchHome(), scratchHome(files), randomUUID()];
  const manifest = {
    files: 1,
    profile: home.path,
    wrote: false,
    keepUntil: Date.now() + 900_000,
    ...manifestIn(work.at),
  };
  home.write(`countersign-host/snapshots/${snapshotId}.json`, JSON.stringify(manifest));
  home.write(`countersign-host/snapshots/${snapshotId}.bytes`, "old");
  const { ask } = hostOf(home.path, [work.path]);
  return {
    readBack: () => ask({ kind: "read_back", snapshotId, keepSeconds: 900 }),
    undo: async () => [(await ask({ kind: "restore", snapshotId })).status, work.tree([""])],
  };
}

it("undoes a write to a named file, and a deletion", async () => {
  const { undo } = upgraded({ a: "new" }, (at) => ({
    roots: ["a", "d"].map((name) => ({ path: at(name), deep: true })),
    changes: [
      { path: at("a"), before: KEPT, after: file("new") },
      { path: at("d"), before: FOLDER, after: null },
      { path: at("d/b"), before: KEPT, after: null },
    ],
  }));
  expect(await undo()).toEqual(["done", { a: "old", d: null, "d/b": "old" }]);
});

it("stops where a change within a folder may be a person's", async () => {
  const { undo } = upgraded({ "d/a": "theirs" }, (at) => ({
    roots: [{ path: at("d"), deep: true }],
    changes: [{ path: at("d/a"), before: KEPT, after: file("theirs") }],
  }));
  expect(await undo()).toEqual(["refused", { d: null, "d/a": "theirs" }]);
});

it("takes back only the deletions of a call that ran across the upgrade", async () => {
  const { readBack, undo } = upgraded({ "d/a": "theirs", "d/new": "theirs" }, (at) => ({
    roots: [{ path: at("d"), deep: true }],
    before: [
      [at("d"), FOLDER],
      [at("d/a"), KEPT],
      [at("d/gone"), KEPT],
    ],
  }));
  expect(await readBack()).toMatchObject({ leftOut: expect.stringContaining("d/a and 1 other path") });
  expect(await undo()).toEqual(["done", { d: null, "d/a": "theirs", "d/new": "theirs", "d/gone": "old" }]);
});
