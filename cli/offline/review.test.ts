import fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { Command } from "commander";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import type { Finding } from "@/lib/core/risk/types";
import { registerReview } from "../commands/review";

const CAREFUL = "approvals: {mode: manual}\nskills: {write_approval: true}\nmemory: {write_approval: true}\n";

async function review(files: Record<string, string>, ...flags: string[]) {
  const home = fs.mkdtempSync(join(tmpdir(), "countersign-review-"));
  onTestFinished(() => fs.rmSync(home, { recursive: true }));
  for (const [path, text] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(home, path)), { recursive: true });
    fs.writeFileSync(join(home, path), text);
  }
  return run(home, ...flags);
}

async function run(...args: string[]) {
  const write = vi.spyOn(process.stdout, "write").mockReturnValue(true);
  const program = new Command();
  registerReview(program);
  try {
    await program.parseAsync(["review", ...args], { from: "user" });
    return { output: write.mock.calls.map(([text]) => text).join(""), exitCode: process.exitCode ?? 0 };
  } finally {
    write.mockRestore();
    process.exitCode = undefined;
  }
}

describe("countersign review", () => {
  it("prints the settings, and every profile's entries and findings, and exits 1 on a grave one", async () => {
    const files = {
      "config.yaml": `${CAREFUL}command_allowlist: [ls]\n`,
      "profiles/night/config.yaml": `${CAREFUL}command_allowlist: [recursive delete]\n`,
    };
    const { output, exitCode } = await review(files, "--json");
    const { settings, allowlist, findings } = JSON.parse(output);
    expect([exitCode, settings["approvals.mode"]]).toEqual([1, "manual"]);
    expect(allowlist).toMatchObject([
      { entry: "recursive delete", kind: "rule_key", severity: "critical", profile: "night" },
      { entry: "ls", kind: "exact", severity: "low", profile: "default" },
    ]);
    expect(findings).toContainEqual(
      expect.objectContaining({ rule: "allowlist_entry", severity: "critical", line: 4 }),
    );
  });

  it("exits 0 when nothing is critical or high", async () => {
    const { output, exitCode } = await review({ "config.yaml": `${CAREFUL}command_allowlist: [make *]\n` });
    expect(output).toContain("medium    make *  (glob, line 4, cron too)");
    expect(exitCode, output).toBe(0);
  });

  it("weighs the same home by the baseline that is named", async () => {
    const files = { "config.yaml": "approvals: {mode: manual}\n" };
    expect((await review(files)).exitCode).toBe(0);
    const { output, exitCode } = await review(files, "--baseline", "production");
    expect(output).toContain("high      Skill writes are not staged");
    expect(exitCode).toBe(1);
  });

  it("config-broken: gives the line and a hint, and still reviews the other profiles", async () => {
    const files = { "config.yaml": "deny:\n  - *prune*\n", "profiles/odd/config.yaml/folder": "" };
    const { output, exitCode } = await review(files, "--json");
    const findings: Finding[] = JSON.parse(output).findings;
    expect(exitCode).toBe(1);
    expect(findings.filter(({ rule }) => rule.startsWith("config_"))).toMatchObject([
      { rule: "config_broken", line: 2, reason: expect.stringContaining("in quotes") },
      { rule: "config_unreadable", profile: "odd" },
    ]);
  });

  it("prints no secret and nothing that a terminal would act on", async () => {
    const files = { "config.yaml": 'command_allowlist: ["mysql -pHunter2Hunter2 *", "ls \\e[2J\\u202e"]\n' };
    for (const flags of [[], ["--json"]]) {
      const { output } = await review(files, ...flags);
      expect(output).toContain("mysql -p");
      expect(["Hunter2", "\u001b", "\u202e"].filter((text) => output.includes(text))).toEqual([]);
    }
  });

  it("refuses a folder that is not there", async () => {
    await expect(run("/no/such/home")).rejects.toThrow("There is no Hermes home at /no/such/home");
  });
});
