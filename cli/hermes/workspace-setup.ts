// Which folders undo covers: connect's question, and doctor's check.
import type { Check } from "@/lib/core/hermes/probe-result";
import {
  companionHome,
  readHostConnection,
  readWorkspaces,
  saveWorkspaces,
} from "@/lib/host/companion/state";
import { workspaceAt } from "@/lib/host/companion/workspaces";
import type { HermesHome } from "@/lib/host/hermes/home";
import { isFolder } from "@/lib/host/paths";
import { say } from "../connecting/dialogue";
import { resolveTypedPath } from "../data-folder";

export interface WorkspaceOptions {
  workspace?: string[];
  forgetWorkspaces?: boolean;
  yes?: boolean;
}

const NONE =
  "No workspace folder is covered, so only changes to skills and memory can be undone. " +
  "Add one with `countersign connect hermes --workspace DIR`.";

/** The stored folders as the flags would leave them. A flag that names no folder is refused. */
export function namedWorkspaces(root: HermesHome, options: WorkspaceOptions): string[] {
  const added = (options.workspace ?? []).map((typed) => workspaceAt(resolveTypedPath(typed)));
  return [...new Set([...(options.forgetWorkspaces ? [] : readWorkspaces(root)), ...added])];
}

/** Says what is covered from now on, and gives whether that has changed. */
export function storeWorkspaces(root: HermesHome, folders: string[]): boolean {
  if (!readHostConnection(root)) {
    if (folders.length > 0) say("The workspaces were not stored, as there is no companion.", "Warning: ");
    return false;
  }
  const isNew = folders.join("\0") !== readWorkspaces(root).join("\0");
  if (isNew) saveWorkspaces(root, folders);
  say(folders.length > 0 ? `Undo covers skills, memory and ${folders.join(", ")}.` : NONE);
  return isNew;
}

/** `given` are those on a running companion's command line. */
export function workspaceChecks(profile: HermesHome, given: string[]): Check[] {
  const folders = [...new Set([...readWorkspaces(companionHome(profile)), ...given])];
  if (folders.length === 0) return [{ level: "warning", text: NONE }];
  return folders.map((folder) =>
    isFolder(folder)
      ? { level: "ok", text: `Changes in ${folder} can be undone.` }
      : { level: "warning", text: `The workspace ${folder} is no longer a folder.` },
  );
}
