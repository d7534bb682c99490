import { spawn } from "node:child_process";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { once } from "node:events";
import { type Server, get } from "node:http";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Refusal } from "@/lib/core/refusal";
import { isCheckout, packageRoot } from "../package-root";
import type { Address } from "./address";
import { waitUntil } from "./processes";

const HEALTHY_SECONDS = 60;
const DRAIN_SECONDS = 3;
const REQUEST_STARTED = "http.server.request.start";

const buildScript = join(packageRoot, "scripts/build.js");

/** In a checkout, builds the web app if it is missing or stale. */
export async function buildWebApp(stop: AbortSignal): Promise<void> {
  if (!isCheckout) return;
  const build = spawn(process.execPath, [buildScript, "--if-stale", "web"], {
    stdio: ["ignore", "inherit", "inherit"],
    signal: stop,
  });
  const [code] = await once(build, "exit");
  if (code !== 0) throw new Refusal("unavailable", "The console did not start, because its build failed.");
}

function isHealthy(url: string): Promise<boolean> {
  return new Promise((resolve) => {
    const call = get(`${url}/api/health`, { agent: false, timeout: 20_000 }, (response) => {
      resolve(response.resume().statusCode === 200);
    });
    call.on("timeout", () => call.destroy()).on("error", () => resolve(false));
  });
}

async function stopServing(server: Server | undefined): Promise<void> {
  let drained = server === undefined;
  server?.close(() => (drained = true));
  await (globalThis as { countersignShutdown?: () => Promise<void> }).countersignShutdown?.();
  await waitUntil(() => {
    server?.closeIdleConnections();
    return drained;
  }, DRAIN_SECONDS);
}

/**
 * Runs Next's standalone server in this process, so that no way of ending the launcher leaves it behind.
 * `atExit` is given the way to stop it.
 */
export async function startWebServer(
  { host, port, localUrl }: Address,
  stop: AbortSignal,
  atExit: (step: () => Promise<void>) => void,
): Promise<void> {
  Object.assign(process.env, {
    HOSTNAME: host,
    PORT: String(port),
    NEXT_MANUAL_SIG_HANDLE: "true",
    NEXT_TELEMETRY_DISABLED: "1",
    // Longer than a proxy's usual minute, so that it never reuses a connection that is being closed.
    KEEP_ALIVE_TIMEOUT: "65000",
  });

  // Next keeps its server to itself; the first request shows it to us.
  let server: Server | undefined;
  const noteServer = (message: unknown): void => void (server = (message as { server: Server }).server);
  subscribe(REQUEST_STARTED, noteServer);
  atExit(() => stopServing(server));

  // Next's banner gives another address, and says "Ready" too early. Its errors go to stderr and stay.
  const { log } = console;
  let starting = true;
  console.log = (...words: unknown[]) => (starting ? undefined : log(...words));
  try {
    await import(pathToFileURL(join(packageRoot, "dist/web/server.js")).href);
    if (!(await waitUntil(async () => stop.aborted || (await isHealthy(localUrl)), HEALTHY_SECONDS))) {
      throw new Refusal(
        "unavailable",
        `The console was not healthy after ${HEALTHY_SECONDS} seconds. Check its database.`,
      );
    }
  } finally {
    starting = false;
    unsubscribe(REQUEST_STARTED, noteServer);
    process.title = "countersign";
  }
}
