import { spawn } from "node:child_process";
import { once } from "node:events";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { codeOf } from "@/lib/core/errors";
import { Refusal } from "@/lib/core/refusal";
import type { CanaryFolder } from "./folder";

const GRACE_MS = 2000;
const MOST_OUTPUT = 2 ** 20;
const INHERITED =
  /^(?:LANG|LC_\w+|TZ|USER|LOGNAME|PYTHONDONTWRITEBYTECODE|SSL_CERT_(?:FILE|DIR)|REQUESTS_CA_BUNDLE|(?:https?|all|no)_proxy)$/i;

export interface Launch {
  program: string;
  args: string[];
  input?: string;
  /** Folders to import Hermes from. */
  sources?: string[];
  seconds: number;
}

export interface Ended {
  /** Null if a signal ended it. */
  code: number | null;
  timedOut: boolean;
  stdout: string;
  stderr: string;
}

function environment(folder: CanaryFolder, sources: string[] = []): NodeJS.ProcessEnv {
  const { PATH = "", PYTHONPATH, PYTHONUSERBASE } = process.env;
  const local = join(homedir(), ".local");
  // A relative entry would find programs among the task's files. A service's PATH lacks Hermes's usual place.
  const programs = [...PATH.split(delimiter).filter((each) => each.startsWith("/")), join(local, "bin")];
  const variables: NodeJS.Dict<string> = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name))),
    PATH: programs.join(delimiter),
    PYTHONPATH: [...sources, PYTHONPATH].filter(Boolean).join(delimiter) || undefined,
    PYTHONUSERBASE: PYTHONUSERBASE ?? local,
    PYTHONSAFEPATH: "1",
    HOME: folder.home,
    HERMES_HOME: folder.agentHome,
    TMPDIR: folder.temporary,
  };
  return variables as NodeJS.ProcessEnv;
}

/** Runs a program in the canary, and ends its whole process group with it. Throws once `stop` is aborted. */
export async function runInCanary(folder: CanaryFolder, launch: Launch, stop: AbortSignal): Promise<Ended> {
  stop.throwIfAborted();
  const env = environment(folder, launch.sources);
  const child = spawn(launch.program, launch.args, { cwd: folder.work, env, detached: true });
  await once(child, "spawn").catch((error: unknown) => {
    const cause = codeOf(error) === "ENOENT" ? "is not on PATH" : `cannot be started (${codeOf(error)})`;
    throw new Refusal("unavailable", `${launch.program} ${cause}. A canary needs Hermes on this machine.`);
  });
  const printed = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const)
    child[name]
      .setEncoding("utf8")
      .on("data", (text) => (printed[name] = (printed[name] + text).slice(-MOST_OUTPUT)));
  child.stdin.on("error", () => {}).end(launch.input);

  const send = (signal: NodeJS.Signals): void => {
    try {
      process.kill(-child.pid!, signal);
    } catch {
      // The group has already ended.
    }
  };
  const within = (wait: Promise<unknown>): Promise<unknown> =>
    Promise.race([wait, sleep(GRACE_MS, undefined, { ref: false })]);
  const [exited, closed] = [once(child, "exit"), once(child, "close")];
  const deadline = sleep(launch.seconds * 1000, true, { signal: stop, ref: false }).catch(() => true);
  const cutShort = await Promise.race([exited.then(() => false), deadline]);
  if (cutShort) {
    // Given the chance, Hermes ends the commands that it started in groups of their own.
    send("SIGTERM");
    await within(exited);
  }
  send("SIGKILL");
  // A process that left the group may hold the pipes open.
  await within(closed);
  child.stdout.destroy();
  child.stderr.destroy();
  stop.throwIfAborted();
  return { code: child.exitCode, timedOut: cutShort, ...printed };
}

/** Why a program failed, in its own last words. */
export function lastWords({ code, stdout, stderr }: Ended): string {
  const last = (text: string): string | undefined =>
    text.split("\n").findLast((line) => line.trim() && !line.startsWith("session_id:"));
  return last(stderr) ?? last(stdout) ?? `It printed nothing, and ended with ${code ?? "a signal"}.`;
}
