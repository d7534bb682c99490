// The host companion's part in connect, doctor and disconnect.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { delimiter, join } from "node:path";
import { newTokenSchema } from "@/lib/core/api/access";
import type { Check } from "@/lib/core/hermes/probe-result";
import { launchdUnit, systemdUnit } from "@/lib/core/hermes/service-units";
import { parseOrRefuse } from "@/lib/core/refusal";
import { sha256 } from "@/lib/core/sha256";
import { SUBSYSTEMS } from "@/lib/core/staged/types";
import { readWriteGates } from "@/lib/host/companion/profiles";
import {
  companionHome,
  companionStatus,
  connectedProfiles,
  readHostConnection,
  saveHostConnection,
} from "@/lib/host/companion/state";
import { defaultNames, type HermesHome, openHome } from "@/lib/host/hermes/home";
import { type Connection, readOwnConnection } from "@/lib/host/hermes/plugin-copy";
import { say, showCommand } from "../connecting/dialogue";
import { isBarred, revoke } from "../connecting/tokens";
import { ConsoleClient } from "../console-client";
import { packageRoot } from "../package-root";
import { causeOf } from "../terminal";
import { enrol } from "../connecting/enrol";
import { workspaceChecks } from "./workspace-setup";

/** Asking for jobs would pass for a running companion's heartbeat, so this sends no contents instead. */
async function isHostAccepted({ url, token }: Connection): Promise<boolean> {
  try {
    await new ConsoleClient(url, token).request("POST", "/host/contents", { contents: [] });
    return true;
  } catch (error) {
    if (isBarred(error)) return false;
    throw error;
  }
}

/** For an agent that is enrolled already. Undefined when there is neither a code nor an admin's authority. */
export async function enrolHostOnly(
  client: ConsoleClient,
  home: HermesHome,
  { code, agent }: { code?: string; agent: string },
): Promise<Connection | undefined> {
  const { host } = defaultNames(home);
  if (code !== undefined) {
    const enrolled = await enrol(client, { code, host, agent });
    await revoke(enrolled.connection);
    return enrolled.host;
  }
  try {
    const made = await client.request("POST", "/tokens", { role: "host", name: host });
    return { url: client.url, token: parseOrRefuse(newTokenSchema, made).token };
  } catch (error) {
    if (isBarred(error)) return undefined;
    throw error;
  }
}

/** The name on PATH outlasts an upgrade of Node, which the real path often does not. */
function nodePath(): string {
  const onPath = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "node"));
  const isThisNode = (path: string): boolean =>
    path.startsWith("/") && fs.existsSync(path) && fs.realpathSync(path) === process.execPath;
  return onPath.find((path) => isThisNode(path) && !path.includes("multishells")) ?? process.execPath;
}

function accountName(uid: number): string {
  const name = spawnSync("id", ["-nu", String(uid)], { encoding: "utf8" }).stdout?.trim() ?? "";
  return /^[\w.-]+$/.test(name) ? name : String(uid);
}

export function serviceName(home: HermesHome): string {
  return `countersign-host-${sha256(home.path).slice(0, 6)}`;
}

function showServices(home: HermesHome): void {
  const name = serviceName(home);
  const command = [nodePath(), join(packageRoot, "bin/countersign.js"), "host", "--home", home.path];
  const isSystemWide = process.getuid?.() === 0;
  const service = { name, command, user: isSystemWide ? accountName(home.owner.uid) : undefined };
  const [systemd, systemctl, launchd] = isSystemWide
    ? ["/etc/systemd/system", "systemctl", "/Library/LaunchDaemons"]
    : ["~/.config/systemd/user", "systemctl --user", "~/Library/LaunchAgents"];
  const showUnit = (lines: string[]): void => console.log(`\n${lines.join("\n")}\n`);

  say(
    "Start the host companion, which brings staged writes to the console, applies the approved ones and undoes changes:",
  );
  showCommand("host", home.path);
  say(
    `To keep it running with systemd, save this as ${systemd}/${name}.service and run \`${systemctl} enable --now ${name}\`:`,
  );
  showUnit(systemdUnit(service));
  say(`On macOS, save this as ${launchd}/${name}.plist and run \`launchctl load ${launchd}/${name}.plist\`:`);
  showUnit(launchdUnit(service));
}

/** A home has one companion, and so one console. Another profile's connection to a different one is not broken. */
export async function needsHostToken(home: HermesHome, url: string): Promise<boolean> {
  const root = companionHome(home);
  const stored = readHostConnection(root);
  if (stored?.url === url) return !(await isHostAccepted(stored));
  const isInUse = connectedProfiles(root).some(
    (path) => path !== home.path && stored && readOwnConnection(openHome(path))?.url === stored.url,
  );
  if (isInUse)
    say(`This home's companion reports to ${stored?.url}, so staged writes are reviewed there.`, "Warning: ");
  return !isInUse;
}

/** The gate works without the companion, so a failure here is a warning. */
export async function storeHostToken(
  root: HermesHome,
  obtain: () => Promise<Connection | undefined>,
): Promise<void> {
  const earlier = readHostConnection(root);
  let host: Connection | undefined;
  try {
    host = await obtain();
    if (!host)
      throw new Error("Run this again with --code, and a one-time code from a security lead or an admin.");
    saveHostConnection(root, host);
  } catch (error) {
    if (host) await revoke(host, "host");
    return say(`The host companion is not set up. ${causeOf(error)}`, "Warning: ");
  }
  if (earlier) await revoke(earlier, "host");
}

export function showCompanion(root: HermesHome): void {
  if (companionStatus(root).running) say("The host companion is running, and serves this profile too.");
  else if (readHostConnection(root)) showServices(root);
}

function runningCheck(home: HermesHome, { running, trouble }: ReturnType<typeof companionStatus>): Check {
  if (running && !trouble) return { level: "ok", text: "The host companion is running." };
  if (running)
    return { level: "warning", text: `The host companion is running, but is not connected. ${trouble}` };
  const advice = readHostConnection(home)
    ? `Start it with \`countersign host --home ${home.path}\`.`
    : "Run `countersign connect hermes` to set it up.";
  return {
    level: "warning",
    text: `The host companion is not running, so staged writes do not reach the console and no change to a file can be undone. ${advice}`,
  };
}

export function companionChecks(profile: HermesHome): Check[] {
  const gates = readWriteGates(profile);
  const gateChecks = SUBSYSTEMS.map((subsystem): Check =>
    gates?.[subsystem]
      ? { level: "ok", text: `${subsystem}.write_approval is on, so Hermes stages such writes for review.` }
      : {
          level: "warning",
          text: `${subsystem}.write_approval is off, so such writes are not reviewed as diffs. Run \`countersign connect hermes --write-gates\`.`,
        },
  );
  const home = companionHome(profile);
  const status = companionStatus(home);
  return [
    runningCheck(home, status),
    ...(gates ? gateChecks : []),
    ...workspaceChecks(profile, status.workspaces ?? []),
  ];
}
