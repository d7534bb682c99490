import { spawn } from "node:child_process";
import { rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { packageRoot } from "@/cli/package-root";

export interface CliOptions {
  /** Added to the environment; `undefined` removes a variable. */
  env?: Record<string, string | undefined>;
  /** Another copy of the launcher, such as an installed package's. */
  bin?: string;
  /** Runs as this account, which only root may ask for. */
  account?: { uid: number; gid: number };
  /** A command that runs it, such as `nsenter` with its flags. */
  through?: string[];
}

const CODE_CACHE = join(packageRoot, "test/code-cache.cjs");

/** For a caller that has chosen none, such as a browser test, so that the real home is never touched. */
const SPARE_COMPANION = join(tmpdir(), `countersign-companion-${process.pid}`);
process.once("exit", () => rmSync(SPARE_COMPANION, { recursive: true, force: true }));

/** This process's environment, without the developer's own settings. */
export function cleanEnvironment(): NodeJS.ProcessEnv {
  const kept = Object.entries(process.env).filter(
    ([name]) =>
      !/^(DATABASE_URL$|NODE_ENV$|NODE_EXTRA_CA_CERTS$|NEXTAUTH_|OTEL_|COUNTERSIGN_(?!COMPANION_DIR$))/.test(
        name,
      ),
  );
  return {
    COUNTERSIGN_COMPANION_DIR: SPARE_COMPANION,
    ...Object.fromEntries(kept),
  } as unknown as NodeJS.ProcessEnv;
}

/** Starts the real command line. */
export function spawnCli(args: string[], { env, bin, account, through = [] }: CliOptions = {}) {
  // With any flag of V8's, Node compiles its own modules again, which only a console earns back.
  const flags = args[0] === "start" ? (process.env.TEST_NODE_FLAGS?.split(" ") ?? []) : [];
  // Another copy of the launcher runs as it would for a user.
  if (process.env.TEST_NODE_FLAGS && (!bin || bin.startsWith(`${packageRoot}/`)))
    flags.push("--require", CODE_CACHE);
  const [program, ...words] = [
    ...through,
    process.execPath,
    ...flags,
    bin ?? join(packageRoot, "bin/countersign.js"),
  ];
  const child = spawn(program, [...words, ...args], {
    ...account,
    cwd: bin ? "/" : packageRoot,
    env: { ...cleanEnvironment(), ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const printed = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text) => (printed[name] += text));
  }
  const abandon = () => child.kill();
  process.once("exit", abandon);
  const ended = new Promise<number | null>((resolve, reject) =>
    child.on("close", resolve).on("error", reject),
  );
  return { child, printed, ended: ended.finally(() => process.off("exit", abandon)) };
}

/** Runs a command to its end. */
export async function runCli(args: string[], options?: CliOptions) {
  const { printed, ended } = spawnCli(args, options);
  return { code: await ended, ...printed };
}
