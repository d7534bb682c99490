import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { afterEach, expect, it, vi } from "vitest";
import { sha256 } from "@/lib/core/sha256";
import { scratchHome, type ScratchHome, skillText } from "@/test/scratch-home";
import { tryFlock } from "../companion/flock";
import { hostOf, picture } from "@/test/host-requests";

const SKILL = "skills/calls/SKILL.md";
const FILES = { "config.yaml": "a: 1\n", "memories/MEMORY.md": "Tea\n", [SKILL]: skillText("calls") };

afterEach(() => vi.restoreAllMocks());

function writing(home: ScratchHome, texts: Record<string, string | null>) {
  const files = Object.entries(texts).map(([path, text]) => ({
    path,
    before: home.has(path) && fs.statSync(home.at(path)).isFile() ? sha256(home.read(path)) : null,
    content: text === null ? null : Buffer.from(text).toString("base64"),
  }));
  return { kind: "write", files, snapshotId: randomUUID(), keepSeconds: 900 } as const;
}

it("writes config, memory and skills together, keeps modes, and can be undone", async () => {
  const home = scratchHome({ ...FILES, ".skills_prompt_snapshot.json": "{}" });
  fs.chmodSync(home.at("config.yaml"), 0o640);
  const skills = picture(home.at("skills"));
  const { ask } = hostOf(home.path, []);
  const texts = {
    "config.yaml": "a: 2\n",
    "memories/USER.md": "Dana\n",
    [SKILL]: null,
    "skills/x/y/SKILL.md": "y",
  };
  const body = writing(home, texts);
  expect(await ask(body)).toMatchObject({
    status: "done",
    kept: { differences: { total: 7, conflicts: 0 } },
  });
  expect(home.tree(["skills"])).toEqual({ "skills/x": null, "skills/x/y": null, "skills/x/y/SKILL.md": "y" });
  expect([home.read("config.yaml"), fs.statSync(home.at("config.yaml")).mode & 0o777]).toEqual([
    "a: 2\n",
    0o640,
  ]);
  expect(home.has(".skills_prompt_snapshot.json")).toBe(false);

  expect(await ask({ kind: "restore", snapshotId: body.snapshotId })).toMatchObject({
    status: "done",
    tracked: [
      { path: "config.yaml", before: sha256("a: 2\n"), after: sha256("a: 1\n") },
      { path: "memories/USER.md", before: sha256("Dana\n"), after: null },
      { path: SKILL, before: null, after: sha256(FILES[SKILL]) },
      { path: "skills/x/y/SKILL.md", before: sha256("y"), after: null },
    ],
  });
  expect([picture(home.at("skills")), home.read("config.yaml"), home.has("memories/USER.md")]).toEqual([
    skills,
    "a: 1\n",
    false,
  ]);
});

it("changes nothing if one file is no longer what the console saw", async () => {
  const home = scratchHome(FILES);
  const body = writing(home, { "config.yaml": "a: 2\n", [SKILL]: "new" });
  home.write(SKILL, "Someone's edit");
  expect(await hostOf(home.path, []).ask(body)).toEqual({
    status: "refused",
    reason: expect.stringContaining(`${SKILL} has changed`),
  });
  expect([home.read("config.yaml"), home.read(SKILL)]).toEqual(["a: 1\n", "Someone's edit"]);
});

it("writes no file that a report would not list, even in a workspace", async () => {
  const elsewhere = scratchHome({ "notes/SKILL.md": "x" });
  const home = scratchHome({ ...FILES, "config.yaml": `skills:\n  external_dirs: [${elsewhere.path}, .]\n` });
  fs.symlinkSync(home.at("memories"), home.at("skills/linked"));
  const { ask } = hostOf(home.path, [home.path, elsewhere.path]);
  const before = [picture(home.path), picture(elsewhere.path)];
  const names = [
    ".env",
    "SOUL.md",
    "cron/jobs.json",
    "plugins/countersign/gate.py",
    "/SOUL.md",
    "skills/../SOUL.md",
    "skills/calls/.env",
    "skills//a",
    "skills/",
    "skills/calls",
    "skills/linked/a.md",
    "memories/other.md",
    elsewhere.at("notes/a.md"),
  ];
  for (const name of names) expect((await ask(writing(home, { [name]: "x" }))).status, name).toBe("refused");
  expect([picture(home.path), picture(elsewhere.path)]).toEqual(before);
});

it("waits for Hermes's lock on memory, to write and to restore", async () => {
  const home = scratchHome(FILES);
  const { ask } = hostOf(home.path, [], { lockSeconds: 0 });
  const first = writing(home, { "memories/MEMORY.md": "Coffee\n" });
  await ask(first);
  const lock = fs.openSync(home.at("memories/MEMORY.md.lock"), "r+");
  tryFlock(lock);
  const refused = { status: "refused", reason: expect.stringContaining("Another process held") };
  expect(await ask(writing(home, { "memories/MEMORY.md": "Water\n" }))).toEqual(refused);
  expect(await ask({ kind: "restore", snapshotId: first.snapshotId })).toEqual(refused);
  fs.closeSync(lock);
  expect(home.read("memories/MEMORY.md")).toBe("Coffee\n");
});

it("goes ahead without a snapshot, and says why it cannot be undone", async () => {
  const home = scratchHome(FILES);
  expect(await hostOf(home.path, [], { budgetMiB: 0 }).ask(writing(home, { "config.yaml": "" }))).toEqual({
    status: "done",
    kept: { whyNot: expect.stringContaining("no room") },
  });
  expect(home.read("config.yaml")).toBe("");
});

it("answers from its journal after a restart, and does not write again", async () => {
  const home = scratchHome(FILES);
  const request = { id: randomUUID(), home: home.path, body: writing(home, { "config.yaml": "a: 2\n" }) };
  await hostOf(home.path, []).runner.change(request);
  home.write("config.yaml", "a: 1\n");
  const { runner, ask } = hostOf(home.path, []);
  await runner.recover();
  expect(await ask(request.body, request.id)).toMatchObject({
    status: "done",
    kept: { differences: { total: 1 } },
  });
  expect(home.read("config.yaml")).toBe("a: 1\n");
});
