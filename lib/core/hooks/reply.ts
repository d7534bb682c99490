import type { HookAgent } from "./agents";

/**
 * Only a person's yes to this very call may stand in for the agent's own prompt. Any other release says
 * nothing, so that the agent's permissions refuse or ask as they did before.
 */
export function releaseReply({ id }: HookAgent, approver: string | undefined): object | undefined {
  // Codex counts an `allow` here as a failed hook. Its prompt is answered by `promptReply`.
  if (approver === undefined || id === "codex") return undefined;
  return decision(id, "allow", `${approver} approved it in Countersign.`);
}

export function refusalReply({ id }: HookAgent, reason: string): object {
  return decision(id, "deny", reason);
}

export function promptReply(): object {
  return { hookSpecificOutput: { hookEventName: "PermissionRequest", decision: { behavior: "allow" } } };
}

function decision(id: HookAgent["id"], verdict: "allow" | "deny", reason: string): object {
  if (id === "gemini") return { decision: verdict, reason };
  return {
    hookSpecificOutput: {
      hookEventName: "PreToolUse",
      permissionDecision: verdict,
      permissionDecisionReason: reason,
    },
  };
}
