import { existsSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import type { HookAgent } from "@/lib/core/hooks/agents";
import type { HookCall } from "@/lib/core/hooks/payload";

/** Gemini CLI drops a leading `@` or `file://`, and decodes `%2e`, after its hooks have seen the path. */
const RESPELLED = /^@|^file:\/\/|%[\da-f]{2}/i;
const FILE_TOOLS = ["read_file", "write_file", "patch", "search_files"];

/** Why the agent might touch another file than the one that the call names, which is the one that would be judged. */
export function whyPathMisleads({ id }: HookAgent, { tool, args, cwd = "." }: HookCall): string | undefined {
  if (id !== "gemini" || !FILE_TOOLS.includes(tool)) return undefined;
  const { path, old_string: replaced } = args;
  if ([path].flat().some((each) => typeof each === "string" && RESPELLED.test(each)))
    return "Its path starts with @ or file://, or has a % escape, so Countersign cannot tell which file it means.";
  // For an edit of a file that is not there, it searches the workspace for a path that ends that way.
  const isSearchedFor = tool === "patch" && replaced !== "" && typeof path === "string" && !isAbsolute(path);
  if (isSearchedFor && !existsSync(resolve(cwd, path)))
    return "The working folder has no such file, so Countersign cannot tell which one it means.";
  return undefined;
}
