import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { afterEach, describe, expect, it, vi } from "vitest";
import { scratchHome } from "@/test/scratch-home";
import { tryFlock } from "./flock";

const ASK = { python3: ["python3", "-c", "import sys; print(sys.executable)"] };

function pathOf(program: string): string {
  const [command = "", ...args] = program === "python3" ? ASK.python3 : ["sh", "-c", `command -v ${program}`];
  return spawnSync(command, args, { encoding: "utf8" }).stdout?.trim() ?? "";
}

afterEach(() => vi.unstubAllEnvs());

describe("flock", () => {
  for (const program of ["flock", "perl", "python3"]) {
    const found = pathOf(program);
    it.skipIf(!found)(`outlasts ${program}, and ends with the descriptor`, () => {
      const folder = scratchHome({ lock: "" });
      fs.symlinkSync(found, folder.at(program));
      vi.stubEnv("PATH", folder.path);
      const [first, second] = [fs.openSync(folder.at("lock"), "r+"), fs.openSync(folder.at("lock"), "r+")];
      expect([tryFlock(first), tryFlock(second)]).toEqual([true, false]);
      fs.closeSync(first);
      expect(tryFlock(second)).toBe(true);
      fs.closeSync(second);
    });
  }

  it("names what it needs when there is none", () => {
    vi.stubEnv("PATH", scratchHome().path);
    expect(() => tryFlock(0)).toThrow("flock, perl or python3");
  });
});
