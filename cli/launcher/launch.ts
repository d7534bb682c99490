import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Refusal } from "@/lib/core/refusal";
import { warningsAtStart } from "@/lib/features/policy/read";
import { prepareConsole } from "@/lib/features/startup/prepare-console";
import { migrate } from "@/lib/services/db/migrate";
import { storageRefusal } from "@/lib/services/db/storage-fault";
import { log, logsAsJson } from "@/lib/services/log";
import { ConsoleClient } from "../console-client";
import {
  OPERATOR_FILE,
  type Operator,
  defaultDataFolder,
  resolveTypedPath,
  writePrivateFile,
} from "../data-folder";
import { BROKERAGE, runBrokerage } from "../demo/brokerage";
import { packageRoot } from "../package-root";
import { inertLine } from "../terminal";
import { readTextFile } from "../text-file";
import { checkAddress, DEFAULT_HOST, DEFAULT_PORT, parsePort, parsePublicUrl } from "./address";
import { announcement, SERVICE_WAITS } from "./announce";
import { claimFolder, type DataFolder, FolderInUse } from "./claim-folder";
import { readConnectors } from "./connectors-file";
import { openDatabase } from "./database/choose-database";
import { readDoorSettings } from "./front-door/settings";
import type { Lifetime } from "./lifetime";
import { givenSecret, storedSecret } from "./secret";
import { portableFlags, type StartFlags } from "./start-flags";
import { isConsoleVariable } from "./variables";
import { buildWebApp, startWebServer } from "./web-server";

export interface StartOptions extends StartFlags {
  data?: string;
  demo?: boolean;
  asService?: boolean;
}

function readPolicy(typed: string): { name: string; text: string } {
  const path = resolveTypedPath(typed);
  return { name: basename(path), text: readTextFile(path, "the policy") };
}

/** A service never ends a console that someone is running. It waits its turn. */
async function claimWhenFree(data: string, stop: AbortSignal): Promise<DataFolder> {
  for (let tries = 0; ; tries++) {
    try {
      return await claimFolder(data, false);
    } catch (error) {
      if (!(error instanceof FolderInUse)) throw error;
    }
    if (tries === 0) console.log(inertLine(`Another console is running on ${data}. ${SERVICE_WAITS}`));
    await sleep(1000, undefined, { signal: stop });
  }
}

/** Starts the console and returns when it should stop. All that can refuse comes before the slow build. */
export async function launch(options: StartOptions, { stop, atExit }: Lifetime): Promise<void> {
  const cwd = process.cwd();
  const demo = options.demo === true;
  const port = parsePort(options.port ?? DEFAULT_PORT);
  const asService = options.asService === true;
  const flags = portableFlags(options);
  const variables = Object.keys(process.env).filter((name) => isConsoleVariable(name) && process.env[name]);
  const givenUrl = options.publicUrl === undefined ? undefined : parsePublicUrl(options.publicUrl);
  const door = readDoorSettings(process.env, givenUrl);
  const logger = log();
  const policyPath = options.policy ?? (demo ? BROKERAGE.policy : undefined);
  const policyFile = policyPath === undefined ? undefined : readPolicy(policyPath);
  if (demo && options.connectors !== undefined)
    throw new Refusal(
      "invalid",
      "A demo lets anyone sign in, so it takes no --connectors. It runs the example CRM.",
    );
  let connectors =
    options.connectors === undefined ? [] : readConnectors(resolveTypedPath(options.connectors), process.env);
  // A demo, with its open sign-ins, shares nothing with a real console.
  const secret = demo ? undefined : givenSecret();
  const databaseUrl = demo ? undefined : process.env.DATABASE_URL?.trim();

  const data = options.data === undefined ? defaultDataFolder(demo) : resolveTypedPath(options.data);
  const folder = await (asService ? claimWhenFree(data, stop) : claimFolder(data, demo));
  atExit(folder.release);
  const address = await checkAddress(options.host ?? DEFAULT_HOST, port);

  const { database, notices } = await openDatabase(folder, databaseUrl);
  atExit(database.stop);
  stop.throwIfAborted();
  await migrate(database.url, join(packageRoot, "prisma/migrations"));
  folder.rememberStorage(database.storage);

  if (demo) {
    const crm = await runBrokerage();
    atExit(crm.stop);
    connectors = readConnectors(BROKERAGE.connectors, crm.env);
    notices.push(`The example CRM, which the demo really changes, is at ${crm.env.CRM_URL}`);
  }

  const publicUrl = givenUrl ?? address.localUrl;
  const operator: Operator = { url: address.localUrl, token: `cso_${randomBytes(32).toString("base64url")}` };
  Object.assign(process.env, {
    DATABASE_URL: database.url,
    COUNTERSIGN_STORAGE: database.storage,
    COUNTERSIGN_SECRET: secret ?? (await storedSecret(folder.path, database.url)),
    COUNTERSIGN_PUBLIC_URL: publicUrl,
    NEXTAUTH_URL: publicUrl,
    COUNTERSIGN_DATA: folder.path,
    COUNTERSIGN_OPERATOR_TOKEN: operator.token,
    COUNTERSIGN_CONNECTORS: JSON.stringify(connectors),
  });
  if (demo) process.env.COUNTERSIGN_DEMO = "1";
  else delete process.env.COUNTERSIGN_DEMO;
  const { setupUrl, notices: prepared } = await prepareConsole({ policyFile }).catch((error: unknown) =>
    Promise.reject(storageRefusal() ?? error),
  );
  const warnings = await warningsAtStart();
  const simulation = demo ? await Promise.all([import("../demo/agent"), import("../demo/home")]) : undefined;

  await buildWebApp(stop);
  // The port may have been taken meanwhile, which Next would report with a stack trace.
  await checkAddress(address.host, address.port);
  stop.throwIfAborted();
  // With how it was started, for a service that takes over.
  const running = { ...operator, flags: { ...flags, port: String(address.port) }, variables };
  // Written first, so that whoever sees the console healthy can already call it.
  writePrivateFile(join(folder.path, OPERATOR_FILE), `${JSON.stringify(running)}\n`);
  await startWebServer(address, { ...door, publicUrl, stop }, atExit);
  stop.throwIfAborted();
  if (simulation) {
    const [{ startDemoAgent }, { startDemoHost }] = simulation;
    const client = new ConsoleClient(operator.url, operator.token);
    atExit(await startDemoAgent(client));
    atExit(await startDemoHost(client, folder.path));
  }

  if (logsAsJson()) logger.info({ url: publicUrl, storage: database.storage }, "Started");
  const storage = database.description;
  console.log(
    announcement({
      address,
      publicUrl,
      data: folder.path,
      storage,
      notices: [...notices, ...prepared, ...warnings],
      setupUrl,
      demo,
      asService,
      cwd,
    }),
  );

  stop.throwIfAborted();
  const lost = await Promise.race([once(stop, "abort"), ...(database.lost ? [database.lost] : [])]);
  if (typeof lost === "string") throw new Refusal("unavailable", `${lost} Start the console again.`);
}
