import { companionFolder, setAsideFolder } from "@/lib/host/companion/folder";
import {
  companionHome,
  connectedProfiles,
  readHostConnection,
  removeHostSettings,
} from "@/lib/host/companion/state";
import { entryAt } from "@/lib/host/files";
import type { HermesHome } from "@/lib/host/hermes/home";
import { readOwnConnection } from "@/lib/host/hermes/plugin-copy";
import { uninstall } from "@/lib/host/hermes/uninstall";
import { say, showDiff } from "../connecting/dialogue";
import { giveUpToken } from "../connecting/tokens";
import { serviceName } from "./companion-setup";
import { chosenHome, type ProfileOptions } from "./profile";

export async function disconnect(options: ProfileOptions): Promise<void> {
  const home = chosenHome(options);
  const connection = readOwnConnection(home);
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
  await removeCompanion(options, companionHome(home));
  say("Restart Hermes. Until then, one that is running still has the plugin loaded.");
}

/** The companion serves the whole home, so it goes with the last profile. */
async function removeCompanion(options: ProfileOptions, home: HermesHome): Promise<void> {
  const connection = readHostConnection(home);
  if (!connection) return;
  const others = connectedProfiles(home);
  if (others.length > 0) return say(`The host companion stays, for ${others.join(", ")}.`);
  removeHostSettings(home);
  await giveUpToken(options, connection, "host");
  const undone = setAsideFolder(companionFolder(home.owner));
  if (entryAt(undone)) say(`Kept ${undone}, with the files that undos removed or overwrote.`);
  say(
    `Removed the host companion's settings. If it runs as the service ${serviceName(home)}, remove that too.`,
  );
}
