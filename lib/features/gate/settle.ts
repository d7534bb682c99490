import { outcomeSchema, type WireAction } from "@/lib/core/api/actions";
import { nextState } from "@/lib/core/gate/lifecycle";
import { DEFAULT_POLICY } from "@/lib/core/policy";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { assess } from "@/lib/core/risk/assess";
import type { ToolArgs } from "@/lib/core/risk/types";
import { maskText } from "@/lib/core/text/mask";
import { readableResult } from "@/lib/core/gate/result";
import { recordEvent } from "@/lib/services/audit/record";
import { requireAgent, type Actor, type AgentActor } from "@/lib/services/auth/actor";
import { noteStaging } from "../staged/origin";
import { followPage } from "./browser-page";
import { looseDigest } from "./digests";
import { move, withOwnAction, type Locked } from "./transition";
import { wireAction } from "./wire";

const KEPT_CHARACTERS = 4000;
const NEVER_RELEASED = new Set(["held", "blocked", "approved", "rejected", "expired", "cancelled"]);

export async function settleAction(agent: Actor, id: string, input: unknown): Promise<WireAction> {
  requireAgent(agent);
  const { status, result, args } = parseOrRefuse(outcomeSchema, input);
  const via = status === "ok" ? "settled" : "failed";

  await withOwnAction(agent, id, async (locked) => {
    const { tx, action } = locked;
    const { state } = action;
    if (state === via) return;
    if (!nextState(state, via)) {
      if (!NEVER_RELEASED.has(state))
        return new Refusal("conflict", "This action already has another outcome.", { state });
      await noteDiscrepancy(agent, locked, "ran_unreleased", { status });
      return new Refusal("conflict", "This action was never released, so it can have no outcome.", { state });
    }

    await move(locked, via, {
      actor: agent,
      content: action.keepsResult && result !== undefined ? { result: excerpt(result) } : undefined,
    });
    await followPage(tx, action, args ?? {}, result);
    await noteStaging(agent, locked, result);
    if (args && looseDigest(args) !== action.looseDigest) {
      await noteDiscrepancy(agent, locked, "arguments_differed", { result: maskedCall(action.tool, args) });
    }
  });
  return wireAction(id);
}

const DISCREPANCIES = {
  ran_unreleased: "reports an outcome, though it was never released. It may have run.",
  arguments_differed: "ran it with arguments other than those released.",
};

/** The state stays what the gate decided, and the action says beside it what the agent reported. */
async function noteDiscrepancy(
  agent: AgentActor,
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

function maskedCall(tool: string, args: ToolArgs): string {
  return assess({ tool, args }, DEFAULT_POLICY).display;
}

/** Masked before it is cut, or the cut could leave half of a secret that no longer looks like one. */
function excerpt(result: unknown): string {
  const masked = maskText(readableResult(result));
  return masked.length > KEPT_CHARACTERS ? `${masked.slice(0, KEPT_CHARACTERS).toWellFormed()}…` : masked;
}
