import { groupItems, hookGroups } from "../../hooks/entries";
import { fieldOf, jsonIfAny } from "../../json/values";
import type { HookAgent } from "../agent";
import { ASKS_ONCE, ended, IN_BACKGROUND, preToolUseReply, settingIs } from "../common";
import { TOOLS } from "./tools";

/** Before 2.1.101, it ignores all of a settings file that names an event it does not know, deny rules included. */
const SKILL_EVENT = "PreSkillShellCommand";
const PLUGIN = "countersign-hook@skills-dir";

export const CLAUDE_CODE: HookAgent = {
  id: "claude-code",
  title: "Claude Code",
  aliases: ["claude", "claudecode", "claude_code"],
  folder: ".claude",
  movedFolder: (env) => env.CLAUDE_CONFIG_DIR,
  events: {
    PreToolUse: "before",
    [SKILL_EVENT]: "before",
    PostToolUse: "after",
    PostToolUseFailure: "after",
  },
  bareEvents: [SKILL_EVENT],
  safeWaitSeconds: 300,
  shellTool: "Bash",
  tools: TOOLS,
  release: (approval) => (approval ? preToolUseReply("allow", approval) : undefined),
  refuse: (reason) => preToolUseReply("deny", reason),
  ending({ hook_event_name: event, tool_name: name, tool_response: response, error }) {
    if (event === "PostToolUseFailure") return ended(true, error);
    const said = (field: string): unknown => fieldOf(response, field);
    // A command that outlasts its timeout is moved there too.
    if (said("backgroundTaskId") || name === "Monitor") return IN_BACKGROUND;
    if (said("status") === "async_launched" || said("status") === "remote_launched") return IN_BACKGROUND;
    const output = typeof said("stdout") === "string" && [said("stdout"), said("stderr")].filter(Boolean);
    return ended(
      said("error") || said("isError") || said("interrupted"),
      output ? output.join("\n") : response,
    );
  },
  settings: {
    name: "settings.json",
    syntax: "jsonc",
    handler: (command, timeout, moment) => ({
      type: "command",
      command,
      timeout,
      ...(moment === "before" && { onFailure: "block" }),
    }),
    additions: (entries) => ({ items: groupItems(entries).filter(([[, event]]) => event !== SKILL_EVENT) }),
    whyOff: (values, text) =>
      settingIs(values, "disableAllHooks", true) ??
      (jsonIfAny(text.trim() || "{}") ? undefined : "the file has comments or trailing commas"),
  },
  extension: {
    folder: "skills/countersign-hook",
    purpose: "This plugin runs the hook for the commands inside a skill.",
    files: (entries) => ({
      ".claude-plugin/plugin.json": { name: "countersign-hook" },
      "hooks/hooks.json": { hooks: hookGroups({ [SKILL_EVENT]: entries[SKILL_EVENT]! }) },
    }),
    whyOff: (values) =>
      fieldOf(values, "enabledPlugins", PLUGIN) === false
        ? `The plugin ${PLUGIN} is disabled, so the commands inside a skill are not checked. Run \`claude plugin enable ${PLUGIN}\`.`
        : undefined,
  },
  guarded: {
    folders: "claude",
    credentials: [".credentials.json"],
    settings: [".claude.json", "claude_desktop_config.json", "managed-settings.json"],
    instructions: ["claude.md", "claude.local.md"],
    notes: /\/\.claude\/(?:plans|projects\/[^/]+\/memory)\/[^/]+\.md$/,
    program: "claude",
    valueFlags: "--permission-mode",
    commands: {
      "claude --bare|--settings|--setting-sources": "claude -p 'tidy up' --settings other.json",
      "claude --dangerously-skip-permissions|--permission-mode=bypasspermissions":
        "claude --permission-mode bypassPermissions",
    },
  },
  ownPrompts: ASKS_ONCE,
  caveat: "A project’s own settings can switch every hook off, and so can starting it with --bare.",
};
