import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type ConsoleClient, openConsole } from "@/cli/console-client";
import { readOperator } from "@/cli/data-folder";
import { isRunning, sendSignal, waitUntil } from "@/cli/launcher/processes";
import { isListening } from "@/cli/launcher/socket-folder.js";
import type { NewToken, TokenRole } from "@/lib/core/api/access";
import { type CliOptions, spawnCli } from "./cli";
import { createTestDatabase } from "./postgres";

// Long enough for a stale checkout to build.
const START_SECONDS = 600;

export interface TestConsoleOptions extends CliOptions {
  databaseUrl?: string;
  secret?: string;
  /** Left in place by `stop`. Without it, a temporary folder is made and removed. */
  data?: string;
  port?: number;
  /** The text of a policy file. */
  policy?: string;
  /** The text of a connectors file. */
  connectors?: string;
  demo?: boolean;
  /** More flags for `start`. */
  args?: string[];
}

export interface TestConsole {
  url: string;
  data: string;
  /** The first admin's link, as the latest start printed it. */
  readonly setupUrl: string | undefined;
  readonly pid: number;
  /** All that the latest start has printed. */
  output(): string;
  operator(): ConsoleClient;
  token(role: TokenRole, name: string): Promise<string>;
  /** Resolves with the exit code when the process ends, for whatever reason. */
  ended(): Promise<number | null>;
  /** Stops it for good and cleans up, also after `kill`. Returns the exit code. */
  stop(): Promise<number | null>;
  /** Sends a signal, SIGKILL unless told, and waits for the end. The data stays for `restart`. */
  kill(signal?: NodeJS.Signals): Promise<number | null>;
  /** Stops it if it runs, then starts it on the same port and data, with any changed options. */
  restart(changes?: TestConsoleOptions): Promise<void>;
}

export function clusterPid(data: string): number {
  return Number.parseInt(readFileSync(join(data, "postgres/postmaster.pid"), "utf8"), 10);
}

async function stopOrphanedCluster(data: string) {
  if (!(await isListening(join(data, "postgres/.s.PGSQL.5432")))) return;
  const pid = clusterPid(data);
  sendSignal(pid, "SIGINT");
  await waitUntil(() => !isRunning(pid), 30);
}

async function launch(scratch: string, data: string, options: TestConsoleOptions) {
  const args = ["start", "--data", data, "--port", String(options.port ?? 0), ...(options.args ?? [])];
  if (options.demo) args.push("--demo");
  for (const name of ["policy", "connectors"] as const) {
    const text = options[name];
    if (text === undefined) continue;
    writeFileSync(join(scratch, `${name}.yaml`), text);
    args.push(`--${name}`, join(scratch, `${name}.yaml`));
  }
  const env = { DATABASE_URL: options.databaseUrl, COUNTERSIGN_SECRET: options.secret, ...options.env };
  const run = spawnCli(args, { ...options, env });
  let over = false;
  void run.ended.then(() => (over = true));
  const announced = () => run.printed.stdout.includes("Stop with Ctrl-C.");
  await waitUntil(() => over || announced(), START_SECONDS);
  if (announced()) return run;
  run.child.kill();
  throw new Error(`The console did not start (exit ${await run.ended}): ${run.printed.stderr}`);
}

/** Runs the real `countersign start` on a free port, and resolves once it is healthy. */
export async function startConsole(options: TestConsoleOptions = {}): Promise<TestConsole> {
  const scratch = mkdtempSync(join(tmpdir(), "countersign-test-"));
  const data = options.data ?? join(scratch, "data");
  const cleanUp = () => rmSync(scratch, { recursive: true, force: true });
  let run = await launch(scratch, data, options).catch((error) => {
    cleanUp();
    throw error;
  });
  const url = readOperator(data)!.url;
  const operator = () => openConsole({ data });
  const kill = (signal: NodeJS.Signals = "SIGKILL") => {
    run.child.kill(signal);
    return run.ended;
  };

  return {
    url,
    data,
    get setupUrl() {
      return /one-time link:\s+(\S+)/.exec(run.printed.stdout)?.[1];
    },
    get pid() {
      return run.child.pid!;
    },
    output: () => run.printed.stdout + run.printed.stderr,
    operator,
    token: async (role, name) =>
      (await operator().request<NewToken>("POST", "/tokens", { role, name })).token,
    ended: () => run.ended,
    kill,
    async stop() {
      const code = await kill("SIGTERM");
      await stopOrphanedCluster(data);
      cleanUp();
      return code;
    },
    async restart(changes) {
      await kill("SIGTERM");
      run = await launch(scratch, data, { ...options, port: Number(new URL(url).port), ...changes });
    },
  };
}

/** Spares a console its own cluster and migrations, for a test that is not about storage. */
export async function startOnSharedCluster(options: TestConsoleOptions = {}): Promise<TestConsole> {
  return startConsole({ databaseUrl: await createTestDatabase(), ...options });
}
