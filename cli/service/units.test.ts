import { execFileSync, spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "@/test/launcher";
import { launchd } from "./launchd";
import { systemd } from "./systemd";
import { unitFor } from "./unit";

const AWKWARD = `/srv/a b/100%h $HOME \${X} "q" 'r' \\n <x>&amp; --> é ;`;
const unit = { ...unitFor(AWKWARD), environment: { PATH: AWKWARD } };
const hasSystemd = spawnSync("systemd-analyze", ["--version"]).status === 0;

test.skipIf(!hasSystemd)("systemd accepts the unit, and reads each path as it was given", () => {
  const folder = scratchFolder();
  const file = join(folder, "countersign.service");
  writeFileSync(file, systemd().unitText(unit));
  const verify = (level: string) =>
    spawnSync("systemd-analyze", ["--user", "--man=no", "verify", file], {
      env: { ...process.env, HOME: folder, XDG_RUNTIME_DIR: folder, SYSTEMD_LOG_LEVEL: level },
      encoding: "utf8",
    });
  const { status, stderr } = verify("warning");
  expect({ status, ours: stderr.split("\n").filter((line) => line.includes("countersign")) }).toEqual({
    status: 0,
    ours: [],
  });

  const { stdout } = verify("debug");
  expect(stdout).toContain(`Environment: PATH=${AWKWARD}\n`);
  // It prints the command quoted for a shell, and halves each `$$` only as it runs it.
  const printed = /Command Line: (.*countersign.*)/.exec(stdout)![1];
  const words = execFileSync("/bin/sh", ["-c", `printf '%s\\n' ${printed}`], { encoding: "utf8" });
  expect(words.trimEnd().split("\n").slice(4)).toEqual(
    [unit.log, ...unit.command].map((word) => word.split("$").join("$$")),
  );
});

test("a plist parser reads each path as it was given", () => {
  const script = "import json, plistlib, sys; print(json.dumps(plistlib.loads(sys.stdin.buffer.read())))";
  const parsed = execFileSync("python3", ["-c", script], { input: launchd().unitText(unit) });
  expect(JSON.parse(parsed.toString())).toMatchObject({
    Label: "countersign.console",
    ProgramArguments: unit.command,
    EnvironmentVariables: { PATH: AWKWARD },
    StandardErrorPath: `${AWKWARD}/console.log`,
    KeepAlive: true,
    Umask: 0o077,
  });
});

test("a path with a line break is refused", () => {
  expect(() => unitFor("/srv/a\nExecStartPre=/bin/true")).toThrow(/has a control character/);
});
