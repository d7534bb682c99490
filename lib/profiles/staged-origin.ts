import type { Locked } from "@/lib/actions/transition";
import { recordEvent } from "@/lib/services/audit/record";
import type { AgentActor } from "@/lib/services/auth/actor";

const STAGING_TOOLS = new Set(["skill_manage", "memory"]);

export function canBeStaged(tool: string): boolean {
  return STAGING_TOOLS.has(tool);
}

function pendingIdIn(result: unknown): string | undefined {
  const text = typeof result === "string" ? result : JSON.stringify(result ?? null);
  return /"pending_id"\s*:\s*"([\w-]{1,64})"/.exec(text)?.[1];
}

/** Links a record to the call that staged it, and raises an alert if a call that promised to stage did not. */
export async function noteStaging(agent: AgentActor, { tx, action }: Locked, result: unknown): Promise<void> {
  if (!canBeStaged(action.tool) || action.state !== "settled") return;
  const recordId = pendingIdIn(result);
  if (recordId) {
    const data = { agentId: agent.id, recordId, actionId: action.id, session: action.session };
    await tx.stagedOrigin.createMany({ data, skipDuplicates: true });
    // The companion may have reported the record first.
    const where = { agentId: agent.id, state: "held", session: null, staged: { recordId } } as const;
    await tx.action.updateMany({ where, data: { session: action.session } });
  } else if (action.rule === "will_stage") {
    await recordEvent(tx, {
      type: "action.not_staged",
      actor: agent,
      actionId: action.id,
      alert: {
        key: `not staged ${action.id}`,
        message: `${agent.name} was to stage “${action.headline}” for review, and reported no staged record.`,
      },
    });
  }
}
