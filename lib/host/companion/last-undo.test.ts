import fs from "node:fs";
import { expect, it } from "vitest";
import { project } from "../evidence/project.test-helper";
import { noteUndo, sinceLastUndo } from "./last-undo";

it("counts a session from after what an undo brought back", async () => {
  const { home, cwd, write } = await project();
  const folder = { path: home, owner: fs.statSync(home) };
  expect(sinceLastUndo(folder, 1000)).toBe(1000);
  write({ "back.md": "Mine\n" });
  noteUndo(folder);
  expect(sinceLastUndo(folder, 1000)).toBeGreaterThan(fs.statSync(`${cwd}/back.md`).ctimeMs);
  const later = Date.now() + 5000;
  expect(sinceLastUndo(folder, later)).toBe(later);
});
