import {
  companionHome,
  connectedProfiles,
  readHostConnection,
  removeHostSettings,
} from "@/lib/host/companion/state";
import type { HermesHome } from "@/lib/host/hermes/home";
import { type Connection, readOwnConnection } from "@/lib/host/hermes/plugin-copy";
import { uninstall } from "@/lib/host/hermes/uninstall";
import { causeOf } from "../terminal";
import { serviceName } from "./companion-setup";
import { chosenHome, namedConsole, type ProfileOptions, revoke, say, showDiff } from "./profile";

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
      "The record of what connect changed is gone, so approvals.single_query_mode and " +
        "plugins.hook_callback_timeout were left as they are. Check them.",
      "Warning: ",
    );
  }
  for (const backup of keptBackups) say(`Kept ${backup}, which differs from the config as it is now.`);

  if (connection) {
    const stillValid = await revokeAt(options, connection);
    if (stillValid)
      say(`The agent's token was not revoked; do that in the console's Settings. ${stillValid}`, "Warning: ");
    else say("The agent's token is revoked.");
  }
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
  const stillValid = await revokeAt(options, connection, "host");
  if (stillValid)
    say(`The host's token was not revoked; do that in the console's Settings. ${stillValid}`, "Warning: ");
  else say("The host's token is revoked.");
  say(
    `Removed the host companion's settings. If it runs as the service ${serviceName(home)}, remove that too.`,
  );
}

/** The flags name the console when it has moved. One that has stopped must not undo the rest. */
async function revokeAt(
  options: ProfileOptions,
  connection: Connection,
  holder?: "host",
): Promise<string | undefined> {
  try {
    return await revoke({ ...connection, url: namedConsole(options)?.url ?? connection.url }, holder);
  } catch (error) {
    return causeOf(error);
  }
}
