// The folders in which an agent's changes can be undone. Only a person on this machine names them.
import fs from "node:fs";
import { homedir } from "node:os";
import { parseConfig, settingAt } from "@/lib/core/hermes/config";
import { Refusal } from "@/lib/core/refusal";
import { type HermesHome, readConfigText } from "../hermes/home";
import { isFolder, isWithin, realPathOf } from "../paths";

/** By its real path, so that pointing a link elsewhere later covers nothing new. */
export function workspaceAt(path: string): string {
  if (isFolder(path)) return fs.realpathSync.native(path);
  throw new Refusal("not_found", `${path} is not a folder, so it cannot be a workspace.`);
}

/** Where this profile probably works. An offer is only ever shown, for a person to accept. */
export function likelyWorkspace(profile: HermesHome, current: string, ours: string): string | undefined {
  const configured = settingAt(parseConfig(readConfigText(profile) ?? "").settings, ["terminal", "cwd"]);
  const named = typeof configured === "string" ? configured.replace(/^~(?=\/|$)/, homedir) : "";
  if (named.startsWith("/") && named !== "/" && isFolder(named)) return workspaceAt(named);
  const here = realPathOf(current) ?? "/";
  return here === "/" || [profile.root, ours].some((folder) => isWithin(here, folder)) ? undefined : here;
}
