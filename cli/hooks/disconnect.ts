import type { HookAgent } from "@/lib/core/agents/agent";
import { readHookConnection } from "@/lib/host/hooks/home";
import { uninstall } from "@/lib/host/hooks/install";
import { homeIn, leaveCompanion } from "../companion/setup";
import { say, showDiff } from "../connecting/dialogue";
import { giveUpToken } from "../connecting/tokens";
import { chosenHome, type HomeOptions, hookMembership, wantedEntries } from "./setup";

export async function disconnect(agent: HookAgent, options: HomeOptions): Promise<void> {
  const home = chosenHome(agent, options);
  const connection = readHookConnection(home);
  const member = hookMembership(home);
  const { before, after, hadFiles, keptBackup } = uninstall(home, wantedEntries(home));
  if (!hadFiles && before === after && !homeIn(member))
    return say(`${home.path} is not connected. Nothing was changed.`);

  if (before !== after) {
    say(`Changed ${home.settings}:`);
    showDiff(before, after);
  }
  if (hadFiles) say(`Removed ${home.ours}.`);
  if (keptBackup) say(`Kept ${home.backup}, which differs from the settings as they are now.`);
  if (connection) await giveUpToken(options, connection, "agent");
  await leaveCompanion(member, options);
  say(`Restart ${agent.title}. Until then, one that is running may have every call refused.`);
}
