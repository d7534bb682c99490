import { fieldOf, listAt } from "../../json/values";
import type { Additions, HookAgent } from "../agent";
import { ended, IN_BACKGROUND, MAY_ASK_AGAIN, pathsIn, settingIs } from "../common";
import { TOOLS } from "./tools";

const PLUGIN = "countersign/plugin";
const PATHS = ["plugins", "load", "paths"];
const ENTRY = ["plugins", "entries", "countersign"];
const ALLOWED = ["plugins", "allow"];

/** Its plugin, integrations/openclaw, runs the command hook. */
export const OPENCLAW: HookAgent = {
  id: "openclaw",
  title: "OpenClaw",
  aliases: ["open-claw"],
  folder: ".openclaw",
  movedFolder({ OPENCLAW_STATE_DIR: state, OPENCLAW_HOME: moved, HOME: home, OPENCLAW_PROFILE: profile }) {
    const suffix = profile && profile !== "default" ? `-${profile}` : "";
    return state || ((moved || suffix) && `${moved || home}/.openclaw${suffix}`);
  },
  profilePrefix: ".openclaw-",
  events: { before_tool_call: "before", after_tool_call: "after" },
  safeWaitSeconds: 300,
  shellTool: "exec",
  tools: TOOLS,
  standardFields: (fields) => ({
    ...fields,
    // Code Mode's `exec` holds JavaScript, which must not be judged as a command.
    ...(fields.tool_kind === "code_mode_exec" && { tool_name: "code_mode_script" }),
    tool_target_is_remote: ["node", "sandbox"].includes(fieldOf(fields.tool_input, "host") as string),
  }),
  // A script can leave Node's `vm`, but not QuickJS.
  isWrapper: ({ tool_name: name, code_executor: executor }) =>
    name === "tool_call" || (name === "code_mode_script" && executor === "quickjs"),
  // It drops these after its hooks have seen the path.
  whyUnclear: (call) =>
    pathsIn(call).some((path) => /^@|^file:\/\//i.test(path))
      ? "Its path starts with @ or file://, so Countersign cannot tell which file it means."
      : undefined,
  release: () => undefined,
  refuse: (reason) => ({ block: true, blockReason: reason }),
  ending({ tool_response: response, error }, { tool }) {
    const detail = (name: string): unknown => fieldOf(response, "details", name);
    const said = listAt(response, "content").flatMap((part) => fieldOf(part, "text") ?? []);
    const result = error ?? (said.length > 0 ? said.join("\n") : response);
    if (error || tool !== "terminal") return ended(error || fieldOf(response, "isError"), result);
    if (detail("status") === "running") return IN_BACKGROUND;
    const code = detail("exitCode");
    if (detail("status") === "failed") return ended(true, result);
    return typeof code === "number" ? ended(code !== 0, result) : { status: "unknown", result };
  },
  settings: {
    name: "openclaw.json",
    syntax: "json5",
    summary:
      "Unless Code Mode is set up already, have its scripts run in QuickJS, where they can act only through tools.",
    handler: (command, timeout) => ({ command, timeout }),
    additions(_, folder, values) {
      const items: Additions["items"] = [[PATHS, `${folder}/${PLUGIN}`]];
      // An empty list allows every plugin, and one that named only ours would switch the others off.
      if (listAt(values, ...ALLOWED).length > 0) items.push([ALLOWED, "countersign"]);
      // Ours would override what an included file says, and so could switch Code Mode on.
      const isIncluded = fieldOf(values, "$include") ?? fieldOf(values, "tools", "$include");
      return {
        items,
        // Without this it lists the plugin as loaded, but may run an agent without it.
        members: [[ENTRY, { enabled: true }]],
        defaults: isIncluded ? [] : [[["tools", "codeMode"], { enabled: "auto", executor: "quickjs" }]],
      };
    },
    isOurs(path, value) {
      if (path.join() === PATHS.join()) return typeof value === "string" && value.endsWith(`/${PLUGIN}`);
      return path.join() === ALLOWED.join() ? value === "countersign" : path.join() === ENTRY.join();
    },
    whyOff: (values) =>
      settingIs(values, "plugins.enabled", false) ??
      (listAt(values, "plugins", "deny").includes("countersign")
        ? "plugins.deny names countersign"
        : undefined),
  },
  extension: { folder: PLUGIN, purpose: "This plugin runs the hook for each tool call." },
  loadCheck: {
    args: ["plugins", "inspect", "countersign", "--runtime", "--json"],
    folderVariable: "OPENCLAW_STATE_DIR",
    prints: /"before_tool_call"/,
  },
  guarded: {
    folders: "openclaw(?:-[^/]+)?",
    credentials: [
      "openclaw.json*",
      "state/openclaw.sqlite*",
      "agents/*/agent/openclaw-agent.sqlite*",
      "agents/*/agent/auth-profiles.json",
    ],
    program: "openclaw",
    commands: {
      "openclaw config|plugins|approvals unset|patch|enable|uninstall|update":
        "openclaw config unset plugins.load",
      "openclaw approvals|exec-approvals|exec-policy allowlist? set|add|preset|resolve":
        "openclaw exec-policy preset yolo",
      "openclaw cron|automations add|create|edit|enable|run": "openclaw cron add --name report",
      "openclaw reset|uninstall": "openclaw reset --yes",
    },
  },
  ownPrompts: MAY_ASK_AGAIN,
  caveat: "Another program’s agent that it starts, as through ACP, makes calls that its plugins do not see.",
};
