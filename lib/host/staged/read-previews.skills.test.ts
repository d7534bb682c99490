import { describe, expect, it } from "vitest";
import { NOTES, ScratchProfile, skillText } from "./read-previews.test-helper";

const BODY = skillText("Call back within 2 days.\nThen write it down.\n");

function preview(payload: object, files: Record<string, string | Uint8Array> = {}) {
  return new ScratchProfile({ [NOTES]: BODY, ...files })
    .stage("skills", { name: "notes", ...payload })
    .previews()[0]!;
}
const patch = (old_string: string, new_string: string, more = {}) => ({
  action: "patch",
  old_string,
  new_string,
  ...more,
});
const create = (content: string, more = {}) => ({ action: "create", name: "fresh", content, ...more });
const write = (file_path: string, file_content = "text") => ({
  action: "write_file",
  file_path,
  file_content,
});
const matter = (yaml: string) => create(`---\nname: fresh\n${yaml}\n---\nBody.\n`);

describe("a skill write", () => {
  it.each([
    ["create", create(BODY, { category: "sales" }), "skills/sales/fresh/SKILL.md", null, BODY],
    ["edit", { action: "edit", content: skillText("New.") }, NOTES, BODY, skillText("New.")],
    ["patch with content", { action: "patch", content: skillText("New.") }, NOTES, BODY, skillText("New.")],
    ["patch", patch("2 days", "$& ☕"), NOTES, BODY, BODY.split("2 days").join("$& ☕")],
    ["patch everywhere", patch("it", "IT", { replace_all: true }), NOTES, BODY, BODY.replaceAll("it", "IT")],
    ["write_file", write("./assets//a/b.txt", ""), "skills/notes/assets/a/b.txt", null, ""],
    [
      "remove_file",
      { action: "remove_file", file_path: "scripts/a.sh" },
      "skills/notes/scripts/a.sh",
      "ls",
      null,
    ],
  ])("previews %s", (_, payload, path, before, after) => {
    expect(preview(payload, { "skills/notes/scripts/a.sh": "ls" })).toMatchObject({
      status: "ready",
      cause: null,
      files: [{ path, before, after }],
    });
  });

  it("is described from its payload, not its summary", () => {
    expect(preview(create(BODY))).toMatchObject({
      headline: "Create the skill fresh",
      target: "fresh",
      origin: "conversation",
      stagedAt: "2001-09-09T01:46:41.000Z",
    });
  });

  it("lists every file of a deleted skill", () => {
    const { files } = preview(
      { action: "delete" },
      { "skills/notes/.hidden": "", "skills/notes/assets/a/b": "b" },
    );
    expect(files.map(({ path, after }) => [path, after])).toEqual([
      ["skills/notes/.hidden", null],
      [NOTES, null],
      ["skills/notes/assets/a/b", null],
    ]);
  });

  it("is ready with no files when it would change nothing", () => {
    expect(preview({ action: "edit", content: BODY })).toMatchObject({ status: "ready", files: [] });
  });

  it("keeps a BOM and CRLF, though the agent quotes and writes LF", () => {
    const windows = (text: string) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;
    const { files } = preview(patch("days.\nThen", "días.\nWait.\nThen"), { [NOTES]: windows(BODY) });
    expect(files[0]?.after).toBe(windows(BODY.replace("days.\n", "días.\nWait.\n")));
  });

  it("reads \\t as a tab only where it replaces one", () => {
    const files = { [NOTES]: skillText("a\tb\nc d\n") };
    expect(preview(patch("a\tb", "a\\tc"), files).files[0]?.after).toContain("a\tc");
    expect(preview(patch("c d", "c\\td"), files).files[0]?.after).toContain("c\\td");
  });

  it("finds a skill whose folder a person named", () => {
    const { status } = preview(patch("2", "3", { name: "My_Notes" }), { "skills/My_Notes/SKILL.md": BODY });
    expect(status).toBe("ready");
  });

  it.each([
    "description: " + "😀".repeat(60),
    'description: "Two\nlines"',
    "description: Fine.\ntags: [a,\nb]",
    'description: "A\ttab" # and\tanother',
  ])("accepts the front matter %j", (yaml) => {
    expect(preview(matter(yaml)).cause).toBeNull();
  });

  it.each([
    ["stale", patch("2  days", "1 day"), "is not in skills/notes/SKILL.md"],
    ["stale", patch("it", "that"), "3 times"],
    ["stale", patch("a", "b", { name: "ghost" }), "no skill named ghost"],
    ["stale", create(BODY, { name: "notes" }), "already exists"],
    ["stale", { action: "remove_file", file_path: "assets/none" }, "no file"],
    ["stale", { action: "delete", absorbed_into: "ghost" }, "no skill has that name"],
    ["too_large", create(skillText("x".repeat(100_000))), "limit of 100,000"],
    ["too_large", write("assets/big", "x".repeat(2 ** 20 + 1)), "limit of 100,000"],
    ["too_large", patch("e", "x".repeat(90_000), { replace_all: true }), "limit of 100,000"],
    ["invalid", create(BODY, { name: "../escape" }), "cannot be a skill's name"],
    ["invalid", create(BODY, { name: "Capital" }), "cannot be a skill's name"],
    ["invalid", patch("a", "b", { name: ".." }), "cannot be a skill's name"],
    ["invalid", create(BODY, { category: "../.." }), "cannot be a category"],
    ["invalid", write("scripts/../../../config.yaml"), "leaves the skill's folder"],
    ["invalid", write("/SKILL.md"), "leaves the skill's folder"],
    ["invalid", write("scripts/..\\a"), "backslash"],
    ["invalid", write("notes.txt"), "not a file under"],
    ["invalid", write(`assets/${"é".repeat(128)}`), "255 bytes"],
    ["invalid", write("assets/a", "\uD800"), "half of a character"],
    ["invalid", create("No front matter."), "does not start with"],
    ["invalid", create("---\nname: a\ndescription: b\n"), "no closing"],
    ["invalid", create(skillText(" \n")), "nothing follows"],
    ["invalid", matter("tags: []"), "has no description"],
    ["invalid", matter(`description: ${"d".repeat(61)}`), "a new skill 60"],
    ["invalid", matter("description: Use when: always"), "not YAML"],
    ["invalid", matter("description:\tTabbed"), "tab outside quotes"],
    ["invalid", matter("description: {{name}}"), "needs quotes"],
    ["invalid", matter("description: D\nsince: 2026-02-30"), "is no date"],
    ["invalid", patch("description:", "about:"), "has no description"],
    ["invalid", patch(" ", "x"), "only white space"],
    ["invalid", { action: "patch", old_string: "2" }, "no new_string"],
    ["invalid", { action: "edit", content: 5 }, "not text"],
    ["invalid", { action: "rename" }, "not something that Hermes does"],
    ["invalid", { action: "delete", absorbed_into: "notes" }, "into itself"],
  ])("is %s with the cause (%#)", (status, payload, cause) => {
    expect(preview(payload)).toMatchObject({ status, cause: expect.stringContaining(cause), files: [] });
  });

  it.each([
    ["a pinned skill", { action: "delete" }, { "skills/.usage.json": '{"notes":{"pinned":true}}' }, "pinned"],
    [
      "a shared skill",
      { action: "delete", name: "org" },
      { "skills/_org/a/org/SKILL.md": BODY },
      "organisation",
    ],
    ["a name that two skills have", patch("2", "3"), { "skills/old/notes/SKILL.md": BODY }, "either"],
    ["a broken config", patch("2", "3"), { "config.yaml": "a: [" }, "config.yaml, line 1"],
    ["a file that is not text", write("assets/a"), { "skills/notes/assets/a": Buffer.of(0xff) }, "not UTF-8"],
    ["a file in a folder's place", write("assets/a/b"), { "skills/notes/assets/a": "" }, "not a folder"],
  ])("is invalid for %s", (_, payload, files, cause) => {
    expect(preview(payload, files)).toMatchObject({
      status: "invalid",
      cause: expect.stringContaining(cause),
    });
  });

  it("is ready with Hermes's own scanner on", () => {
    const config = { "config.yaml": "skills: {guard_agent_created: on}" };
    expect(preview(patch("2", "3"), config)).toMatchObject({ status: "ready", files: [{ path: NOTES }] });
  });

  it("does not take archived or quoted skills for skills", () => {
    const copies = { "skills/.archive/notes/SKILL.md": BODY, "skills/notes/references/notes/SKILL.md": BODY };
    expect(preview(patch("2", "3"), copies).files.map(({ path }) => path)).toEqual([NOTES]);
  });

  it("is too large to delete past the limits of a review", () => {
    const many = Object.fromEntries(Array.from({ length: 200 }, (_, n) => [`skills/notes/assets/${n}`, ""]));
    expect(preview({ action: "delete" }, many).status).toBe("too_large");
    expect(preview({ action: "delete" }, { "skills/notes/a": "x".repeat(2 ** 20 + 1) }).status).toBe(
      "too_large",
    );
  });
});

describe("a batch of skill writes", () => {
  const operations = [
    create(BODY),
    { ...write("scripts/fmt.py", "print(1)\n"), name: "fresh" },
    patch("2", "3"),
  ];

  it.each([{ action: "batch", operations }, { operations }])("shows each file in full (%#)", (payload) => {
    expect(preview(payload)).toMatchObject({
      status: "ready",
      target: "fresh, notes",
      headline: "Create the skill fresh, with 2 more changes",
      files: [
        { path: "skills/fresh/SKILL.md", after: BODY },
        { path: "skills/fresh/scripts/fmt.py", after: "print(1)\n" },
        { path: NOTES, after: BODY.replace("2", "3") },
      ],
    });
  });

  it.each([
    [[create(BODY), patch("absent", "")], "Operation 2: The text to replace"],
    [[patch("2", "3"), { action: "delete" }], "only operation"],
    [[write("assets/a"), write("assets/a/b")], "both a file and a folder"],
    [Array(21).fill(write("assets/a")), "limit of 20"],
    [[], "no operations"],
    [[null], "not an object"],
  ])("is all or nothing (%#)", (operations, cause) => {
    expect(preview({ action: "batch", operations })).toMatchObject({
      cause: expect.stringContaining(cause),
      files: [],
    });
  });
});
