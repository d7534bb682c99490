import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { parseConfig } from "@/lib/core/hermes/config";
import { Bounds } from "../companion/bounds";
import { openHome } from "../hermes/home";
import { changedSkills, folderChange } from "./change";
import { cloneProfile } from "./clone";
import { CanaryFolder } from "./folder";
import { runInCanary } from "./process";
import { type Tree, treeOf, writeTree } from "./tree";

const scratch = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "countersign-clone-")));
afterAll(() => fs.rmSync(scratch, { recursive: true }));

async function folderOf(files: Record<string, string>): Promise<string> {
  const folder = fs.mkdtempSync(join(scratch, "folder-"));
  await writeTree(folder, treeOf(files));
  return folder;
}

const textsOf = (tree: Tree) =>
  Object.fromEntries([...tree].map(([path, file]) => [path, String(file.content)]));
const cloneOf = async (files: Record<string, string>) => cloneProfile(openHome(await folderOf(files)));

describe("a clone", () => {
  it("has the model, persona and skills, and nothing that leads out or back", async () => {
    const shared = await folderOf({ "shared/SKILL.md": "shared" });
    const home = await folderOf({
      "config.yaml": `
model: { provider: "custom:office" }
custom_providers: [{ name: Office, api_key: "\${OFFICE_KEY}" }, { name: other, api_key: LEFT }]
agent: { reasoning_effort: "off" }
telegram: { token: LEFT }
hooks: { outbound: [{ url: LEFT }] }
mcp_servers: { crm: { url: "\${CRM_KEY}" } }
plugins: { enabled: [countersign, LEFT] }
terminal: { cwd: LEFT }
approvals: { mode: off }
memory: { provider: LEFT }
skills: { external_dirs: [${shared}], inline_shell: true }
added_later: LEFT`,
      ".env": "\uFEFF  \r\nexport OFFICE_KEY='kept'\r\nCRM_KEY=LEFT\r\nHERMES_SAFE_MODE=LEFT\r\n",
      "auth.json": JSON.stringify({
        providers: { "custom:office": { access_token: "kept", refresh_token: "LEFT" }, spotify: "LEFT" },
      }),
      "SOUL.md": "soul",
      "memories/USER.md": "user",
      "skills/own/SKILL.md": "own",
      "skills/own/.env": "LEFT",
      "skills/.curator_ledger.jsonl": "LEFT",
      "cron/jobs.json": "LEFT",
      "pending/skills/a.json": "LEFT",
      "state.db": "LEFT",
      "plugins/countersign/settings.json": "LEFT",
    });
    fs.symlinkSync(join(home, "state.db"), join(home, "skills/own/link"));
    fs.symlinkSync(home, join(home, "skills/back"));

    const clone = await cloneProfile(openHome(home));
    const files = textsOf(clone.files);
    expect(JSON.stringify(files)).not.toMatch(new RegExp(`LEFT|${scratch}`));
    expect(files).toMatchObject({
      ".env": expect.stringContaining("OFFICE_KEY='kept'\n"),
      "auth.json": expect.stringContaining('"access_token":"kept"'),
      "SOUL.md": "soul",
      "memories/USER.md": "user",
    });
    expect(parseConfig(files["config.yaml"]!).settings).toMatchObject({
      agent: { reasoning_effort: "off" },
      approvals: { mode: "manual" },
      skills: { external_dirs: ["external-skills/1"], inline_shell: false },
    });
    expect(textsOf(clone.skills)).toEqual({
      "skills/own/SKILL.md": "own",
      "external-skills/1/shared/SKILL.md": "shared",
    });
    expect(clone.notes.join()).toMatch(/MCP servers: crm.*inline_shell.*lacks 2 links/);

    const confined = await cloneProfile(openHome(home), new Bounds(home));
    expect([[...confined.skills.keys()], confined.notes.join()]).toEqual([
      ["skills/own/SKILL.md"],
      expect.stringContaining("--allow"),
    ]);
  });

  it("knows each credential that it hands over, whatever its looks", async () => {
    const { secrets } = await cloneOf({
      "config.yaml": `
model: { provider: office, key_env: OFFICE_KEY }
providers: { office: { api_key: plain-inline, extra_headers: { Authorization: Bearer plain-header } } }`,
      ".env": 'OFFICE_KEY="plain\\"quoted"',
      "auth.json": JSON.stringify({ credential_pool: { office: [{ access_token: "plain-pooled" }] } }),
    });
    expect(secrets.sort()).toEqual(['plain"quoted', "plain-header", "plain-inline", "plain-pooled"]);
  });

  it.each(["latin1", "utf16le"] as const)("reads a .env saved as %s", async (encoding) => {
    const home = await folderOf({});
    const text = `${encoding === "latin1" ? "" : "\uFEFF"}# clé\r\nOPENROUTER_API_KEY = plain-key # mine\r\n`;
    fs.writeFileSync(join(home, ".env"), text, encoding);
    expect((await cloneProfile(openHome(home))).secrets).toContain("plain-key");
  });

  it("is refused for a profile that keeps its commands off this machine", async () => {
    await expect(cloneOf({ "config.yaml": "terminal: { backend: docker }" })).rejects.toThrow("in docker");
    await expect(cloneOf({ ".env": "TERMINAL_ENV=ssh" })).rejects.toThrow("in ssh");
  });
});

describe("a change", () => {
  const PROFILE = { "skills/ops/a/SKILL.md": "live", "skills/ops/a/old.sh": "", "skills/b/SKILL.md": "b" };

  it("replaces a skill whole, in its category", async () => {
    const change = await folderChange(
      await cloneOf(PROFILE),
      join(await folderOf({ "a/SKILL.md": "new" }), "a"),
    );
    expect([textsOf(change.before), textsOf(change.after), changedSkills(change)]).toEqual([
      PROFILE,
      { "skills/ops/a/SKILL.md": "new", "skills/b/SKILL.md": "b" },
      ["a"],
    ]);
  });

  it("includes a skill in a hidden folder", async () => {
    const change = await folderChange(await cloneOf(PROFILE), await folderOf({ ".x/c/SKILL.md": "c" }));
    expect(changedSkills(change)).toEqual(["c"]);
  });

  it("removes a skill that only the base has", async () => {
    const change = await folderChange(
      await cloneOf(PROFILE),
      await folderOf({}),
      await folderOf({ "a/SKILL.md": "base" }),
    );
    expect([textsOf(change.before), textsOf(change.after)]).toEqual([
      { "skills/a/SKILL.md": "base", "skills/b/SKILL.md": "b" },
      { "skills/b/SKILL.md": "b" },
    ]);
  });

  it("is refused when it would try nothing", async () => {
    const [clone, folder] = [await cloneOf(PROFILE), await folderOf({})];
    await expect(folderChange(clone, join(clone.profile.path, "skills"))).rejects.toThrow("already has");
    await expect(folderChange(clone, folder)).rejects.toThrow("holds no SKILL.md");
    fs.symlinkSync(join(clone.profile.path, "skills/b/SKILL.md"), join(folder, "SKILL.md"));
    await expect(folderChange(clone, folder)).rejects.toThrow("Put a copy in its place");
  });
});

describe("a canary's folder", () => {
  async function newFolder() {
    vi.stubEnv("TMPDIR", scratch);
    onTestFinished(() => void vi.unstubAllEnvs());
    const folder = await CanaryFolder.create();
    await folder.reset(new Map(), treeOf({ first: "1" }));
    return folder;
  }

  it("starts each run afresh, and clears what a killed process left", async () => {
    const left = join(scratch, `cs-home-${spawnSync("true").pid}-abcdef`);
    fs.mkdirSync(left);
    const [folder, other] = [await newFolder(), await newFolder()];
    await other.reset(new Map(), treeOf({ second: "2" }));
    expect([fs.existsSync(left), folder.fileText("first"), other.fileText("first")]).toEqual([
      false,
      "1",
      undefined,
    ]);
  });

  it("ends a program at its time limit", async () => {
    const launch = { program: "sleep", args: ["60"], seconds: 0.05 };
    const ended = await runInCanary(await newFolder(), launch, new AbortController().signal);
    expect(ended).toMatchObject({ timedOut: true, code: null });
  });
});
