import { spawn } from "node:child_process";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { once } from "node:events";
import { type RequestListener, type Server, get } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { format } from "node:util";
import { Refusal } from "@/lib/core/refusal";
import { storageFault } from "@/lib/services/db/storage-fault";
import { log, loggableCause } from "@/lib/services/log";
import { stopping } from "@/lib/services/stopping";
import { webApp } from "@/lib/services/web-app";
import { isCheckout, packageRoot } from "../package-root";
import type { Address } from "./address";
import { frontDoor, type Door } from "./front-door/front-door";
import { waitUntil } from "./processes";

const HEALTHY_SECONDS = 60;
const IN_FLIGHT_SECONDS = 15;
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

/** Health has been failing since the signal. The database is closed only after the last request that needs it. */
async function stopServing(server: Server | undefined, drainSeconds: number): Promise<void> {
  if (server) {
    log().info({ drainSeconds }, "Stopping");
    await sleep(drainSeconds * 1000);
  }
  let drained = server === undefined;
  server?.close(() => (drained = true));
  stopping().abort();
  const finished = await waitUntil(() => {
    server?.closeIdleConnections();
    return drained;
  }, IN_FLIGHT_SECONDS);
  if (!finished) log().warn(`Requests still open after ${IN_FLIGHT_SECONDS} seconds were cut off`);
  server?.closeAllConnections();
  await webApp().app?.shutDown();
}

/** Next and next-auth print their faults over many lines, unmasked. Returns the way to stop. */
function logWhatLibrariesPrint(): () => void {
  const { error, warn } = console;
  const logAs =
    (level: "error" | "warn") =>
    (...words: unknown[]): void =>
      log()[level]({ cause: loggableCause(format(...words)) }, "The web server reported");
  if (!process.env.COUNTERSIGN_DEBUG) Object.assign(console, { error: logAs("error"), warn: logAs("warn") });
  return () => void Object.assign(console, { error, warn });
}

function putDoorBefore(server: Server, door: Door): void {
  const [next] = server.listeners("request") as [RequestListener];
  const opened = webApp().started.then(({ api }) => frontDoor(door, next, api));
  const listener: RequestListener = (request, response) =>
    void opened.then((pass) => pass(request, response));
  // Nothing here takes a WebSocket. With no listener of its own, an upgrade is an ordinary request.
  server.removeAllListeners("upgrade").removeAllListeners("request").on("request", listener);
}

/**
 * Runs Next's standalone server in this process, so that no way of ending the launcher leaves it behind.
 * `atExit` is given the way to stop it.
 */
export async function startWebServer(
  { host, port, localUrl }: Address,
  door: Door,
  atExit: (step: () => void | Promise<void>) => void,
): Promise<void> {
  Object.assign(process.env, {
    HOSTNAME: host,
    PORT: String(port),
    NEXT_MANUAL_SIG_HANDLE: "true",
    NEXT_TELEMETRY_DISABLED: "1",
    // Longer than a proxy's usual minute, so that it never reuses a connection that is being closed.
    KEEP_ALIVE_TIMEOUT: "65000",
  });

  // Next keeps its server to itself; the first request shows it to us, just before Next is given that request.
  let server: Server | undefined;
  const noteServer = (message: unknown): void => {
    const asked = (message as { server: Server }).server;
    const bound = asked.address() as AddressInfo | null;
    if (server || bound?.port !== port || bound.address !== host) return;
    server = asked;
    putDoorBefore(server, door);
  };
  subscribe(REQUEST_STARTED, noteServer);
  atExit(logWhatLibrariesPrint());
  atExit(() => stopServing(server, door.drainSeconds));

  // Next's banner gives another address, and says "Ready" too early.
  const print = console.log;
  let starting = true;
  console.log = (...words: unknown[]) => (starting ? undefined : print(...words));
  try {
    await import(pathToFileURL(join(packageRoot, "dist/web/server.js")).href);
    // A console whose database cannot store has started all the same: it says so to each caller, and recovers.
    const isUp = async (): Promise<boolean> =>
      door.stop.aborted ||
      (await isHealthy(localUrl)) ||
      (server !== undefined && storageFault() !== undefined);
    if (!(await waitUntil(isUp, HEALTHY_SECONDS))) {
      throw new Refusal(
        "unavailable",
        `The console was not healthy after ${HEALTHY_SECONDS} seconds. Check its database.`,
      );
    }
  } finally {
    starting = false;
    if (server) unsubscribe(REQUEST_STARTED, noteServer);
    process.title = "countersign";
  }
}
