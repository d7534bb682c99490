import { Command } from "commander";
import { afterEach, describe, expect, it, vi } from "vitest";
import { NOTES, ScratchProfile, skillText } from "@/lib/host/staged/read-previews.test-helper";
import { registerStaged } from "../commands/staged";

const TOKEN = ["ghp", "Zq8rT2vLm4Xc7Bn1Kd5Hs9Wf3Yj6Pa0GuEoI"].join("_");
const BODY = skillText("Call back within 2 days.\n");
const patch = (new_string: string) => ({ action: "patch", name: "notes", old_string: "2 days", new_string });

afterEach(() => {
  vi.restoreAllMocks();
  process.exitCode = undefined;
});

async function staged(...args: string[]) {
  let output = "";
  vi.spyOn(process.stdout, "write").mockImplementation((text) => Boolean((output += text)));
  const program = new Command().exitOverride();
  registerStaged(program);
  await program.parseAsync(["staged", ...args], { from: "user" });
  return { output, exitCode: process.exitCode ?? 0 };
}

describe("countersign staged", () => {
  it("shows both files of a batch in full, with the script marked as code", async () => {
    const script = {
      action: "write_file",
      name: "notes",
      file_path: "scripts/fmt.py",
      file_content: "print(1)\n",
    };
    const operations = [{ action: "create", name: "notes", content: BODY }, script];
    const { home } = new ScratchProfile().stage("skills", { action: "batch", operations });
    const { output, exitCode } = await staged(home, "--json");
    expect(exitCode).toBe(0);
    expect(JSON.parse(output).items).toMatchObject([
      {
        id: "r1",
        status: "ready",
        files: [
          { path: NOTES, before: null, after: BODY, code: false },
          { path: "skills/notes/scripts/fmt.py", before: null, after: "print(1)\n", code: true },
        ],
        findings: [{ rule: "new_script", line: 1 }],
      },
    ]);
    expect((await staged(home)).output).toContain("fmt.py (new, code)\n    @@ -0,0 +1,1 @@\n    +print(1)\n");
  });

  it("prints diffs and conflicts", async () => {
    const { home } = new ScratchProfile({ [NOTES]: BODY }).stage("skills", patch("1 day"), patch("4 hours"));
    const { output } = await staged(home);
    expect(output).toContain("medium conflict: Conflicts with r2.");
    expect(output).toContain("    -Call back within 2 days.\n    +Call back within 1 day.\n");
    expect(output).toMatch(/2 staged writes: 2 ready\.\n$/);
  });

  it("masks secrets, keeps every other character in JSON, and sends none that acts to a terminal", async () => {
    const before = `\uFEFF${BODY.replaceAll("\n", "\r\n")}`;
    const { home } = new ScratchProfile({ [NOTES]: before }).stage(
      "skills",
      patch(`${TOKEN} \x1b[2J\u202E\x9b é`),
    );
    const [json, text] = [await staged(home, "--json"), await staged(home)];
    const after = before.replace("2 days", "ghp_•••••• \x1b[2J\u202E\x9b é");
    expect(JSON.parse(json.output).items[0].files[0]).toMatchObject({ before, after });
    expect(json.output + text.output).not.toMatch(/Zq8rT2|\u202E|(?!\n)\p{Cc}/u);
    expect(json.exitCode).toBe(1);
  });

  it("covers the profiles under the home, and exits 1 for a record that is not ready", async () => {
    const { home } = new ScratchProfile({
      "profiles/sales/pending/memory/a.json": "{",
      "profiles/readme": "",
    });
    const { output, exitCode } = await staged(home, "--json");
    expect(JSON.parse(output).items).toMatchObject([
      { id: "a", profile: "sales", status: "unreadable", files: [] },
    ]);
    expect(exitCode).toBe(1);
  });

  it("says when nothing is staged", async () => {
    expect(await staged(new ScratchProfile().home)).toEqual({ output: "Nothing is staged.\n", exitCode: 0 });
  });

  it("refuses what is not a home", async () => {
    const { home } = new ScratchProfile({ file: "" });
    await expect(staged(`${home}/absent`)).rejects.toThrow("no Hermes home");
    await expect(staged(`${home}/file`)).rejects.toThrow("no Hermes home");
  });
});
