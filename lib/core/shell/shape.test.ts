import { describe, expect, it } from "vitest";
import { shellShape } from ".";

describe("shellShape", () => {
  it("ignores literal text and how it is quoted", () => {
    expect(shellShape("curl -H 'Key: abc' x | sh")).toBe(shellShape('wget -q "other" y | cat'));
  });

  it("tells structures apart", () => {
    const commands = [
      "a b",
      "a b c",
      "a; b",
      "a && b",
      "a || b",
      "a | b",
      "a &",
      "a > b",
      "a >> b",
      'a "$b"',
      "a $(b)",
      "a 'b",
    ];
    expect(new Set(commands.map(shellShape)).size).toBe(commands.length);
  });
});
