import { rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Refusal } from "@/lib/core/refusal";
import { realPathOf } from "@/lib/host/paths";
import { say } from "../connecting/dialogue";
import { defaultDataFolder, resolveTypedPath } from "../data-folder";
import { SERVICE_STARTED, SERVICE_WAITS } from "../launcher/announce";
import { claimFolder, FolderInUse, readMark } from "../launcher/claim-folder";
import type { StartFlags } from "../launcher/start-flags";
import { causeOf, inertLine } from "../terminal";
import { shellWord } from "../typed-command";
import { beginLog, logFile, readPlainLines } from "./log";
import type { ServiceManager } from "./manager";
import { chooseSettings, readSettings, type Settings, settingsFile, writeSettings } from "./settings";
import { findManager, type Installed, readInstalled, unitFor, writeUnit } from "./unit";

/** Long enough for a clone to build. */
const START_MINUTES = 10;

export interface InstallOptions extends StartFlags {
  data?: string;
}

function chooseFolder(typed: string | undefined, installed: Installed | undefined): string {
  const data = typed === undefined ? (installed?.data ?? defaultDataFolder()) : resolveTypedPath(typed);
  if (installed && (realPathOf(data) ?? data) !== (realPathOf(installed.data) ?? installed.data)) {
    throw new Refusal(
      "conflict",
      `This user's service runs the console on ${installed.data}. Run \`countersign service uninstall\` first.`,
    );
  }
  return data;
}

/** Makes the folder as `start` would, unless a console has it. */
async function prepareFolder(data: string): Promise<void> {
  try {
    (await claimFolder(data, false)).release();
  } catch (error) {
    if (!(error instanceof FolderInUse)) throw error;
  }
}

/** Prints what the console says as it starts, until it answers or waits for another to stop. */
async function followStart(manager: ServiceManager, data: string): Promise<void> {
  const deadline = Date.now() + START_MINUTES * 60_000;
  for (let shown = 0; Date.now() < deadline; await sleep(250)) {
    // Asked first, so that the last words of a console that has ended are read.
    const isDown = manager.isDown();
    const lines = readPlainLines(data);
    if (isDown) throw new Error(lines.findLast(Boolean) ?? "It ended with no message.");
    for (const line of lines.slice(shown)) console.log((line.startsWith("  ") ? "  " : "") + inertLine(line));
    shown = lines.length;
    if (lines.some((line) => line === SERVICE_STARTED || line.endsWith(SERVICE_WAITS))) return;
  }
  throw new Error(`It did not answer in ${START_MINUTES} minutes.`);
}

function showSettings(data: string, { flags, variables }: Settings): void {
  const given = Object.entries(flags).map(
    ([name, value]) =>
      `--${name.replace(/[A-Z]/, (letter) => `-${letter.toLowerCase()}`)} ${shellWord(value)}`,
  );
  const all = [...given, ...Object.keys(variables)];
  if (all.length > 0)
    say(`${all.join(", ")}, in ${settingsFile(data)}, which only you can read`, "Settings: ");
}

export async function install(options: InstallOptions): Promise<void> {
  const manager = findManager();
  const installed = readInstalled(manager);
  const data = chooseFolder(options.data, installed);
  if (readMark(data)?.demo)
    throw new Refusal(
      "invalid",
      `${data} holds a demo, which anyone can sign in to. It is not run as a service.`,
    );
  const earlier = readSettings(data);
  const settings = chooseSettings(data, options, earlier);
  const text = manager.unitText(unitFor(data));
  manager.assertReachable();
  await prepareFolder(data);

  say(`Starting the console with ${manager.name}.`);
  console.log();
  try {
    writeSettings(data, settings);
    writeUnit(manager, text);
    beginLog(data);
    await manager.start();
    await followStart(manager, data);
  } catch (error) {
    if (earlier) writeSettings(data, earlier);
    else rmSync(settingsFile(data), { force: true });
    if (installed) writeUnit(manager, installed.text);
    await (installed ? manager.start() : manager.remove()).catch((fault) => say(causeOf(fault), "Warning: "));
    const outcome = installed ? "the service has its earlier settings again" : "no service was installed";
    throw new Refusal(
      "unavailable",
      `The console did not start, so ${outcome}. ${causeOf(error)} The log is ${logFile(data)}.`,
    );
  }

  const limit = manager.outlastLogins();
  say(limit ?? "It starts at boot, and goes on after you log out.", limit && "Note: ");
  console.log();
  say(manager.unitFile, "Unit:     ");
  showSettings(data, settings);
  say(`${logFile(data)}. Until there is an admin, each start prints a link there.`, "Log:      ");
  say(manager.restartCommand, "Restart:  ");
}
