// The file tools of the agents with hooks, from the payload to the undo, with what each agent really leaves.
import fs from "node:fs";
import { expect, it } from "vitest";
import { hookAgentNamed } from "@/lib/core/agents/all";
import { mapTool } from "@/lib/core/agents/mapping";
import { planFileUndo } from "@/lib/core/undo/plan";
import { picture, workplace } from "@/test/host-requests";

const patch = (...lines: string[]) => ["*** Begin Patch", ...lines, "*** End Patch", ""].join("\n");
const edit = { old_string: "one", new_string: "1" };
const EDITED = { a: "1\ntwo\ntwo\n" };

it.each([
  ["claude-code", "Write", { file_path: "d/new", content: "x\n" }, { "d/new": "x\n" }],
  ["claude-code", "Edit", { file_path: "a", ...edit, replace_all: false }, EDITED],
  ["claude-code", "Edit", { file_path: "new", old_string: "", new_string: "x\n" }, { new: "x\n" }],
  ["claude-code", "Edit", { file_path: "a", old_string: "one", new_string: "" }, { a: "two\ntwo\n" }],
  ["claude-code", "MultiEdit", { file_path: "a", edits: [edit] }, EDITED],
  ["claude-code", "NotebookEdit", { notebook_path: "a", cell_id: "1", new_source: "1" }, EDITED],
  [
    "gemini",
    "replace",
    { file_path: "a", old_string: "two", new_string: "2", allow_multiple: true },
    { a: "one\n2\n2\n" },
  ],
  ["openclaw", "edit", { path: "a", edits: [{ oldText: "one", newText: "1" }] }, EDITED],
  ["cursor", "Delete", { file_path: "a" }, { a: null }],
  ["codex", "apply_patch", { command: patch("*** Add File: new", "+x", "+y") }, { new: "x\ny\n" }],
  ["codex", "apply_patch", { command: patch("*** Delete File: a") }, { a: null }],
  ["codex", "apply_patch", { command: patch("*** Update File: a", "@@", "-one", "+1", " two") }, EDITED],
  [
    "codex",
    "apply_patch",
    { command: patch("*** Update File: a", "@@", "-two", "+2", "*** End of File") },
    { a: "one\ntwo\n2\n" },
  ],
  [
    "codex",
    "apply_patch",
    { command: patch("*** Update File: a", "@@", "+three") },
    { a: "one\ntwo\ntwo\nthree\n" },
  ],
  [
    "codex",
    "apply_patch",
    { command: patch("*** Update File: a", "@@", "-two", "+2") },
    { a: "one\n2\ntwo\n" },
  ],
  [
    "codex",
    "apply_patch",
    { command: patch("*** Update File: a", "*** Move to: d/b", "@@", "-one", "+1") },
    { a: null, "d/b": EDITED.a },
  ],
])("undoes %s's %s of %j", async (agent, tool, input, left) => {
  const { work, act } = workplace({ a: "one\ntwo\ntwo\n" });
  const before = picture(work.path);
  const call = { ...mapTool(hookAgentNamed(agent).tools, tool, input), cwd: work.path };
  const { extent, places } = planFileUndo(call, {});
  const { undo } = await act(places, () => {
    for (const [name, text] of Object.entries(left)) {
      if (text === null) fs.rmSync(work.at(name));
      else work.write(name, text);
    }
  });
  expect([extent, (await undo()).status, picture(work.path)]).toEqual(["full", "done", before]);
});
