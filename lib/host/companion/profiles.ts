import { dirname, join } from "node:path";
import { messageOf } from "@/lib/core/errors";
import { parseConfig } from "@/lib/core/hermes/config";
import { writeGates } from "@/lib/core/hermes/gate-settings";
import { Refusal } from "@/lib/core/refusal";
import type { Subsystem } from "@/lib/core/staged/types";
import { orUndefined } from "../files";
import { type HermesHome, openHome, profileFolders, readConfigText } from "../hermes/home";
import { readOwnConnection } from "../hermes/plugin-copy";
import type { Bounds } from "./bounds";

/** Every profile of the home as it is now, and why any was left out. */
export function findProfiles(bounds: Bounds): { profiles: HermesHome[]; problems: string[] } {
  const found = new Map<string, HermesHome>();
  const problems: string[] = [];
  for (const folder of profileFolders(bounds.home)) {
    try {
      const path = bounds.locate(folder);
      found.set(path, openHome(path));
    } catch (error) {
      problems.push(messageOf(error));
    }
  }
  return { profiles: [...found.values()], problems };
}

export function profileAt(bounds: Bounds, path: string): HermesHome {
  const profile = findProfiles(bounds).profiles.find((each) => each.path === path);
  if (!profile) throw new Refusal("forbidden", `${path} is not a profile of ${bounds.home}.`);
  return profile;
}

/** Whether a path is one of this home's profiles, or was one before it was removed. */
export function belongsToHome(bounds: Bounds, path: string): boolean {
  if (path === bounds.home || dirname(path) === join(bounds.home, "profiles")) return true;
  return findProfiles(bounds).profiles.some((profile) => profile.path === path);
}

/** Every preview depends on the config, so a profile whose config lies elsewhere is refused as a whole. */
export function assertConfigInside(bounds: Bounds, profile: HermesHome): void {
  bounds.locate(profile.config);
}

/** Null if the config does not read. */
export function readWriteGates(profile: HermesHome): Record<Subsystem, boolean> | null {
  return orUndefined(() => writeGates(parseConfig(readConfigText(profile) ?? "").settings)) ?? null;
}

/** The plugin's token, which goes only to the console that issued it. */
export function readAgentToken(bounds: Bounds, profile: HermesHome, url: string): string | undefined {
  try {
    for (const name of ["settings.json", "receipt.json"]) bounds.locate(join(profile.plugin, name));
    const connection = readOwnConnection(profile);
    return connection && isSameConsole(connection.url, url) ? connection.token.slice(0, 256) : undefined;
  } catch {
    return undefined;
  }
}

function isSameConsole(...urls: [string, string]): boolean {
  const [first, second] = urls.map((url) => url.replace(/^(https?:\/\/)localhost(?=[:/]|$)/, "$1127.0.0.1"));
  return first === second;
}
