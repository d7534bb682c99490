// The undo of `patch`, `skill_manage` and `memory`, when a person edits the same file before the read-back.
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { DEFAULT_POLICY } from "@/lib/core/policy";
import { assess } from "@/lib/core/risk/assess";
import { planFileUndo } from "@/lib/core/undo/plan";
import { HERMES_WRITES } from "@/test/hermes-writes";
import { hostOf } from "@/test/host-requests";
import { scratchHome, skillText } from "@/test/scratch-home";

const FILE = "skills/fees/references/a.md";
const NOTES = "memories/MEMORY.md";

/** What the file holds after the undo of a call that left it as `after`. */
async function undone({ path, before, calls: [given], after }, { isLate = false, files = {} } = {}) {
  const home = scratchHome({
    "skills/fees/SKILL.md": skillText("fees"),
    ...files,
    ...(before !== null && { [path]: before }),
  });
  const call = { ...JSON.parse(JSON.stringify(given).replaceAll("HOME", home.path)), cwd: home.path };
  const { places } = planFileUndo(call, assess(call, DEFAULT_POLICY));
  const [{ ask, runner }, snapshotId] = [hostOf(home.path, []), randomUUID()];
  expect((await ask({ kind: "snapshot", snapshotId, places, keepSeconds: 900 })).status).toBe("done");
  if (after === null) fs.rmSync(home.at(path));
  else home.write(path, after);
  if (isLate) runner.reconnected();
  await ask({ kind: "read_back", snapshotId, keepSeconds: 900 });
  await ask({ kind: "restore", snapshotId });
  return home.has(path) ? home.read(path) : null;
}

const patching = (args, before) => ({
  path: FILE,
  before,
  calls: [{ tool: "patch", args: { path: `HOME/${FILE}`, ...args } }],
});

describe.each(HERMES_WRITES.filter(({ calls }) => calls.length === 1))("when Hermes $name", (write) => {
  it("that is undone, and not once a person has added to it", async () => {
    expect(await undone(write)).toBe(write.before);
    const after = `${write.after ?? ""}\nA person's line.`;
    expect(await undone({ ...write, after })).toBe(after);
  });
});

it("leaves a person's edit after a patch that found nothing to replace", async () => {
  const write = patching({ old_string: "absent", new_string: "new" }, "one\n");
  expect(await undone({ ...write, after: "two\n" })).toBe("two\n");
});

it("undoes an exact patch however late, and a near one only in time", async () => {
  const exact = {
    ...patching({ old_string: "a b", new_string: "c\u200b" }, "a b\r\n"),
    after: "c\u200b\r\n",
  };
  const near = { ...patching({ old_string: "a  b", new_string: "c" }, "  a b\n"), after: "c\n" };
  expect(await undone(exact, { isLate: true })).toBe(exact.before);
  expect([await undone(near), await undone(near, { isLate: true })]).toEqual([near.before, near.after]);
});

it("finds a hunk's exact lines before others that differ only in spacing", async () => {
  const patch = `*** Begin Patch\n*** Update File: HOME/${FILE}\n@@\n-    run()\n+    stop()\n*** End Patch`;
  const write = patching({ mode: "patch", patch }, "run()\nif a:\n    run()\n");
  expect(await undone({ ...write, after: "run()\nif a:\n    stop()\n" })).toBe(write.before);
});

it("places a mistyped match by its first and last line, as Hermes does", async () => {
  const edit = { old_string: "\nsend teh bill\nto Lee", new_string: "x\nsend the bill\nto Lee" };
  const write = patching(edit, "Then:\n\nsend the bill\nto Lee\nto bill\n");
  expect(await undone({ ...write, after: "Then:\nx\nsend the bill\nto Lee\nto bill\n" })).toBe(write.before);
});

it("knows a file that a patch moves by what it held", async () => {
  const patch = `*** Begin Patch\n*** Move File: HOME/skills/fees/old.md -> HOME/${FILE}\n*** End Patch`;
  const moved = (after) =>
    undone(
      { path: FILE, before: null, calls: [{ tool: "patch", args: { mode: "patch", patch } }], after },
      { files: { "skills/fees/old.md": "old" } },
    );
  expect([await moved("old"), await moved("old, and theirs")]).toEqual([null, "old, and theirs"]);
});

it("follows the steps of a batch in turn", async () => {
  const operations = [
    { action: "write_file", name: "fees", file_path: "references/a.md", file_content: "one" },
    { action: "patch", name: "fees", file_path: "references/a.md", old_string: "one", new_string: "two" },
  ];
  const calls = [{ tool: "skill_manage", args: { operations } }];
  expect(await undone({ path: FILE, before: null, calls, after: "two" })).toBe(null);
});

it("takes the loss of the oldest note for an eviction only where the memory was full", async () => {
  const calls = [{ tool: "memory", args: { action: "add", content: "Third." } }];
  const write = { path: NOTES, before: "First.\n§\nSecond.", calls, after: "Second.\n§\nThird." };
  const files = { "config.yaml": "memory: { memory_char_limit: 20 }\n" };
  expect([await undone(write), await undone(write, { files })]).toEqual([write.after, write.before]);
});
