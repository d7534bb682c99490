import { recordEvent } from "@/lib/services/audit/record";
import type { Actor } from "@/lib/services/auth/actor";
import type { Locked } from "./transition";

const DISCREPANCIES = {
  ran_unreleased: "reports an outcome, though it was never released. It may have run.",
  arguments_differed: "ran it with arguments other than those released.",
};

/** The state stays what the gate decided, and the action says beside it what the agent reported. */
export async function noteDiscrepancy(
  agent: Actor,
  { tx, action }: Locked,
  kind: keyof typeof DISCREPANCIES,
  content: object,
): Promise<void> {
  const told = DISCREPANCIES[kind];
  await tx.action.updateMany({ where: { id: action.id }, data: { discrepancy: `The agent ${told}` } });
  await recordEvent(tx, {
    type: `action.${kind}`,
    actor: agent,
    actionId: action.id,
    facts: { state: action.state },
    content,
    alert: { key: `${kind} ${action.id}`, message: `“${action.headline}”: ${agent.name} ${told}` },
  });
}
