import { Refusal } from "@/lib/core/refusal";
import { CanaryJobs } from "@/lib/host/canary/jobs";
import { Bounds } from "@/lib/host/companion/bounds";
import { Companion } from "@/lib/host/companion/companion";
import { companionFolder, makeCompanionFolder } from "@/lib/host/companion/folder";
import { claimHome, companionHome } from "@/lib/host/companion/state";
import { workspaceAt } from "@/lib/host/companion/workspaces";
import { conductFeed } from "@/lib/host/conduct/feed";
import type { HermesHome } from "@/lib/host/hermes/home";
import { findPython } from "@/lib/host/hermes/python";
import { SnapshotStore } from "@/lib/host/undo/store";
import { readTaskSet } from "../canary/inputs";
import { replay } from "../canary/replay";
import { defaultDataFolder, resolveTypedPath } from "../data-folder";
import { chosenHome, type ProfileOptions } from "../hermes/profile";
import { runUntilStopped } from "../launcher/lifetime";
import { policyFrom } from "../policy-file";
import { inertLine } from "../terminal";
import { auditInChild } from "./conduct-audit";
import { chooseLink, stopIfBarred } from "./link";

export interface HostOptions extends ProfileOptions {
  allow?: string[];
  workspace?: string[];
  snapshotBudget?: string;
  sendConversations?: boolean;
  canaryTasks?: string;
}

function log(line: string): void {
  console.log(`${new Date().toISOString()} ${inertLine(line)}`);
}

function budgetOf({ snapshotBudget }: HostOptions): number | undefined {
  if (snapshotBudget === undefined) return undefined;
  if (/^\d{1,9}$/.test(snapshotBudget.trim())) return Number(snapshotBudget);
  throw new Refusal("invalid", "--snapshot-budget takes a whole number of MiB, such as 1024.");
}

function canaryOf(
  bounds: Bounds,
  home: HermesHome,
  { canaryTasks, data }: HostOptions,
): CanaryJobs | undefined {
  if (canaryTasks === undefined) return undefined;
  // Read once, so that nothing the agent does later can change it.
  const taskSet = readTaskSet(canaryTasks);
  // Found now, since looking for it holds up everything else.
  const python = findPython(home);
  const dataFolder = data === undefined ? defaultDataFolder() : resolveTypedPath(data);
  return new CanaryJobs(bounds, log, taskSet.tasks.length, ({ agent, policy }, run) => {
    const rules = { policy: policyFrom(policy, "The console's policy"), agent, dataFolder };
    return replay({ ...run, taskSet, python, rules });
  });
}

export async function runCompanion(options: HostOptions): Promise<void> {
  const named = chosenHome(options);
  const home = companionHome(named);
  if (options.home !== undefined && home.path !== named.path) {
    throw new Refusal(
      "invalid",
      `${named.path} is one profile. One companion serves them all: give --home ${home.path}.`,
    );
  }
  const bounds = new Bounds(home.path, options.allow?.map(resolveTypedPath));
  const workspaces = (options.workspace ?? []).map((typed) => workspaceAt(resolveTypedPath(typed)));
  const store = new SnapshotStore(makeCompanionFolder(companionFolder(home.owner)), budgetOf(options));
  const conversations = options.sendConversations === true;
  const sideTasks = [conductFeed({ bounds, conversations, audit: auditInChild }, log)];
  const setting = { bounds, home, workspaces, store, sideTasks, log };
  const canary = canaryOf(bounds, home, options);
  const link = chooseLink(options, home);
  await runUntilStopped(async ({ stop, atExit }) => {
    const { setTrouble, release } = await claimHome(bounds, home, workspaces);
    atExit(release);
    setTrouble("It is starting.");
    atExit(() => link.close?.());
    log(`Watching ${home.path}. Stop with Ctrl-C.`);
    const checkFailure = (error: unknown): void => stopIfBarred(link, error);
    await new Companion({ ...setting, canary, openClient: link.open, checkFailure, setTrouble }).run(stop);
    log("Stopped.");
  });
}
