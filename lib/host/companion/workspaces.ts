// The folders that a person on this machine names for undo, besides the projects.
import fs from "node:fs";
import { Refusal } from "@/lib/core/refusal";
import { isFolder } from "../paths";

/** By its real path, so that pointing a link elsewhere later covers nothing new. */
export function workspaceAt(path: string): string {
  if (isFolder(path)) return fs.realpathSync.native(path);
  throw new Refusal("not_found", `${path} is not a folder, so it cannot be a workspace.`);
}
