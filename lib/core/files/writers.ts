import type { ToolArgs } from "../risk/types";

/** The tools whose effect on an agent's own files can be told from their arguments. A shell's cannot. */
export const FILE_WRITING_TOOLS = [
  "memory",
  "skill_manage",
  "write_file",
  "patch",
  "cronjob",
  "cronjob_manage",
];

/** Hermes and its users edit these as a matter of course, so a change is kept but raises no alert. */
export function isSettingsFile(path: string): boolean {
  return path === "config.yaml" || path === "cron/jobs.json";
}

function skillsNamed({ name, operations }: ToolArgs): unknown[] {
  return [name, ...(Array.isArray(operations) ? operations.map((step: ToolArgs | null) => step?.name) : [])];
}

/** Whether a call is one that writes this file of the profile. `changedPaths` are the call's own, resolved. */
export function callWrites(
  { tool, args }: { tool: string; args: ToolArgs },
  changedPaths: string[],
  home: string,
  path: string,
): boolean {
  if (tool === "memory") return path === (args.target === "user" ? "memories/USER.md" : "memories/MEMORY.md");
  if (tool.startsWith("cronjob")) return path === "cron/jobs.json" && args.action !== "list";
  if (tool !== "skill_manage") return changedPaths.includes(path.startsWith("/") ? path : `${home}/${path}`);
  const folders = path.split("/").slice(1, -1);
  return !path.startsWith("memories/") && skillsNamed(args).some((name) => folders.includes(name as string));
}
