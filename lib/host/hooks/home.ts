import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { HookAgent } from "@/lib/core/agents/agent";

/** An agent's folder, and our files in it. */
export interface HookHome {
  agent: HookAgent;
  path: string;
  settings: string;
  backup: string;
  /** Holds the script, the connection and the open calls. */
  ours: string;
  connection: string;
  calls: string;
}

export interface HookConnection {
  url: string;
  token: string;
}

function usualFolder({ folder, movedFolder }: HookAgent): string {
  return movedFolder?.({ ...process.env, HOME: homedir() }) || join(homedir(), folder);
}

export function hookHome(agent: HookAgent, folder: string = usualFolder(agent)): HookHome {
  const path = resolve(folder);
  const settings = join(path, agent.settings.name);
  const ours = join(path, "countersign");
  return {
    agent,
    path,
    settings,
    backup: `${settings}.before-countersign`,
    ours,
    connection: join(ours, "settings.json"),
    calls: join(ours, "calls"),
  };
}

/** Undefined when the file is missing or damaged. */
export function readHookConnection({ connection }: HookHome): HookConnection | undefined {
  try {
    const { url, token } = JSON.parse(readFileSync(connection, "utf8").trim()) as Partial<HookConnection>;
    return typeof url === "string" && typeof token === "string" ? { url, token } : undefined;
  } catch {
    return undefined;
  }
}
