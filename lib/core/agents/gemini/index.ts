import { hookGroups } from "../../hooks/entries";
import { fieldOf, listAt, textIn } from "../../json/values";
import type { HookAgent } from "../agent";
import { ended, IN_BACKGROUND, MAY_ASK_AGAIN, pathsIn, settingIs } from "../common";
import { TOOLS } from "./tools";

/** It drops a leading `@` or `file://`, and decodes `%2e`, after its hooks have seen the path. */
const RESPELLED = /^@|^file:\/\/|%[\da-f]{2}/i;
/** Its shell gives an exit code only inside its text. */
const EXITED_BADLY = /^(?:Exit Code: -?[1-9]|Signal: )/m;
/** By its user or its timeout. It then gives neither an error nor an exit code. */
const CANCELLED = /^(?:<untrusted_context[^>]*>\s*)?Command was (?:automatically )?cancelled/;

export const GEMINI: HookAgent = {
  id: "gemini",
  title: "Gemini CLI",
  aliases: ["gemini-cli", "gemini_cli"],
  folder: ".gemini",
  movedFolder: ({ GEMINI_CLI_HOME: home }) => home && `${home}/.gemini`,
  events: { BeforeTool: "before", AfterTool: "after" },
  safeWaitSeconds: 45,
  shellTool: "run_shell_command",
  tools: TOOLS,
  // It joins an MCP server and its tool with one underscore, which cannot be split again.
  standardFields(fields) {
    const [server, tool] = ["server_name", "tool_name"].map((name) =>
      textIn(fieldOf(fields.mcp_context, name)),
    );
    return server && tool ? { ...fields, tool_name: `mcp__${server}__${tool}` } : fields;
  },
  whyUnclear(call, disk) {
    const paths = pathsIn(call);
    if (paths.some((path) => RESPELLED.test(path)))
      return "Its path starts with @ or file://, or has a % escape, so Countersign cannot tell which file it means.";
    // For an edit of a file that is not there, it searches the workspace for a path that ends that way.
    const isEdit = call.tool === "patch" && call.args.old_string !== "";
    return isEdit && paths.some((path) => !path.startsWith("/") && !disk.exists(call.cwd, path))
      ? "The working folder has no such file, so Countersign cannot tell which one it means."
      : undefined;
  },
  release: (approval) => (approval ? { decision: "allow", reason: approval } : undefined),
  refuse: (reason) => ({ decision: "deny", reason }),
  ending({ tool_response: response }, { tool }) {
    const [error, said = response] = [fieldOf(response, "error"), fieldOf(response, "llmContent")];
    if (error) return ended(true, fieldOf(error, "message") ?? said);
    if (tool !== "terminal" || typeof said !== "string") return ended(false, said);
    if (/^(?:<untrusted_context[^>]*>\s*)?Command (?:moved to|is running in) background/.test(said))
      return IN_BACKGROUND;
    return ended(CANCELLED.test(said) || EXITED_BADLY.test(said.slice(-200)), said);
  },
  settings: {
    name: "settings.json",
    syntax: "jsonc",
    handler: (command, seconds) => ({
      type: "command",
      command,
      timeout: seconds * 1000,
      name: "countersign",
    }),
    whyOff: (values) =>
      settingIs(values, "hooksConfig.enabled", false) ??
      (listAt(values, "hooksConfig", "disabled").includes("countersign")
        ? "hooksConfig.disabled names countersign"
        : undefined),
  },
  // It runs a hook once, though both its settings and an extension name it.
  extension: {
    folder: "extensions/countersign",
    purpose: "In a folder that it does not trust, Gemini CLI runs only the hooks of extensions.",
    files: (entries) => ({
      "gemini-extension.json": { name: "countersign", version: "1.0.0" },
      "hooks/hooks.json": { hooks: hookGroups(entries) },
    }),
  },
  guarded: {
    folders: "gemini",
    credentials: ["oauth_creds.json"],
    instructions: ["gemini.md"],
    notes: /\/\.gemini\/tmp(?:\/[^/]+){1,2}\/plans\/[^/]+\.md$/,
    program: "gemini",
    valueFlags: "--approval-mode",
    commands: {
      "gemini -y|--yolo|--approval-mode=yolo": "gemini --approval-mode yolo",
      "gemini extension|extensions install|link|uninstall|disable": "gemini extensions disable countersign",
    },
  },
  ownPrompts: MAY_ASK_AGAIN,
  caveat:
    "A project that it trusts can switch hooks off. In a folder that it does not trust, so can leaving the countersign extension out.",
};
