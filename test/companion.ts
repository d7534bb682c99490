import { join } from "node:path";
import { afterAll, beforeAll, onTestFinished, vi } from "vitest";
import { packageRoot } from "@/cli/package-root";
import type { WireApproval } from "@/lib/core/api/actions";
import { type ApiClient, apiClient } from "./api";
import { type CliOptions, spawnCli } from "./cli";
import { startOnSharedCluster, type TestConsole } from "./console";

/** One console for a file's tests, and someone who may decide staged writes. */
export function withConsole(take: (started: { server: TestConsole; reviewer: ApiClient }) => void) {
  let server: TestConsole | undefined;
  beforeAll(async () => {
    server = await startOnSharedCluster();
    take({ server, reviewer: apiClient(server.url, await server.token("security", "security")) });
  }, 600_000);
  afterAll(() => server?.stop());
}

/** Most checks are a request to a console, which takes processor time from what is awaited. */
export const until = <T>(check: () => T | Promise<T>) =>
  vi.waitUntil(check, { timeout: 60_000, interval: 120 });

/** The real companion, from the bundle that starting a console has built. It ends with the test. */
export function startCompanion(home: string, flags: string[], env?: CliOptions["env"]) {
  const bin = join(packageRoot, "dist/cli/main.js");
  const run = spawnCli(["host", "--home", home, ...flags], { bin, env });
  const stop = (signal: NodeJS.Signals = "SIGTERM") => {
    run.child.kill(signal);
    return run.ended;
  };
  onTestFinished(async () => void (await stop("SIGKILL")));
  return { ...run, stop, said: (text: string) => until(() => run.printed.stdout.includes(text)) };
}

/** Waits for this many staged writes that name `word`, and gives them. */
export function heldWrites(reviewer: ApiClient, word: string, count = 1): Promise<WireApproval[]> {
  return until(async () => {
    const items: WireApproval[] = (await reviewer.get("/approvals")).body.items;
    const found = items.filter(({ kind, headline }) => kind === "staged_write" && headline.includes(word));
    return found.length === count && found;
  });
}

/** Waits until the host has had its say on an action, and gives the state. */
export function endOf(reviewer: ApiClient, id: string): Promise<string> {
  return until(async () => {
    const state = await reviewer.state(id);
    return !["held", "approved", "released"].includes(state) && state;
  });
}
