import { Refusal } from "../refusal";

/** What an event asks of the hook: a decision, an answer to the agent's own prompt, or to note how a call ended. */
export type Moment = "before" | "prompt" | "after";

/** An agent that is gated by a command hook. */
export interface HookAgent {
  id: "claude-code" | "codex" | "gemini";
  title: string;
  aliases: string[];
  /** Its folder in the user's home, and its settings in that. */
  folder: string;
  settingsFile: string;
  events: Record<string, Moment>;
  /** The longest hold that ends before the agent's default timeout, after which it would run the call. */
  safeWaitSeconds: number;
  /** What a person must know of it that no setting can mend. */
  caveat: string;
}

export const HOOK_AGENTS: HookAgent[] = [
  {
    id: "claude-code",
    title: "Claude Code",
    aliases: ["claude", "claudecode", "claude_code"],
    folder: ".claude",
    settingsFile: "settings.json",
    events: { PreToolUse: "before", PostToolUse: "after", PostToolUseFailure: "after" },
    safeWaitSeconds: 300,
    caveat: "A project’s own settings can switch every hook off, and so can starting it with --bare.",
  },
  {
    id: "codex",
    title: "Codex",
    aliases: ["codex-cli", "openai-codex"],
    folder: ".codex",
    settingsFile: "config.toml",
    events: { PreToolUse: "before", PermissionRequest: "prompt", PostToolUse: "after" },
    safeWaitSeconds: 300,
    caveat:
      "No hook sees its web searches, nor what it types into a running program. Setting features.unified_exec_tty to false stops the typing.",
  },
  {
    id: "gemini",
    title: "Gemini CLI",
    aliases: ["gemini-cli", "gemini_cli"],
    folder: ".gemini",
    settingsFile: "settings.json",
    events: { BeforeTool: "before", AfterTool: "after" },
    safeWaitSeconds: 45,
    caveat: "It runs no hook in a folder that it does not trust, so nothing is checked there.",
  },
];

function findHookAgent(name: string): HookAgent | undefined {
  const typed = name.trim().toLowerCase();
  return HOOK_AGENTS.find(({ id, aliases }) => id === typed || aliases.includes(typed));
}

export function hookAgentNamed(name: string): HookAgent {
  const agent = findHookAgent(name);
  if (agent) return agent;
  const known = HOOK_AGENTS.map(({ id }) => id).join(", ");
  throw new Refusal("invalid", `There is no hook for “${name}”. Choose from: ${known}.`);
}

export function adapterName({ title }: HookAgent): string {
  return `${title} hook`;
}

export function hookAgentOf(adapter: string | null): HookAgent | undefined {
  return HOOK_AGENTS.find((agent) => adapterName(agent) === adapter);
}
