import { rmSync } from "node:fs";
import { say } from "../connecting/dialogue";
import { readSettings, settingsFile, writeSettings } from "./settings";
import { findManager, readInstalled } from "./unit";

export async function uninstall(): Promise<void> {
  const manager = findManager();
  const installed = readInstalled(manager);
  if (!installed) return say("No service is installed for this user. Nothing was changed.");
  const { data } = installed;
  manager.assertReachable();
  await manager.remove();
  say(`The service is stopped and removed. The data in ${data} is kept.`);
  say("Connected agents have their calls refused until a console runs there again.");

  // This may be the only copy of the secret, without which the database is of no use.
  const variables = readSettings(data)?.variables ?? {};
  const names = Object.keys(variables);
  if (names.length === 0) return rmSync(settingsFile(data), { force: true });
  writeSettings(data, { flags: {}, variables });
  say(
    `${settingsFile(data)} still has ${names.join(", ")}, for the next install. \`start\` does not read it.`,
  );
}
