import fs from "node:fs";
import { expect, it } from "vitest";
import { db } from "@/lib/services/db/client";
import { withGate } from "@/test/gate";
import { picture } from "@/test/host-requests";
import { machine } from "@/test/incident";
import { skillText } from "@/test/scratch-home";
import { previewRestore, restoreVersion } from "./restore";

withGate();

async function homeWith(skill: string, more: Record<string, string> = {}) {
  const at = (name: string) => `skills/${skill}/${name}`;
  const files = { "SKILL.md": skillText(skill), "scripts/go.sh": "#!/bin/sh\n", "notes.md": "A\n", ...more };
  const home = await machine(
    Object.fromEntries(Object.entries(files).map(([name, text]) => [at(name), text])),
  );
  fs.chmodSync(home.at(at("scripts/go.sh")), 0o755);
  fs.chmodSync(home.at(at("notes.md")), 0o640);
  await home.report();
  return {
    home,
    at,
    modeOf: (name: string) => fs.statSync(home.at(at(name))).mode & 0o7777,
    async remove(name: string) {
      fs.rmSync(home.at(at(name)), { recursive: true });
      await home.report();
    },
    async goBack(name: string) {
      const choice = { versionId: (await home.versions(at(name)))[0]!.id, side: "before" };
      const preview = await previewRestore(home.lead, choice);
      const id = await restoreVersion(home.lead, { ...choice, current: preview.current });
      await home.serve();
      return { preview, action: await db().action.findUniqueOrThrow({ where: { id } }) };
    },
  };
}

it("restores a deleted script with its mode, but never setuid or writable by all", async () => {
  const { home, at, remove, goBack, modeOf } = await homeWith("script");
  await remove("scripts/go.sh");
  await goBack("scripts/go.sh");
  expect(modeOf("scripts/go.sh")).toBe(0o755);
  home.write(at("scripts/go.sh"), "#!/bin/bash\n");
  fs.chmodSync(home.at(at("scripts/go.sh")), 0o4777);
  await home.report();
  await remove("scripts/go.sh");
  await goBack("scripts/go.sh");
  expect(modeOf("scripts/go.sh")).toBe(0o775);
});

it("makes a script executable when its version has no mode", async () => {
  const { remove, goBack, modeOf } = await homeWith("older");
  await remove("");
  await db().$executeRaw`UPDATE "FileVersion" SET mode = NULL, "beforeMode" = NULL`;
  await goBack("SKILL.md");
  expect([modeOf("scripts/go.sh"), modeOf("notes.md")]).toEqual([0o755, 0o600]);
});

it("restores a deleted skill whole from any of its files, as it last was, in one change", async () => {
  const { home, at, remove, goBack } = await homeWith("whole", { "old.md": "Gone long ago.\n" });
  await remove("old.md");
  const before = picture(home.at(at("")));
  await remove("");
  const { preview, action } = await goBack("notes.md");
  expect(picture(home.at(at("")))).toEqual(before);
  expect(preview.files).toHaveLength(3);
  expect(action).toMatchObject({ state: "settled", undoUntil: expect.any(Date) });
});

it("says which files of a deleted skill it cannot bring back", async () => {
  const more = { ".settings": "a\n", "big.bin": "x".repeat(2 ** 20 + 1) };
  const { home, at, remove, goBack } = await homeWith("partly", more);
  await remove("");
  const { preview, action } = await goBack("SKILL.md");
  expect(home.has(at("notes.md"))).toBe(true);
  expect(preview.left).toEqual([at(".settings"), at("big.bin")]);
  expect(action.headline).toContain("but for 2 files");
});

it("rolls modes back, also where nothing else changed, and can undo that", async () => {
  const { home, at, remove, modeOf } = await homeWith("modes", { "run.py": "print(1)\n" });
  home.write(at("SKILL.md"), skillText("modes", "Bad.\n"));
  const incident = await home.open(at("SKILL.md"));
  fs.chmodSync(home.at(at("run.py")), 0o755);
  await remove("scripts/go.sh");
  const { files } = await incident.rollBack();
  await home.serve();
  expect([modeOf("scripts/go.sh"), modeOf("run.py") & 0o111]).toEqual([0o755, 0]);
  expect(files.find(({ path }) => path === at("run.py"))!.notes).toEqual([expect.stringContaining("755")]);
  const { status, actionId } = await incident.step("Roll back");
  expect(status).toBe("done");
  expect((await db().action.findUniqueOrThrow({ where: { id: actionId! } })).undoUntil).not.toBeNull();
});

it("counts every file that a rollback leaves out", async () => {
  const { home, at } = await homeWith("many", {});
  home.write(at("SKILL.md"), skillText("many", "Bad.\n"));
  for (let number = 0; number < 20; number++) home.write(at(`.hidden-${number}`), "x\n");
  const incident = await home.open(at("SKILL.md"));
  await incident.rollBack();
  await home.serve();
  expect((await incident.step("Roll back")).note).toContain("and 17 more");
});

it("rolls back what it can, and is not done while a file that it does not keep has changed", async () => {
  const { home, at } = await homeWith("hidden", { ".gitignore": "*.tmp\n" });
  home.write(at("SKILL.md"), skillText("hidden", "Bad.\n"));
  home.write(at(".run.sh"), "echo\n");
  home.write(at("big.bin"), "x".repeat(2 ** 20 + 1));
  fs.symlinkSync("notes.md", home.at(at("link")));
  const incident = await home.open(at("SKILL.md"));
  expect((await incident.rollBack()).left).toEqual([".run.sh", "big.bin", "link"].map(at));
  await home.serve();
  expect(home.read(at("SKILL.md"))).toBe(skillText("hidden"));
  expect(await incident.step("Roll back")).toMatchObject({
    status: "manual",
    note: expect.stringContaining(".run.sh"),
  });
});
