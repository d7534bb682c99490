import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join, resolve } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { previewsSchema } from "@/lib/core/api/host";
import { sha256 } from "@/lib/core/sha256";
import { byHash, changeDigest } from "@/lib/core/staged/digest";
import { SUBSYSTEMS } from "@/lib/core/staged/types";
import { readPreview, readPreviews } from "./read-previews";
import { MEMORY, NOTES, ScratchProfile, skillText } from "./read-previews.test-helper";
import { skillRoots } from "./read-skills";

const RECORDED = resolve(import.meta.dirname, "../../../../shared/hermes/recorded/home");
const BODY = skillText("Call back within 2 days.\n");
const patch = (more = {}) => ({ action: "patch", name: "notes", old_string: "2", new_string: "3", ...more });
const add = (content: string) => ({ action: "add", content });

describe("records", () => {
  it("loads a backlog oldest first, round the one that does not parse", () => {
    const home = new ScratchProfile({
      "pending/skills/bad.json": '{"id": "bad", "payl',
      "pending/skills/next.json.tmp": "{",
    });
    for (let n = 0; n < 80; n++) {
      home.stage("memory", add(`Fact ${n}.`));
      home.stage("skills", { action: "create", name: `s${n}`, content: BODY }, patch({ name: `s${n}` }));
    }
    const previews = home.previews();
    expect(previews.map(({ id }) => id)).toEqual([
      ...Array.from({ length: 240 }, (_, n) => `r${n + 1}`),
      "bad",
    ]);
    expect(previews.filter(({ status }) => status === "ready")).toHaveLength(160);
    expect(previews.at(-1)).toMatchObject({
      status: "unreadable",
      cause: expect.stringContaining("half written"),
    });
  });

  it.each<[string, (path: string) => unknown]>([
    ["is empty", (path) => fs.writeFileSync(path, "")],
    ["not a JSON object", (path) => fs.writeFileSync(path, "[]")],
    ["no payload", (path) => fs.writeFileSync(path, "{}")],
    ["not UTF-8", (path) => fs.writeFileSync(path, Buffer.of(0xc3, 0x28))],
    ["nested deeper", (path) => fs.writeFileSync(path, "[".repeat(100_000))],
    ["limit of 8 MiB", (path) => (fs.writeFileSync(path, ""), fs.truncateSync(path, 2 ** 30))],
    ["not a regular file", (path) => execFileSync("mkfifo", [path])],
    ["not a regular file", (path) => fs.mkdirSync(path)],
    ["symbolic link", (path) => fs.symlinkSync("r1.json", path)],
  ])("lists a record as unreadable: %s", (cause, make) => {
    const home = new ScratchProfile().stage("memory", add("Tea."));
    make(home.place("pending/memory/odd.json"));
    expect(home.previews()).toMatchObject([
      { status: "ready" },
      { status: "unreadable", cause: expect.stringContaining(cause) },
    ]);
  });

  it("gives a record's own bytes, unless they are too many to keep", () => {
    const home = new ScratchProfile().stage("memory", add("Tea."), add("x".repeat(2 ** 20)));
    const [small, large] = readPreviews(home.home).items;
    expect(small?.record).toEqual(fs.readFileSync(join(home.home, "pending/memory/r1.json")));
    expect(large).toMatchObject({
      record: null,
      preview: { recordHash: sha256(fs.readFileSync(large!.recordPath)) },
    });
  });

  it("reads a record that an editor saved with a BOM and CRLF", () => {
    const record = JSON.stringify(
      { origin: "background_review", created_at: 1e300, payload: add("Thé.") },
      null,
      2,
    );
    const home = new ScratchProfile({ "pending/memory/a.json": `\uFEFF${record.replaceAll("\n", "\r\n")}` });
    expect(home.previews()).toMatchObject([{ origin: "background_review", files: [{ after: "Thé." }] }]);
  });

  it("says what it left out over the limit", () => {
    const home = new ScratchProfile();
    for (let n = 0; n <= 5000; n++) home.write(`pending/memory/${n}.json`, "");
    const { items, problems } = readPreviews(home.home);
    expect([items.length, problems]).toEqual([5000, [expect.stringContaining("the newest 1 record")]]);
  });

  it("fits the wire, and reads alone as it does among the rest, whatever the payload", () => {
    const text = fc.oneof(
      fc.constantFrom(
        "notes",
        "fresh",
        "2",
        "3",
        "Tea",
        "assets/a",
        BODY,
        "\0\uD800\u202E".repeat(900),
        "😀".repeat(3000),
      ),
      fc.jsonValue({ maxDepth: 1 }),
    );
    const fields = [
      "content",
      "file_path",
      "file_content",
      "old_string",
      "new_string",
      "old_text",
      "absorbed_into",
    ];
    const operation = fc.record({
      action: fc.constantFrom(
        "create",
        "edit",
        "patch",
        "write_file",
        "remove_file",
        "delete",
        "add",
        "replace",
        "remove",
      ),
      name: fc.oneof(fc.constantFrom("notes", "fresh"), text),
      ...Object.fromEntries(fields.map((field) => [field, fc.option(text, { freq: 4 })])),
    });
    const payload = fc.oneof(
      operation,
      operation,
      fc.record({ operations: fc.array(operation, { maxLength: 3 }) }),
    );
    const records = fc.array(fc.tuple(fc.constantFrom(...SUBSYSTEMS), payload), {
      minLength: 8,
      maxLength: 12,
    });
    fc.assert(
      fc.property(records, (staged) => {
        const home = new ScratchProfile({ [NOTES]: BODY, [MEMORY]: "Tea" });
        for (const [subsystem, each] of staged) home.stage(subsystem, each);
        const previews = readPreviews(home.home).items.map(({ preview }) => byHash(preview));
        expect(previewsSchema.parse({ previews }).previews).toHaveLength(staged.length);
        for (const preview of previews) {
          const words = `${preview.cause} ${preview.headline} ${preview.target}`;
          expect(words).not.toMatch(/[\0\p{Cs}]|could not be worked out/u);
          expect(changeDigest(byHash(readPreview(home.home, preview.subsystem, preview.id)!.preview))).toBe(
            changeDigest(preview),
          );
        }
      }),
      { seed: 4, numRuns: 60 },
    );
  });
});

describe("one record", () => {
  it("has the files of the full read when it waits on another", () => {
    const { home } = new ScratchProfile().stage(
      "skills",
      { action: "create", name: "notes", content: BODY },
      patch(),
    );
    expect(readPreview(home, "skills", "r2")).toEqual(readPreviews(home).items[1]);
  });

  it("has another digest once its file has changed", () => {
    const home = new ScratchProfile({ [NOTES]: BODY }).stage("skills", patch());
    const digest = () => changeDigest(byHash(readPreview(home.home, "skills", "r1")!.preview));
    const reviewed = digest();
    expect(digest()).toBe(reviewed);
    home.write(NOTES, `${BODY}Edited.\n`);
    expect(digest()).not.toBe(reviewed);
  });

  it.each(["r9", "../memory/r1", "r1\0", "r".repeat(300)])("is not found as %j", (id) => {
    const { home } = new ScratchProfile().stage("memory", add("Tea.")).stage("skills", patch());
    expect(readPreview(home, "skills", id)).toBeUndefined();
  });
});

describe("links and special files", () => {
  const write = { action: "write_file", name: "notes", file_path: "assets/a", file_content: "" };

  it.each([
    ["skills", "skills", patch()],
    ["skills", "skills/notes", patch()],
    ["skills", NOTES, patch()],
    ["skills", NOTES, { action: "delete", name: "notes" }],
    ["skills", "skills/sales", { action: "create", name: "a", category: "sales", content: BODY }],
    ["memory", "memories", add("Tea.")],
    ["memory", MEMORY, add("Tea.")],
  ] as const)("%s: does not read through a link at %s", (subsystem, link, payload) => {
    const outside = new ScratchProfile({ [NOTES]: BODY, [MEMORY]: "Private." });
    const home = new ScratchProfile().stage(subsystem, payload);
    fs.symlinkSync(join(outside.home, link), home.place(link));
    expect(home.previews()).toMatchObject([
      { status: "invalid", cause: expect.stringContaining("link"), files: [] },
    ]);
  });

  it("does not show the profile's own secrets through a link", () => {
    const home = new ScratchProfile({ [NOTES]: BODY, ".env": "KEY=1" }).stage("skills", write);
    fs.symlinkSync("../../../.env", home.place("skills/notes/assets/a"));
    expect(home.previews()).toMatchObject([{ status: "invalid", files: [] }]);
  });

  it("follows a memories link that stays in the profile", () => {
    const home = new ScratchProfile({ "kept/MEMORY.md": "Milk." }).stage("memory", add("Tea."));
    fs.symlinkSync("kept", home.place("memories"));
    expect(home.previews()[0]?.files).toEqual([{ path: MEMORY, before: "Milk.", after: "Milk.\n§\nTea." }]);
  });

  it("does not list records through a link that leaves the profile", () => {
    const outside = new ScratchProfile().stage("memory", add("Tea."));
    const home = new ScratchProfile();
    fs.symlinkSync(join(outside.home, "pending"), home.place("pending"));
    expect(readPreviews(home.home)).toEqual({
      items: [],
      problems: [expect.stringContaining("link out of")],
    });
    expect(readPreview(home.home, "memory", "r1")).toBeUndefined();
  });

  it.each(["skills/notes/assets/a", "config.yaml"])("does not wait on a pipe at %s", (path) => {
    const home = new ScratchProfile({ [NOTES]: BODY }).stage("skills", write);
    execFileSync("mkfifo", [home.place(path)]);
    expect(home.previews()[0]?.cause).toContain("not a regular file");
  });
});

describe("external skills", () => {
  it("are searched after the profile's own, and named by absolute paths", () => {
    const team = new ScratchProfile({ "notes/SKILL.md": BODY });
    const folders = [team.home, "absent", "skills", "${HERMES_HOME}/near", `${team.home}/`];
    const home = new ScratchProfile({
      "config.yaml": JSON.stringify({ skills: { external_dirs: folders } }),
      "near/a": "",
    });
    home.stage("skills", patch());
    expect(skillRoots(home.home)).toEqual([join(home.home, "skills"), team.home, join(home.home, "near")]);
    expect(home.previews()[0]?.files[0]?.path).toBe(join(team.home, "notes/SKILL.md"));
    home.write(NOTES, BODY);
    expect(home.previews()[0]?.files[0]?.path).toBe(NOTES);
  });
});

it.skipIf(!fs.existsSync(RECORDED))("replays a recorded Hermes to its own files (needs ../shared)", () => {
  const home = new ScratchProfile();
  fs.cpSync(join(RECORDED, "pending"), join(home.home, "pending"), { recursive: true });
  // The recording's files are those that Hermes wrote for all but the removals and the last add.
  const kept = ["248edd65", "96de7cc5", "d94a7266", "99ca8f4f"];
  const previews = home.previews();
  expect(previews.filter(({ status, dependsOn }) => status !== "ready" && dependsOn.length === 0)).toEqual(
    [],
  );
  for (const { id } of previews) if (!kept.includes(id)) home.approve(id);
  const skill = "skills/devops/deploy-helper";
  for (const path of [MEMORY, "memories/USER.md", `${skill}/SKILL.md`, `${skill}/scripts/check.sh`]) {
    expect(fs.readFileSync(join(home.home, path))).toEqual(fs.readFileSync(join(RECORDED, path)));
  }
});
