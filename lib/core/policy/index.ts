import type { Mode, Policy, ToolRule } from "./types";

export { importBoundaries } from "./agents-md";
export { classifyProgram, classifyTool } from "./amend";
export type { Boundary } from "./boundaries";
export { DEFAULT_POLICY, DEFAULT_POLICY_TEXT } from "./defaults";
export { parsePolicy } from "./parse";
export type { Mode, Policy, PolicyError, ProgramRule, ToolRule } from "./types";

/** The first entry that fits counts. */
export function entryFor(policy: Policy, tool: string): ToolRule | undefined {
  return policy.tools.find(({ matches }) => matches(tool));
}

export function modeFor(policy: Policy, agentName: string): Mode {
  return policy.agentModes.get(agentName) ?? policy.mode;
}
