import { companionHome, connectedProfiles } from "@/lib/host/companion/state";
import { readOwnConnection } from "@/lib/host/hermes/plugin-copy";
import { uninstall } from "@/lib/host/hermes/uninstall";
import { leaveCompanion } from "../companion/setup";
import { say, showDiff } from "../connecting/dialogue";
import { giveUpToken } from "../connecting/tokens";
import { hermesMembership } from "./companion-setup";
import { chosenHome, type ProfileOptions } from "./profile";

export async function disconnect(options: ProfileOptions): Promise<void> {
  const home = chosenHome(options);
  const connection = readOwnConnection(home);
  const member = hermesMembership(home);
  const { before, after, hadPlugin, hadReceipt, keptBackups } = uninstall(home);
  if (!hadPlugin && before === after) return say(`${home.path} is not connected. Nothing was changed.`);

  if (before !== after) {
    say(`Changed ${home.config}:`);
    showDiff(before, after);
  }
  if (hadPlugin) say(`Removed ${home.plugin}.`);
  if (!hadReceipt) {
    say(
      "The record of what connect changed is gone, so only what names the plugin was taken out. " +
        "Check plugins.hook_callback_timeout and approvals.single_query_mode.",
      "Warning: ",
    );
  }
  for (const backup of keptBackups) say(`Kept ${backup}, which differs from the config as it is now.`);

  if (connection) await giveUpToken(options, connection, "agent");
  // The companion serves the whole home, so it leaves that with the last profile.
  const others = connectedProfiles(companionHome(home));
  if (others.length > 0) say(`The companion stays, for ${others.join(", ")}.`);
  else await leaveCompanion(member, options);
  say("Restart Hermes. Until then, one that is running still has the plugin loaded.");
}
