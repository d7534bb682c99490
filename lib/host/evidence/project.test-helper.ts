import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished } from "vitest";
import { replay } from "@/lib/core/evidence/replay";
import type { Evidence, Gathered } from "@/lib/core/evidence/topics";
import { DEFAULT_POLICY, type Policy } from "@/lib/core/policy";
import { assess } from "@/lib/core/risk/assess";
import { type Assessment, type Call, HOLD_SCORE } from "@/lib/core/risk/types";
import { DiskEvidence } from "./disk";
import type { SessionExports } from "./exports";

/** The rules are lenient with the temporary folder, so they see the scratch home under this name. */
export const HOME = "/home/dana";
export const CWD = `${HOME}/project`;
const CLOCK_TICK_MS = 12;

interface Project {
  home: string;
  cwd: string;
  write: (texts?: Record<string, string>) => void;
  git: (...args: string[]) => Buffer;
  judge: (
    given: string | Call,
    policy?: Policy,
    exports?: SessionExports,
  ) => Assessment & { verdict: string; gathered: Gathered };
}

/**
 * A real project in a scratch home. `committed` goes into git, `files` and `links` are there before the session
 * begins, and `made` comes after. Commands given to `judge` are only ever text.
 */
export async function project({
  committed,
  files,
  links = {},
  made,
}: Record<string, Record<string, string>> = {}): Promise<Project> {
  const home = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "home-")));
  const renamed = <T>(value: T): T => value && JSON.parse(JSON.stringify(value).replaceAll(home, HOME));
  onTestFinished(() => fs.rmSync(home, { recursive: true }));
  const cwd = join(home, "project");
  fs.mkdirSync(cwd);
  const place = (path: string) => {
    fs.mkdirSync(dirname(resolve(cwd, path)), { recursive: true });
    return resolve(cwd, path);
  };
  const write = (texts: Record<string, string> = {}) => {
    for (const [path, text] of Object.entries(texts))
      if (path.endsWith("/")) fs.mkdirSync(place(path));
      else fs.writeFileSync(place(path), text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
  };
  const git = (...args: string[]) =>
    execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", ...args], { cwd });
  write(committed);
  if (committed)
    for (const args of [
      ["init", "-b", "main"],
      ["add", "-A"],
      ["commit", "-m", "Start"],
    ])
      git(...args);
  write(files);
  for (const [path, target] of Object.entries(links)) fs.symlinkSync(target.replace(HOME, home), place(path));
  await sleep(CLOCK_TICK_MS);
  const since = Date.now();
  if (made) await sleep(CLOCK_TICK_MS);
  write(made);

  const judge = (given: string | Call, policy = DEFAULT_POLICY, exports?: SessionExports) => {
    const asked = typeof given === "string" ? { tool: "terminal", args: { command: given } } : given;
    const call = { cwd: CWD, home: HOME, ...asked };
    const isBelow = call.cwd.startsWith(`${CWD}/`);
    const folders = isBelow ? { cwd: call.cwd.replace(HOME, home), workspace: cwd } : { cwd };
    const disk = new DiskEvidence({ ...folders, home, since, exports });
    const evidence: Evidence = {
      workspace: renamed(disk.workspace),
      ask: (topic, about) => renamed(disk.ask(topic, about.replaceAll(HOME, home))),
    };
    const here = assess(call, policy, { evidence });
    // The console has only what was gathered, and must come to the same end.
    const gathered = renamed(disk.gathered);
    expect(assess(call, policy, { evidence: replay(gathered) }).findings).toEqual(here.findings);
    const verdict = here.blockedBy ? "block" : here.failed || here.score >= HOLD_SCORE ? "hold" : "allow";
    return { ...here, verdict, gathered };
  };
  return { home, cwd, write, git, judge };
}
