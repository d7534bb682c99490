import { fieldOf, jsonIfAny } from "../../json/values";
import type { ToolArgs } from "../../risk/types";
import type { Disk, HookAgent } from "../agent";
import { ASKS_ONCE, ended, preToolUseReply, settingIs } from "../common";
import { TOOLS } from "./tools";

/** A command's payload has only its output. By then Codex has written the rest to the session's transcript. */
function exitCodeOf({ transcript_path: transcript, tool_use_id: id }: ToolArgs, disk: Disk): unknown {
  if (typeof transcript !== "string" || typeof id !== "string") return undefined;
  const item = disk
    .tail(transcript)
    .split("\n")
    .filter((line) => line.includes(id))
    .map((line) => fieldOf(jsonIfAny(line), "payload", "item"))
    .findLast((each) => fieldOf(each, "id") === id);
  return fieldOf(item, "exit_code");
}

export const CODEX: HookAgent = {
  id: "codex",
  title: "Codex",
  aliases: ["codex-cli", "openai-codex"],
  folder: ".codex",
  movedFolder: (env) => env.CODEX_HOME,
  events: { PreToolUse: "before", PermissionRequest: "prompt", PostToolUse: "after" },
  safeWaitSeconds: 300,
  shellTool: "Bash",
  tools: TOOLS,
  // It counts an `allow` here as a failed hook.
  release: () => undefined,
  refuse: (reason) => preToolUseReply("deny", reason),
  promptAnswer: {
    hookSpecificOutput: { hookEventName: "PermissionRequest", decision: { behavior: "allow" } },
  },
  ending(fields, { tool }, disk) {
    const response = fields.tool_response;
    if (tool === "patch")
      return ended(typeof response === "string" && /^Exit code: [1-9]/.test(response), response);
    if (tool !== "terminal")
      return ended(fieldOf(response, "error") || fieldOf(response, "isError"), response);
    const code = exitCodeOf(fields, disk);
    return typeof code === "number" ? ended(code !== 0, response) : { status: "unknown", result: response };
  },
  settings: {
    name: "config.toml",
    syntax: "toml",
    summary: "Mark these hooks as trusted, since Codex skips any other.",
    handler: (command, timeout) => ({ type: "command", command, timeout }),
    whyOff: (values) =>
      settingIs(values, "features.hooks", false) ?? settingIs(values, "features.codex_hooks", false),
    bypass: {
      feature: "unified_exec_tty",
      effect: "start a shell and type commands into it, which no hook sees",
      keepFlag: "--keep-typing",
    },
    moreHooksIn: ["hooks.json"],
  },
  guarded: {
    folders: "codex",
    credentials: ["auth.json"],
    program: "codex",
    valueFlags: "--disable --enable -c --config",
    commands: {
      "codex --dangerously-bypass-approvals-and-sandbox|--yolo": "codex --yolo",
      "codex --disable=hooks|--enable=unified_exec_tty": "codex exec --disable hooks 'tidy up'",
      "codex -c=features*|--config=features*|-c=hooks*|--config=hooks*":
        "codex exec -c features.hooks=false 'tidy up'",
      "codex features enable|disable": "codex features enable unified_exec_tty",
    },
  },
  ownPrompts: ASKS_ONCE,
  caveat:
    "No hook sees its web searches. A flag or a trusted project’s own settings can switch hooks off, or let it type into a running program unchecked.",
};
