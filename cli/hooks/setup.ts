// What connect, disconnect and doctor share for an agent with a command hook.
import fs from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Entries, HookAgent } from "@/lib/core/agents/agent";
import { adapterName } from "@/lib/core/agents/all";
import { agentSelfSchema } from "@/lib/core/api/access";
import { entriesFor, HOOK_SCRIPT } from "@/lib/core/hooks/entries";
import type { HookSettings } from "@/lib/core/hooks/settings/hook-settings";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { type HookHome, hookHome } from "@/lib/host/hooks/home";
import { findOtherHooks, type OwnFiles } from "@/lib/host/hooks/install";
import { type Membership, membershipOf } from "../companion/setup";
import type { ConsoleClient, ConsoleOptions } from "../console-client";
import { resolveTypedPath } from "../data-folder";
import { packageRoot } from "../package-root";
import { shellWord } from "../typed-command";

export interface HomeOptions extends ConsoleOptions {
  home?: string;
}

export function chosenHome(agent: HookAgent, { home }: HomeOptions): HookHome {
  const folder = home === undefined ? undefined : resolveTypedPath(home);
  if (folder !== homedir()) return hookHome(agent, folder);
  throw new Refusal(
    "invalid",
    `--home is ${agent.title}'s own folder, such as ${join(folder, agent.folder)}.`,
  );
}

export const hookMembership = ({ agent, path, ours }: HookHome): Membership =>
  membershipOf(agent.id, path, ours);

/** By its full path, since a project can change the PATH. A package manager's link outlives an upgrade. */
function nodeProgram(): string {
  const isThisNode = (link: string): boolean =>
    fs.existsSync(link) && fs.realpathSync(link) === process.execPath;
  return ["/opt/homebrew/bin/node", "/usr/local/bin/node"].find(isThisNode) ?? process.execPath;
}

export function wantedEntries(home: HookHome): Entries {
  return entriesFor(home.agent, [nodeProgram(), join(home.path, HOOK_SCRIPT)].map(shellWord).join(" "));
}

export function wantedFiles(home: HookHome): OwnFiles {
  const { id, extension } = home.agent;
  const shipped = (...path: string[]): string => fs.readFileSync(join(packageRoot, ...path), "utf8");
  const files: OwnFiles = { [HOOK_SCRIPT]: shipped("dist/hook.cjs") };
  if (extension?.files) {
    for (const [name, value] of Object.entries(extension.files(wantedEntries(home))))
      files[join(extension.folder, name)] = `${JSON.stringify(value, null, 2)}\n`;
  } else if (extension) {
    for (const name of fs.readdirSync(join(packageRoot, "integrations", id)))
      files[join(extension.folder, name)] = shipped("integrations", id, name);
  }
  return files;
}

export function whyHooksAreOff(
  { agent, settings: file }: HookHome,
  settings: HookSettings,
): string | undefined {
  const why = settings.whyOff();
  return why
    ? `${agent.title} will not run the hook, since ${why} (${file}). Nothing is checked until that is changed.`
    : agent.extension?.whyOff?.(settings.values);
}

function canReach(folder: string): boolean {
  return [fs.constants.R_OK, fs.constants.W_OK, fs.constants.X_OK].some((mode) => {
    try {
      fs.accessSync(folder, mode);
      return true;
    } catch {
      return false;
    }
  });
}

/** Tells the console what surrounds the hook, and gives the agent's name and the warnings that follow. */
export async function reportSetting(
  client: ConsoleClient,
  home: HookHome,
  settings: HookSettings,
): Promise<{ name: string; warnings: string[] }> {
  const { name, dataFolder } = parseOrRefuse(agentSelfSchema, await client.request("GET", "/agent"));
  const others = findOtherHooks(home, settings);
  const reachesDataFolder = dataFolder === null ? null : canReach(dataFolder);
  // Projects and plugins bring hooks of their own, so finding none here does not show that there are none.
  const otherHooks = others.length > 0 ? others : null;
  await client.request("PATCH", "/agent", {
    adapter: adapterName(home.agent),
    reachesDataFolder,
    otherHooks,
  });
  const warnings = [
    settings.openBypass(),
    otherHooks && `Other hooks could change a call after it was checked: ${others.join(", ")}.`,
    reachesDataFolder && `This user can reach ${dataFolder}, so the agent is guarded against mistakes only.`,
  ];
  return { name, warnings: warnings.filter((warning) => typeof warning === "string") };
}
