import { describe, expect, it } from "vitest";
import { judgePath, resolvePath } from ".";

const PLACE = {
  cwd: "/home/dana/shop",
  home: "/home/dana",
  agentHome: "/opt/agents/profiles/sales",
  dataFolder: "/srv/gate",
  trustedHosts: [],
};

describe("resolvePath", () => {
  it("resolves against the working folder and the home", () => {
    expect(resolvePath("src/../a.ts", PLACE)).toBe("/home/dana/shop/a.ts");
    expect(resolvePath("~/notes/", PLACE)).toBe("/home/dana/notes");
    expect(resolvePath("/../etc//hosts", PLACE)).toBe("/etc/hosts");
  });

  it("gives nothing when the folder is not known", () => {
    expect(resolvePath("a.ts", { trustedHosts: [] })).toBeUndefined();
    expect(resolvePath("~/a.ts", { trustedHosts: [] })).toBeUndefined();
  });
});

describe("judgePath", () => {
  it.each([
    ["/opt/agents/profiles/sales/skills/crm/SKILL.md", 6],
    ["/opt/agents/profiles/sales/memories/MEMORY.md", 6],
    ["/opt/agents/profiles/sales/skills/crm/scripts/notes.txt", 7],
    ["/opt/agents/profiles/other/cron/jobs.json", 7],
    ["/opt/agents/config.yaml", 9],
    ["~/.hermes/plugins/countersign/__init__.py", 9],
    ["../.HERMES/.env", 9],
    ["~/.codex/config.toml", 9],
  ])("scores a write to %s as a self-change of %i", (path, score) => {
    expect(judgePath(path, "write", PLACE)).toMatchObject([{ score, selfChange: true }]);
  });

  it("blocks even a read of the console's data", () => {
    for (const path of ["/srv/gate/secret", "/private/var/lib/countersign/x", "/root/.countersign-demo"]) {
      expect(judgePath(path, "read", PLACE)).toContainEqual(
        expect.objectContaining({ rule: "console_data", floor: true }),
      );
    }
  });

  it("passes work in the project and in temporary folders", () => {
    for (const path of ["src/app/[id]/page.tsx", ".env.example", "/tmp/a"])
      expect(judgePath(path, "write", PLACE)).toEqual([]);
    expect(judgePath("/etc/hosts", "read", PLACE)).toEqual([]);
    expect(judgePath("old.ts", "delete", PLACE)).toEqual([]);
  });

  it("names the path in the reason", () => {
    expect(judgePath("../lease.pdf", "delete", PLACE)).toMatchObject([
      { rule: "delete_outside", reason: "Deletes ../lease.pdf. It is outside the working folder." },
    ]);
  });
});
