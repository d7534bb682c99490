// Which agents this user has. Finding them runs nothing.
import fs from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { HookAgent } from "@/lib/core/agents/agent";
import { HOOK_AGENTS } from "@/lib/core/agents/all";
import { orUndefined } from "@/lib/host/files";
import { openHome, profileFolders } from "@/lib/host/hermes/home";
import { onPath } from "@/lib/host/hermes/installation";
import { readOwnConnection } from "@/lib/host/hermes/plugin-copy";
import { hookHome, readHookConnection } from "@/lib/host/hooks/home";
import { isFile, isFolder, realPathOf } from "@/lib/host/paths";
import { doctor as hermesDoctor } from "../hermes/doctor";
import { type ConnectOptions, prepare as prepareHermes } from "../hermes/connect";
import { type HookConnectOptions, prepare as prepareHook } from "../hooks/connect";
import { doctor as hookDoctor } from "../hooks/doctor";
import type { Prepared } from "./prepared";

export type AgentOptions = Omit<ConnectOptions & HookConnectOptions, "home" | "name">;

/** One agent's folder, or one profile's. */
export interface FoundAgent {
  id: string;
  title: string;
  home: string;
  /** The console that it is connected to, if any. */
  consoleUrl(): string | undefined;
  prepare(options: AgentOptions): Promise<Prepared>;
  doctor(options: AgentOptions): Promise<void>;
}

function hermesFolder(): string {
  return resolve(process.env.HERMES_HOME?.trim() || join(homedir(), ".hermes"));
}

function findHermes(): FoundAgent[] {
  if (!isFolder(hermesFolder())) return [];
  const { root } = openHome(hermesFolder());
  // A folder that cannot be listed is still named, and fails by itself.
  return (orUndefined(() => profileFolders(root)) ?? [root]).map((home) => ({
    id: "hermes",
    title: "Hermes",
    home,
    consoleUrl: () => orUndefined(() => readOwnConnection(openHome(home))?.url),
    prepare: (options) => prepareHermes({ ...options, home }),
    doctor: (options) => hermesDoctor({ ...options, home }),
  }));
}

function otherProfiles({ profilePrefix, settings }: HookAgent): string[] {
  if (!profilePrefix) return [];
  return (orUndefined(() => fs.readdirSync(homedir())) ?? [])
    .filter((name) => name.startsWith(profilePrefix))
    .sort()
    .map((name) => join(homedir(), name))
    .filter((folder) => isFile(join(folder, settings.name)));
}

function findHookAgent(agent: HookAgent): FoundAgent[] {
  const usual = hookHome(agent).path;
  const isInstalled = isFolder(usual) || onPath(agent.guarded.program).length > 0;
  return [...(isInstalled ? [usual] : []), ...otherProfiles(agent)].map((home) => ({
    id: agent.id,
    title: agent.title,
    home,
    consoleUrl: () => readHookConnection(hookHome(agent, home))?.url,
    prepare: (options) => prepareHook(agent, { ...options, home }),
    doctor: (options) => hookDoctor(agent, { ...options, home }),
  }));
}

export function isSameFolder(one: string, other: string): boolean {
  return (realPathOf(one) ?? one) === (realPathOf(other) ?? other);
}

export function findAgents(): FoundAgent[] {
  const found = [...findHermes(), ...HOOK_AGENTS.flatMap(findHookAgent)];
  return found.filter(
    (one) => one === found.find((other) => other.id === one.id && isSameFolder(other.home, one.home)),
  );
}

/** The others take a hook before their first run, but Hermes's folder is for Hermes to make. */
export function whyHermesIsLeftOut(): string | undefined {
  if (isFolder(hermesFolder()) || onPath("hermes").length === 0) return undefined;
  return `Hermes is installed, but has no folder at ${hermesFolder()} yet. Run \`hermes setup\`, and then this again.`;
}
