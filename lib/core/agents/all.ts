import { Refusal } from "../refusal";
import type { HookAgent } from "./agent";
import { CLAUDE_CODE } from "./claude-code";
import { CODEX } from "./codex";
import { CURSOR } from "./cursor";
import { GEMINI } from "./gemini";
import { OPENCLAW } from "./openclaw";

export const HOOK_AGENTS: HookAgent[] = [CLAUDE_CODE, CODEX, GEMINI, CURSOR, OPENCLAW];
export const HOOK_AGENT_IDS = HOOK_AGENTS.map(({ id }) => id).join(", ");
export const GUARDED = HOOK_AGENTS.map(({ guarded }) => guarded);

export function hookAgentNamed(name: string): HookAgent {
  const typed = name.trim().toLowerCase();
  const agent = HOOK_AGENTS.find(({ id, aliases }) => id === typed || aliases.includes(typed));
  if (agent) return agent;
  throw new Refusal("invalid", `There is no hook for “${name}”. Choose from: ${HOOK_AGENT_IDS}.`);
}

export function adapterName({ title }: HookAgent): string {
  return `${title} hook`;
}

export function hookAgentOf(adapter: string | null): HookAgent | undefined {
  return HOOK_AGENTS.find((agent) => adapterName(agent) === adapter);
}
