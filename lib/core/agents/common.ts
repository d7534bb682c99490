// What several agents do alike.
import { fieldOf } from "../json/values";
import type { Ending, HookCall } from "./agent";

export const ASKS_ONCE = "It does not ask again about a call that a person approved.";
export const MAY_ASK_AGAIN =
  "No hook can answer its prompts, so it may ask again about a call that a person approved.";

export function preToolUseReply(
  permissionDecision: "allow" | "deny",
  permissionDecisionReason: string,
): object {
  return {
    hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision, permissionDecisionReason },
  };
}

export function ended(failed: unknown, result: unknown): Ending {
  return { status: failed ? "error" : "ok", result };
}

export const IN_BACKGROUND: Ending = {
  status: "unknown",
  result: "It went on in the background, and the agent tells no hook how that ends.",
};

/** Names a setting, if it has this value. */
export function settingIs(values: unknown, path: string, value: boolean): string | undefined {
  return fieldOf(values, ...path.split(".")) === value ? `${path} is ${value}` : undefined;
}

const FILE_TOOLS = ["read_file", "write_file", "patch", "search_files"];

/** The paths that a call of a file tool names. */
export function pathsIn({ tool, args }: HookCall): string[] {
  return FILE_TOOLS.includes(tool) ? [args.path].flat().filter((path) => typeof path === "string") : [];
}
