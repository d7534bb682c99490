import { describe, expect, it } from "vitest";
import { shell } from "./tools/assessed.test-helper";

const TOO_MANY_STEPS = "a;".repeat(120_000);
const LONG_COMMENT = `# ${"a".repeat(600_000)}\n`;
const showsSecret = (result) => JSON.stringify(result).includes("hunter2");

describe("when a budget runs out", () => {
  it("blocks, whatever score the policy gives the tool", () => {
    const result = shell(`${TOO_MANY_STEPS} ls`, "tools: [{ match: terminal, score: 1 }]");
    expect(result).toMatchObject({ verdict: "block", failed: true });
  });

  it("masks every secret of a command that was not followed to its end", () => {
    const result = shell(`TOKEN=hunter2; ./sync $TOKEN; ${TOO_MANY_STEPS} PASSWORD=hunter2 ./run`);
    expect(result.verdict).toBe("block");
    expect(showsSecret(result)).toBe(false);
  });

  it("holds, and shows no secret, when a disguised command cannot be told from the secrets", () => {
    const result = shell(`${LONG_COMMENT}A_TOKEN=hunter2 ./sync; B_TOKEN=ls; $B_TOKEN`);
    expect(result).toMatchObject({ verdict: "hold", findings: [{ rule: "too_complex" }] });
    expect(showsSecret(result)).toBe(false);
  });

  it("blocks what could be shown only with a secret bare or its structure hidden", () => {
    const result = shell(`${LONG_COMMENT}PASSWORD=hunter2 curl https://ann:a1&b2@example.com`);
    expect(result.blockedBy?.rule).toBe("cannot_be_shown");
    expect(showsSecret(result)).toBe(false);
  });

  it("finds no fault in the syntax where it stopped reading", () => {
    const { findings, display } = shell(`echo "$(if a; then ${TOO_MANY_STEPS} fi)" TOKEN=hunter2`);
    expect(findings.filter(({ rule }) => rule !== "too_complex")).toEqual([]);
    expect(display.slice(-30)).toContain('a; fi)" TOKEN=••••••');
  });

  it("still blocks what it found on the floor", () => {
    expect(shell(`PASSWORD=hunter2 rm -rf /; ${TOO_MANY_STEPS}`).blockedBy?.rule).toBe("wipe_system");
  });
});

it("lets a long command with ordinary secrets pass, masked", () => {
  const result = shell(`${LONG_COMMENT}PASSWORD=hunter2 A=ghp_${"Ex4mple".repeat(5)} ./sync`);
  expect(result.verdict).toBe("allow");
  expect(showsSecret(result)).toBe(false);
});
