// What it takes to serve a Hermes home, and an agent with hooks.
import { hookAgentNamed } from "@/lib/core/agents/all";
import { Refusal } from "@/lib/core/refusal";
import { CanaryJobs } from "@/lib/host/canary/jobs";
import { AgentReporter } from "@/lib/host/companion/agent-reporter";
import { Bounds } from "@/lib/host/companion/bounds";
import type { CompanionFolder } from "@/lib/host/companion/folder";
import { type Registered, servedHome } from "@/lib/host/companion/registry";
import { workspaceAt } from "@/lib/host/companion/workspaces";
import { conductFeed } from "@/lib/host/conduct/feed";
import { type HermesHome, openHome } from "@/lib/host/hermes/home";
import { findPython } from "@/lib/host/hermes/python";
import { hookHome, readHookConnection } from "@/lib/host/hooks/home";
import { readTaskSet } from "../canary/inputs";
import { replay } from "../canary/replay";
import { defaultDataFolder } from "../data-folder";
import { policyFrom } from "../policy-file";
import { auditInChild } from "./conduct-audit";
import { chooseLink } from "./link";
import type { HostOptions } from "./protocol";
import type { AgentSetting } from "./serving";

export type Log = (line: string) => void;
export type OwnSetting = Omit<AgentSetting, "store">;

function canaryOf(bounds: Bounds, home: HermesHome, options: HostOptions, log: Log): CanaryJobs | undefined {
  if (options.canaryTasks === undefined) return undefined;
  // Read once, so that nothing the agent does later can change it.
  const taskSet = readTaskSet(options.canaryTasks);
  // Found now, since looking for it holds up everything else.
  const python = findPython(home);
  const dataFolder = options.data ?? defaultDataFolder();
  return new CanaryJobs(bounds, log, taskSet.tasks.length, ({ agent, policy }, run) => {
    const rules = { policy: policyFrom(policy, "The console's policy"), agent, dataFolder };
    return replay({ ...run, taskSet, python, rules });
  });
}

export function hermesSetting(path: string, options: HostOptions, log: Log): OwnSetting {
  const home = openHome(path);
  const bounds = new Bounds(home.path, options.allow);
  const conversations = options.sendConversations === true;
  return {
    bounds,
    home,
    log,
    workspaces: options.workspace?.map(workspaceAt),
    sideTasks: [conductFeed({ bounds, conversations, audit: auditInChild }, log)],
    canary: canaryOf(bounds, home, options, log),
    link: chooseLink(options, home),
  };
}

export function registeredSetting(
  companion: CompanionFolder,
  agent: Registered,
  workspaces: string[],
  log: Log,
): OwnSetting {
  const home = servedHome(companion, agent);
  if (!home) throw new Refusal("not_found", `${agent.path} is no longer there.`);
  if (agent.kind === "hermes") return { ...hermesSetting(home.path, {}, log), workspaces };
  const hooked = hookHome(hookAgentNamed(agent.kind), agent.path);
  const reporter = new AgentReporter(home.path, agent.kind, () => readHookConnection(hooked)?.token);
  return { bounds: new Bounds(home.path), home, log, workspaces, reporter, link: chooseLink({}, home) };
}
