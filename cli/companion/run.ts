import { Refusal } from "@/lib/core/refusal";
import { Bounds } from "@/lib/host/companion/bounds";
import { claimHome, companionHome } from "@/lib/host/companion/state";
import { workspaceAt } from "@/lib/host/companion/workspaces";
import { resolveTypedPath } from "../data-folder";
import { chosenHome, type ProfileOptions } from "../hermes/profile";
import { runUntilStopped } from "../launcher/lifetime";
import { inertLine } from "../terminal";
import { Companion } from "./companion";
import { conductFeed, type ConductFeedOptions } from "./conduct-feed";
import { chooseLink } from "./link";
import { trialLane, type TrialLaneOptions } from "./trial-lane";

export interface HostOptions extends ProfileOptions, ConductFeedOptions, TrialLaneOptions {
  allow?: string[];
  workspace?: string[];
  snapshotBudget?: string;
}

function log(line: string): void {
  console.log(`${new Date().toISOString()} ${inertLine(line)}`);
}

function budgetOf({ snapshotBudget }: HostOptions): number | undefined {
  if (snapshotBudget === undefined) return undefined;
  if (/^\d{1,9}$/.test(snapshotBudget.trim())) return Number(snapshotBudget);
  throw new Refusal("invalid", "--snapshot-budget takes a whole number of MiB, such as 1024.");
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
  const snapshotBudgetMiB = budgetOf(options);
  const setting = { bounds, home, log };
  const sideTasks = [conductFeed(setting, options), trialLane(setting, options)];
  const link = chooseLink(options, home);
  await runUntilStopped(async ({ stop, atExit }) => {
    const { setTrouble, release } = await claimHome(bounds, home, workspaces);
    atExit(release);
    setTrouble("It is starting.");
    atExit(() => link.close());
    log(`Watching ${home.path}. Stop with Ctrl-C.`);
    await new Companion({ ...setting, link, setTrouble, workspaces, snapshotBudgetMiB, sideTasks }).run(stop);
    log("Stopped.");
  });
}
