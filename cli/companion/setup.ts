// The companion's part in connect and disconnect, for every kind of agent.
import fs from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { agentSelfSchema, newTokenSchema } from "@/lib/core/api/access";
import { parseOrRefuse } from "@/lib/core/refusal";
import {
  type CompanionFolder,
  companionFolder,
  makeCompanionFolder,
  setAsideFolder,
  userFor,
} from "@/lib/host/companion/folder";
import {
  ADAPTER_LINK,
  CALLS_SOCKET,
  DOWNLOADS_FILE,
  EXPORTS_FILE,
  HOOK_MEMORY,
  LAST_UNDO_FILE,
  SESSIONS_FILE,
} from "@/lib/host/companion/names";
import {
  keyOf,
  makeAgentFolder,
  register,
  type Registered,
  registeredAgents,
  removeAgentFolder,
  servedHome,
  unregister,
} from "@/lib/host/companion/registry";
import {
  readHostConnection,
  readWorkspaces,
  removeHostSettings,
  saveHostConnection,
  saveWorkspaces,
} from "@/lib/host/companion/state";
import { workspaceAt } from "@/lib/host/companion/workspaces";
import { entryAt, orUndefined, readJson, removeIfEmpty, writeWhole } from "@/lib/host/files";
import type { HermesHome } from "@/lib/host/hermes/home";
import { namesFor } from "@/lib/host/names";
import { isFolder } from "@/lib/host/paths";
import { say } from "../connecting/dialogue";
import { enrol, type Enrolled } from "../connecting/enrol";
import { asAgent, type Connection, giveUpToken, isBarred, revoke } from "../connecting/tokens";
import { ConsoleClient, type ConsoleOptions } from "../console-client";
import { resolveTypedPath } from "../data-folder";
import { causeOf } from "../terminal";
import { installedBuild } from "./build";
import { askCompanion, awaitLeaving, ensureRunning, installCompanion, whyNotRunning } from "./control";

export interface WorkspaceOptions {
  workspace?: string[];
  forgetWorkspaces?: boolean;
}

/** One agent, as the companion knows it. */
export interface Membership {
  agent: Registered;
  folder: CompanionFolder;
  /** Where its adapter keeps its settings. */
  adapter: string;
}

/** An agent that is connected stays with its companion. `path` need not exist yet. */
export function membershipOf(kind: string, path: string, adapter: string): Membership {
  const stats = orUndefined(() => fs.statSync(path));
  const owner = stats && { uid: stats.uid, gid: stats.gid };
  const linked = orUndefined(() =>
    readJson(join(adapter, ADAPTER_LINK), z.object({ folder: z.string() })),
  )?.folder;
  const isKept = linked && isFolder(linked) && !process.env.COUNTERSIGN_COMPANION_DIR;
  return {
    agent: { kind, path: stats ? fs.realpathSync.native(path) : path },
    folder: isKept ? { path: linked, owner: userFor(owner) } : companionFolder(owner),
    adapter,
  };
}

export const homeIn = ({ folder, agent }: Membership): HermesHome | undefined => servedHome(folder, agent);

export function hostConnectionOf(member: Membership): Connection | undefined {
  const home = homeIn(member);
  return home && readHostConnection(home);
}

/** Asking for jobs would pass for a running companion's heartbeat, so this sends no contents instead. */
export async function hasHostToken(member: Membership, url: string): Promise<boolean> {
  const stored = hostConnectionOf(member);
  if (stored?.url !== url) return false;
  try {
    await new ConsoleClient(url, stored.token).request("POST", "/host/contents", { contents: [] });
    return true;
  } catch (error) {
    if (isBarred(error)) return false;
    throw error;
  }
}

/** The stored folders as the flags would leave them. A flag that names no folder is refused. */
export function namedWorkspaces(member: Membership, options: WorkspaceOptions): string[] {
  const home = homeIn(member);
  const added = (options.workspace ?? []).map((typed) => workspaceAt(resolveTypedPath(typed)));
  return [...new Set([...(options.forgetWorkspaces || !home ? [] : readWorkspaces(home)), ...added])];
}

export const hostName = ({ agent }: Membership): string => namesFor(agent.kind, agent.path).host;

/** For an agent that is enrolled already. It takes a code or an admin's authority, never just the agent's token. */
async function enrolHostOnly(
  client: ConsoleClient,
  host: string,
  agent: string,
  code?: string,
): Promise<Connection> {
  if (code !== undefined) {
    const enrolled = await enrol(client, { code, host, agent });
    await revoke(enrolled.connection);
    return enrolled.host!;
  }
  try {
    const made = await client.request("POST", "/tokens", { role: "host", name: host });
    return { url: client.url, token: parseOrRefuse(newTokenSchema, made).token };
  } catch (error) {
    if (!isBarred(error)) throw error;
    throw new Error("Run this again with --code, and a one-time code from a security lead or an admin.");
  }
}

interface Joining {
  client: ConsoleClient;
  /** With the host's token, if enrolling it gave one. */
  agent: Enrolled & { host?: Connection };
  code?: string;
  needsHost: boolean;
  workspaces: string[];
}

async function storeHostToken(
  member: Membership,
  home: HermesHome,
  { client, agent, code }: Joining,
): Promise<void> {
  const earlier = readHostConnection(home);
  const host = agent.host ?? (await enrolHostOnly(client, hostName(member), agent.name, code));
  try {
    saveHostConnection(home, host);
  } catch (error) {
    await revoke(host, "host");
    throw error;
  }
  if (earlier) await revoke(earlier, "host");
}

async function registerAndStart(
  { folder, agent, adapter }: Membership,
  connection: Connection,
): Promise<void> {
  const { dataFolder } = parseOrRefuse(agentSelfSchema, await asAgent(connection).request("GET", "/agent"));
  const key = keyOf(agent);
  register(folder, { ...agent, dataFolder: dataFolder ?? undefined });
  const { uid, gid } = fs.statSync(adapter);
  const link = `${JSON.stringify({ folder: folder.path, agent: key }, null, 2)}\n`;
  writeWhole(join(adapter, ADAPTER_LINK), link, { uid, gid, mode: 0o600 });
  fs.rmSync(join(adapter, HOOK_MEMORY), { force: true });
  await installCompanion(folder);
  const status = await ensureRunning(folder, key);
  const own = status?.agents.find((each) => each.key === key);
  if (!status)
    say(`The companion could not start, so nothing can be undone. ${whyNotRunning(folder)}`, "Warning: ");
  else if (own?.state !== "connected")
    say(`The companion is not connected yet. ${own?.trouble ?? ""}`, "Warning: ");
  if (status && !status.isBackground && status.build !== installedBuild())
    say(`Restart \`countersign host\` (process ${status.pid}), which runs another version.`, "Warning: ");
}

/** Call it once the adapter is installed. The gate works without the companion, so a failure here is a warning. */
export async function joinCompanion(given: Membership, joining: Joining): Promise<void> {
  const { agent, needsHost, workspaces } = joining;
  let unstored = agent.host;
  try {
    const member = membershipOf(given.agent.kind, given.agent.path, given.adapter);
    member.folder = makeCompanionFolder(given.folder);
    if (member.agent.kind !== "hermes") makeAgentFolder(member.folder, member.agent);
    const home = homeIn(member)!;
    if (needsHost) {
      await storeHostToken(member, home, joining);
      unstored = undefined;
    }
    saveWorkspaces(home, workspaces);
    await registerAndStart(member, agent.connection);
    const others = [...(member.agent.kind === "hermes" ? ["its skills and memory"] : []), ...workspaces];
    say(`Undo covers the project that each call runs in${others.map((each) => `, and ${each}`).join("")}.`);
  } catch (error) {
    say(`The companion is not set up, so nothing can be undone. ${causeOf(error)}`, "Warning: ");
  }
  if (unstored) await revoke(unstored, "host");
}

/** Nothing would prune the copies of the user's files any more. What undos set aside may be the only copy. */
async function clearAway(folder: CompanionFolder): Promise<void> {
  const lock = await awaitLeaving(folder);
  if (lock === undefined) return;
  try {
    if (registeredAgents(folder).length > 0) return;
    for (const name of [
      "snapshots",
      "start",
      "log",
      "socket",
      CALLS_SOCKET,
      LAST_UNDO_FILE,
      SESSIONS_FILE,
      DOWNLOADS_FILE,
      EXPORTS_FILE,
      "lock",
    ])
      fs.rmSync(join(folder.path, name), { recursive: true, force: true });
    removeIfEmpty(folder.path);
    say("The companion has stopped, as no agent is left.");
  } finally {
    fs.closeSync(lock);
  }
}

export async function leaveCompanion(member: Membership, options: ConsoleOptions): Promise<void> {
  const { folder, agent } = member;
  const [home, connection] = [homeIn(member), hostConnectionOf(member)];
  if (isFolder(folder.path)) unregister(folder, agent);
  const status = await askCompanion(folder, { op: "reload" });
  if (home) removeHostSettings(home);
  removeAgentFolder(folder, agent);
  if (connection) await giveUpToken(options, connection, "host");
  if (!isFolder(folder.path) || registeredAgents(folder).length > 0) return;
  if (status?.agents.length)
    say(`\`countersign host\` still runs, as process ${status.pid}. If it is a service, remove that.`);
  else await clearAway(folder);
  const undone = setAsideFolder(folder);
  if (entryAt(undone)) say(`Kept ${undone}, with the files that undos removed or overwrote.`);
}
