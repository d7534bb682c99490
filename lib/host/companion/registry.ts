// The agents that a companion serves. Each has a folder of its own, so that two `connect`s at once lose nothing.
import fs from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { sha256 } from "@/lib/core/sha256";
import { createFolder, entryAt, orUndefined, readJson, removeIfEmpty, writeWhole } from "../files";
import { type HermesHome, openHome } from "../hermes/home";
import { isFolder } from "../paths";
import type { CompanionFolder } from "./folder";

const ENTRY = "agent.json";

const entrySchema = z.object({
  /** `hermes`, or the id of an agent with hooks. */
  kind: z.string(),
  /** The agent's real folder. For Hermes it is the home that holds all the profiles. */
  path: z.string().startsWith("/"),
  /** Where its console keeps its data, which no project may cover. */
  dataFolder: z.string().optional(),
});
export type Registered = z.output<typeof entrySchema>;

/** How an adapter names its agent to the companion. */
export const keyOf = ({ kind, path }: Registered): string => `${kind}-${sha256(path).slice(0, 12)}`;

const agentsFolder = ({ path }: CompanionFolder): string => join(path, "agents");
const folderOf = (companion: CompanionFolder, agent: Registered): string =>
  join(agentsFolder(companion), keyOf(agent));

/** One whose folder is gone counts for nothing until it is back. */
export function registeredAgents(companion: CompanionFolder): Registered[] {
  const folder = agentsFolder(companion);
  return (isFolder(folder) ? fs.readdirSync(folder).sort() : [])
    .flatMap((key) => orUndefined(() => readJson(join(folder, key, ENTRY), entrySchema)) ?? [])
    .filter(({ path }) => isFolder(path));
}

export function makeAgentFolder(companion: CompanionFolder, agent: Registered): void {
  for (const folder of [agentsFolder(companion), folderOf(companion, agent)])
    if (!entryAt(folder)) createFolder(folder, { ...companion.owner, mode: 0o700 });
}

export function register(companion: CompanionFolder, agent: Registered): void {
  makeAgentFolder(companion, agent);
  const text = `${JSON.stringify(agent, null, 2)}\n`;
  writeWhole(join(folderOf(companion, agent), ENTRY), text, { ...companion.owner, mode: 0o600 });
}

export function unregister(companion: CompanionFolder, agent: Registered): void {
  fs.rmSync(join(folderOf(companion, agent), ENTRY), { force: true });
}

/** The journal of a job that is not over stays, for when the agent is connected again. */
export function removeAgentFolder(companion: CompanionFolder, agent: Registered): void {
  for (const folder of [folderOf(companion, agent), agentsFolder(companion)]) removeIfEmpty(folder);
}

/**
 * The home that holds an agent's settings, projects and journal, and that names it to the console. The companion has
 * no business in the folder of an agent with hooks, so that agent's home is its folder here. Undefined if it is gone.
 */
export function servedHome(companion: CompanionFolder, agent: Registered): HermesHome | undefined {
  const path = agent.kind === "hermes" ? agent.path : folderOf(companion, agent);
  return isFolder(path) ? openHome(path) : undefined;
}
