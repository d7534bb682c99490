// Replicas and companions that can be killed and started again. What they print is kept beside the evidence.
import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readOperator } from "@/cli/data-folder";
import { waitUntil } from "@/cli/launcher/processes";
import { packageRoot } from "@/cli/package-root";
import { spawnCli } from "../cli";
import { startConsole, type TestConsoleOptions } from "../console";
import type { Ledger } from "./evidence";
import { PATIENCE_MS, persist } from "./persist";
import { startProxy } from "./proxy";

export type Replica = Awaited<ReturnType<typeof startReplica>>;

/** Callers reach it through `front`, and it reaches the database through `back`. */
export async function startReplica(
  data: string,
  socket: () => string,
  options: TestConsoleOptions,
  ledger: Ledger,
) {
  let port: number | undefined;
  const address = () => (port === undefined ? undefined : { host: "127.0.0.1", port });
  const [front, back] = [await startProxy(address), await startProxy(() => ({ path: socket() }))];
  const closeProxies = () => [front, back].forEach((proxy) => proxy.close());
  const databaseUrl = `postgresql://postgres@127.0.0.1:${back.port}/postgres?sslmode=disable`;
  const server = await startConsole({ ...options, data, databaseUrl }).catch((error: unknown) => {
    closeProxies();
    throw error;
  });

  function watch(): void {
    port = Number(new URL(readOperator(data)!.url).port);
    void server.ended().then((code) => {
      if (port !== undefined) ledger.surprises.push(`The replica on ${data} ended by itself, with ${code}.`);
      port = undefined;
      appendFileSync(`${data}.log`, server.output());
    });
  }
  watch();

  return {
    front,
    back,
    address,
    operator: server.operator,
    async kill() {
      port = undefined;
      await server.kill();
      // A replica refuses to start while the database is down.
      await persist(() => server.restart({ port: 0 }));
      watch();
    },
    async stop() {
      port = undefined;
      await server.stop();
      closeProxies();
    },
  };
}

export type Host = Awaited<ReturnType<typeof startHost>>;

interface HostSetting {
  home: string;
  workspace: string;
  token: string;
  /** Each becomes a profile of the home. */
  agents: { name: string; token: string }[];
}

/** A Hermes home and its companion, behind a proxy that spreads connections over the replicas that are up. */
export async function startHost(setting: HostSetting, replicas: Replica[], ledger: Ledger) {
  const { home, workspace, token, agents } = setting;
  let connections = 0;
  const balancer = await startProxy(() => {
    const live = replicas.flatMap((replica) => replica.address() ?? []);
    return live[connections++ % live.length];
  });
  const url = `http://127.0.0.1:${balancer.port}`;
  for (const [index, agent] of agents.entries()) {
    const profile = index === 0 ? home : join(home, "profiles", agent.name);
    const plugin = join(profile, "plugins/countersign");
    mkdirSync(plugin, { recursive: true });
    writeFileSync(join(profile, "config.yaml"), "");
    writeFileSync(join(plugin, "settings.json"), JSON.stringify({ url, token: agent.token }));
  }

  function launch() {
    const run = spawnCli(["host", "--home", home, "--url", url, "--workspace", workspace], {
      bin: join(packageRoot, "dist/cli/main.js"),
      // Each stands for a machine of its own.
      env: { COUNTERSIGN_TOKEN: token, COUNTERSIGN_COMPANION_DIR: `${home}-companion` },
    });
    void run.ended.then((code) => {
      if (!run.child.killed) ledger.surprises.push(`The companion of ${home} ended by itself, with ${code}.`);
      appendFileSync(`${home}.log`, run.printed.stdout + run.printed.stderr);
    });
    return run;
  }
  let run = launch();

  async function connected(): Promise<void> {
    const isConnected = () => run.printed.stdout.includes("Connected");
    await waitUntil(() => isConnected() || run.child.exitCode !== null, PATIENCE_MS / 1000);
    if (!isConnected()) throw new Error(`The companion of ${home} did not connect: ${run.printed.stderr}`);
  }

  async function end(): Promise<void> {
    run.child.kill("SIGKILL");
    await run.ended;
  }

  return {
    balancer,
    connected,
    async kill() {
      await end();
      run = launch();
      await connected();
    },
    stop: () => end().then(balancer.close),
  };
}
