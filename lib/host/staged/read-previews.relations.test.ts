import { describe, expect, it } from "vitest";
import { STAGED_LIMITS } from "@/lib/core/staged/types";
import { MEMORY, NOTES, ScratchProfile, skillText } from "./read-previews.test-helper";

const BODY = skillText("Call back within 2 days.\n## Pitfalls\nWrite it down.\n");
const profile = (files = {}) =>
  new ScratchProfile({ [NOTES]: BODY, [MEMORY]: "Uses pnpm.\n§\nPort 8443.", ...files });
const patch = (old_string: string, new_string: string, name = "notes") => ({
  action: "patch",
  name,
  old_string,
  new_string,
});
const create = { action: "create", name: "fresh", content: BODY };
const edit = (body: string) => ({ action: "edit", name: "notes", content: skillText(body) });
const write = (file_content: string, name = "notes") => ({
  action: "write_file",
  name,
  file_path: "assets/a",
  file_content,
});
const add = (content: string) => ({ action: "add", content });
const remove = (old_text: string) => ({ action: "remove", old_text });

describe("conflicts", () => {
  it("marks two patches of the same words, and the second is stale once the first is applied", () => {
    const home = profile().stage("skills", patch("2 days", "1 day"), patch("2 days", "4 hours"));
    expect(home.previews()).toMatchObject([
      { status: "ready", conflictsWith: ["r2"] },
      { status: "ready", conflictsWith: ["r1"] },
    ]);
    home.approve("r1");
    expect(home.previews()).toMatchObject([{ id: "r2", status: "stale", files: [], conflictsWith: [] }]);
  });

  it.each([
    ["skills", "overlapping patches", patch("within 2", "by 3"), patch("2 days", "2 weeks")],
    [
      "skills",
      "patches of which one keeps the words",
      patch("2 days", "12 days"),
      patch("2 days", "22 days"),
    ],
    ["skills", "a patch that makes another ambiguous", patch("down", "in 2 days"), patch("2 days", "1 day")],
    ["skills", "a rewrite and a patch", edit("Other."), patch("2 days", "1 day")],
    ["skills", "two contents for one file", write("a"), write("b")],
    ["skills", "two creations", create, { ...create, category: "sales" }],
    ["skills", "a delete and a new file", { action: "delete", name: "notes" }, write("a")],
    [
      "memory",
      "two changes to one entry",
      remove("pnpm"),
      { action: "replace", old_text: "Uses", content: "Yarn." },
    ],
    ["memory", "an add that makes a remove ambiguous", add("Likes pnpm."), remove("pnpm")],
  ] as const)("%s: marks %s", (subsystem, _, first, second) => {
    const previews = profile().stage(subsystem, first, second).previews();
    expect(previews.map(({ conflictsWith }) => conflictsWith)).toEqual([["r2"], ["r1"]]);
  });

  it.each([
    ["skills", "patches of other words", patch("2 days", "1 day"), patch("down", "up")],
    [
      "skills",
      "lines added at one anchor",
      patch("## Pitfalls", "## Pitfalls\nA."),
      patch("## Pitfalls", "## Pitfalls\nB."),
    ],
    ["skills", "one content twice", write("a"), write("a")],
    ["skills", "other files of one skill", write("a"), edit("Other.")],
    ["memory", "two adds", add("Tea."), add("Milk.")],
    ["memory", "changes to other entries", remove("pnpm"), remove("Port")],
  ] as const)("%s: lets %s both be applied", (subsystem, _, first, second) => {
    for (const order of [
      ["r1", "r2"],
      ["r2", "r1"],
    ]) {
      const home = profile().stage(subsystem, first, second);
      expect(home.previews().flatMap(({ conflictsWith }) => conflictsWith)).toEqual([]);
      order.forEach((id) => home.approve(id));
      expect(home.previews()).toEqual([]);
    }
  });
});

describe("dependencies", () => {
  it("shows a patch of a skill that is not yet made as it will be, and is then as shown", () => {
    const home = profile().stage(
      "skills",
      create,
      write("a", "fresh"),
      patch("2", "3", "fresh"),
      patch("3 days", "a week", "fresh"),
    );
    const last = home.previews()[3]!;
    expect(last).toMatchObject({
      status: "stale",
      cause: expect.stringContaining("It depends on the staged write r3 and 1 other"),
      dependsOn: ["r1", "r3"],
      conflictsWith: [],
    });
    last.dependsOn.forEach((id) => home.approve(id));
    expect(home.previews().at(-1)).toMatchObject({ status: "ready", dependsOn: [], files: last.files });
  });

  it("finds a creation that was staged later", () => {
    expect(
      profile()
        .stage("skills", patch("2", "3", "fresh"), create)
        .previews()[0]?.dependsOn,
    ).toEqual(["r2"]);
  });

  it("follows a patch that quotes words on both sides of an earlier one", () => {
    const home = profile().stage(
      "skills",
      patch("2 days.", "one day, at the latest."),
      patch("latest.\n## Pit", "latest!\n## Pit"),
    );
    expect(home.previews()[1]?.dependsOn).toEqual(["r1"]);
  });

  it("follows a patch of what a removal of words leaves", () => {
    const home = profile().stage("skills", patch("back ", ""), patch("Call within", "Ring within"));
    expect(home.previews()[1]?.dependsOn).toEqual(["r1"]);
  });

  it("lets a creation wait for the delete of its name", () => {
    const home = profile().stage("skills", { action: "delete", name: "notes" }, { ...create, name: "notes" });
    expect(home.previews()[1]).toMatchObject({
      dependsOn: ["r1"],
      conflictsWith: [],
      files: [{ before: null }],
    });
  });

  it("gathers what each operation of a batch needs", () => {
    const home = profile().stage("memory", add("Tea."), add("Milk."), add("Jam."), {
      operations: [remove("Tea"), remove("Jam")],
    });
    expect(home.previews()[3]?.dependsOn).toEqual(["r1", "r3"]);
  });

  it("lets an add wait for the remove that makes room", () => {
    const home = profile({ "config.yaml": "memory: {memory_char_limit: 25}" }).stage(
      "memory",
      remove("pnpm"),
      add("Tea."),
    );
    expect(home.previews()[1]).toMatchObject({
      status: "stale",
      dependsOn: ["r1"],
      files: [{ after: "Port 8443.\n§\nTea." }],
    });
  });

  it("names none when no record would help", () => {
    const home = profile().stage("skills", create, patch("absent", "x", "fresh"));
    expect(home.previews()[1]).toMatchObject({ status: "stale", dependsOn: [], files: [] });
  });
});

describe("a thousand records on one file", () => {
  const thousand = <Item>(make: (n: number) => Item) => Array.from({ length: 1000 }, (_, n) => make(n));

  it("names a bounded number of conflicts", () => {
    const previews = profile()
      .stage("skills", ...thousand((n) => patch("2 days", `${n} hours`)))
      .previews();
    expect(new Set(previews.map(({ conflictsWith }) => conflictsWith.length))).toEqual(
      new Set([STAGED_LIMITS.relations]),
    );
  });

  it("follows a chain to its end", () => {
    const home = profile({ [NOTES]: skillText("step <0>") });
    const last = home
      .stage("skills", ...thousand((n) => patch(`<${n}>`, `<${n + 1}>`)))
      .previews()
      .at(-1)!;
    expect(last.files[0]?.after).toBe(skillText("step <1000>"));
    expect([last.dependsOn.length, last.dependsOn.at(-1)]).toEqual([STAGED_LIMITS.relations, "r999"]);
  });
});
