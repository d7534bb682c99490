import { outcomeSchema, type WireAction } from "@/lib/core/api/actions";
import { nextState } from "@/lib/core/gate/lifecycle";
import { DEFAULT_POLICY } from "@/lib/core/policy";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { assess } from "@/lib/core/risk/assess";
import type { ToolArgs } from "@/lib/core/risk/types";
import { maskText } from "@/lib/core/text/mask";
import { recordEvent } from "@/lib/services/audit/record";
import { requireAgent, type Actor, type AgentActor } from "@/lib/services/auth/actor";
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
      if (status === "ok") await alertUnreleased(agent, locked);
      return new Refusal("conflict", "This action was never released, so it can have no outcome.", { state });
    }

    await move(locked, via, {
      actor: agent,
      content: action.keepsResult && result !== undefined ? { result: excerpt(result) } : undefined,
    });
    await followPage(tx, action, args ?? {}, result);
    if (args && looseDigest(args) !== action.looseDigest) {
      await recordEvent(tx, {
        type: "action.arguments_differed",
        actor: agent,
        actionId: id,
        content: { result: maskedCall(action.tool, args) },
        alert: {
          key: `arguments ${id}`,
          message: `${agent.name} ran “${action.headline}” with arguments other than those released.`,
        },
      });
    }
  });
  return wireAction(id);
}

function alertUnreleased(agent: AgentActor, { tx, action }: Locked): Promise<void> {
  return recordEvent(tx, {
    type: "action.ran_unreleased",
    actor: agent,
    actionId: action.id,
    facts: { state: action.state },
    alert: {
      key: `unreleased ${action.id}`,
      message: `${agent.name} says that it ran “${action.headline}”, which was never released.`,
    },
  });
}

function maskedCall(tool: string, args: ToolArgs): string {
  return assess({ tool, args }, DEFAULT_POLICY).display;
}

/** Masked before it is cut, or the cut could leave half of a secret that no longer looks like one. */
function excerpt(result: unknown): string {
  const masked = maskText(typeof result === "string" ? result : JSON.stringify(result));
  return masked.length > KEPT_CHARACTERS ? `${masked.slice(0, KEPT_CHARACTERS).toWellFormed()}…` : masked;
}
