import { fieldOf, jsonIfAny, listAt, textIn } from "../../json/values";
import type { HookAgent } from "../agent";
import { ended, MAY_ASK_AGAIN } from "../common";
import { TOOLS } from "./tools";

const parsed = (value: unknown): unknown => (typeof value === "string" ? (jsonIfAny(value) ?? value) : value);

export const CURSOR: HookAgent = {
  id: "cursor",
  title: "Cursor",
  aliases: ["cursor-agent"],
  folder: ".cursor",
  events: { preToolUse: "before", postToolUse: "after", postToolUseFailure: "after" },
  // It states no default timeout.
  safeWaitSeconds: 45,
  shellTool: "Shell",
  tools: TOOLS,
  // It also runs the hooks in Claude Code's settings.
  sent: (fields) => fields.cursor_version !== undefined,
  standardFields: (fields) => ({
    ...fields,
    // It names the event as the file that holds the hook does, in some releases.
    hook_event_name: textIn(fields.hook_event_name)?.replace(/^P/, "p"),
    // It does not name an MCP tool's server, and the tool must not pass for one of its own.
    tool_name: textIn(fields.tool_name)?.replace(/^MCP:/, "mcp__cursor__"),
    tool_input: parsed(fields.tool_input),
    session_id: textIn(fields.conversation_id) ?? fields.session_id,
    cwd: textIn(fields.cwd) ?? listAt(fields, "workspace_roots")[0],
  }),
  // With `failClosed`, saying nothing blocks the call.
  release: () => ({ permission: "allow" }),
  refuse: (reason) => ({ permission: "deny", user_message: reason, agent_message: reason }),
  ending({ hook_event_name: event, tool_output: text, error_message: error }, { tool }) {
    if (event === "postToolUseFailure") return ended(true, error);
    const output = parsed(text);
    if (tool !== "terminal") return ended(fieldOf(output, "isError"), output);
    const code = fieldOf(output, "exitCode");
    const result = fieldOf(output, "output") ?? fieldOf(output, "stdout") ?? output;
    return typeof code === "number" ? ended(code !== 0, result) : { status: "unknown", result };
  },
  settings: {
    name: "hooks.json",
    syntax: "jsonc",
    handler: (command, timeout, moment) => ({
      command,
      timeout,
      ...(moment === "before" && { failClosed: true }),
    }),
    additions: (entries) => ({
      defaults: [[["version"], 1]],
      items: Object.entries(entries).map(([event, handler]) => [["hooks", event], handler]),
    }),
    whyOff: () => undefined,
  },
  guarded: {
    folders: "cursor",
    instructions: [".cursorrules"],
    program: "cursor-agent",
    commands: { "cursor-agent -f|--force|--yolo|--approve-mcps": "cursor-agent -p 'tidy up' --force" },
  },
  ownPrompts: MAY_ASK_AGAIN,
  caveat:
    "Its cloud agents do not run this machine’s hooks. This hook follows Cursor’s documentation, and has not been run with Cursor itself.",
};
