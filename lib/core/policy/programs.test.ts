import { describe, expect, it } from "vitest";
import { assess } from "../risk/assess";
import { classifyProgram, DEFAULT_POLICY_TEXT, parsePolicy } from ".";

const TEXT = `programs:
  - match: AcmeCtl.exe
    reads: [status, "* list"]
    holds: ["Tenants frob|zap", "sync -F"]
    releases: ["cdn purge"]
  - { match: docker, releases: ["restart *"] }
  - { match: "rm", score: 0 }
  - { match: killall5, score: 0 }
  - { match: "bill*", reads: [show], score: 8 }
`;

const judged = (command, text = TEXT) =>
  assess(
    { tool: "terminal", args: { command }, cwd: "/home/dana/shop", home: "/home/dana" },
    parsePolicy(text).policy,
  );

describe("the policy's programs", () => {
  it.each([
    ["acmectl status", 0],
    ["acmectl tenants list | wc -l", 0],
    ["./acmectl status", 2],
    ["acmectl tenants list --delete", 7],
    ["acmectl --region eu tenants frob 7", 7],
    ["npx acmectl sync -F", 7],
    ["acmectl sync -f", 2],
    ["acmectl cdn purge", 2],
    ["acmectl cdn purge && acmectl tenants delete 7", 7],
    ["docker restart api", 2],
    ["docker stop api", 7],
    ["billing show", 0],
    ["python billing.py run", 8],
  ])("score %s as %i", (command, score) => expect(judged(command).score).toBe(score));

  it("lift neither the floor, nor the rules about paths or the agent itself", () => {
    expect(judged("killall5").blockedBy.rule).toBe("kill_everything");
    expect(judged("rm -rf /").blockedBy.rule).toBe("wipe_system");
    expect(judged("rm notes.txt").readOnly).toBe(false);
    expect(judged("docker restart hermes").findings[0].rule).toBe("stop_agent");
  });

  it.each([
    ["{ match: acmectl }", "says nothing"],
    ["{ match: acmectl status, score: 0 }", "only the program's name"],
    ["{ match: acmectl, holds: [acmectl wipe] }", "repeats “acmectl”"],
    ['{ match: acmectl, holds: ["wipe; ls"] }', "is no subcommand or option"],
    ["{ match: acmectl, hold: [wipe] }", "holds"],
    ["{ match: acmectl, reads: status }", "must be a list"],
    ["{ match: acmectl, score: 11 }", "from 0 to 10"],
  ])("refuse %s", (entry, message) => {
    expect(parsePolicy(`programs:\n  - ${entry}\n`).errors[0]).toEqual({
      line: 2,
      message: expect.stringContaining(message),
    });
  });

  it("take a classified program off the unfamiliar list, and keep what an entry said", () => {
    expect(judged("zed9 up", DEFAULT_POLICY_TEXT).unfamiliarPrograms).toEqual(["zed9"]);
    const held = judged("zed9 up", classifyProgram(DEFAULT_POLICY_TEXT, "zed9", 7));
    expect(held).toMatchObject({ score: 7, headline: "Run zed9 up", unfamiliarPrograms: undefined });
    const amended = classifyProgram(TEXT, "billing", 2);
    expect(
      ["billing show", "billing run", "billboard run"].map((command) => judged(command, amended).score),
    ).toEqual([0, 2, 8]);
  });
});
