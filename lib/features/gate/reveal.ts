import { whyNotTheirs } from "@/lib/actions/routing";
import { withAction } from "@/lib/actions/transition";
import { Refusal } from "@/lib/core/refusal";
import type { ToolArgs } from "@/lib/core/risk/types";
import { makeVisible, oneLine } from "@/lib/core/text/escape";
import { recordEvent } from "@/lib/services/audit/record";
import { requireAbility, type Actor } from "@/lib/services/auth/actor";
import { unsealJson } from "@/lib/services/keys";

/** Shows the arguments of a held call unmasked, to someone who may decide it, and records that. */
export async function revealArguments(actor: Actor, id: string): Promise<{ name: string; value: string }[]> {
  requireAbility(actor, "decide");
  return withAction(id, async ({ tx, action }) => {
    const notTheirs = whyNotTheirs(actor, action);
    if (notTheirs) return notTheirs;
    if (action.state !== "held" || !action.sealedArgs)
      return new Refusal("conflict", "Masked text is kept only while an action waits for a decision.");
    await recordEvent(tx, { type: "action.revealed", actor, actionId: id });
    return Object.entries(unsealJson<ToolArgs>(action.sealedArgs, id)).map(([name, value]) => ({
      name: oneLine(name),
      value: makeVisible(typeof value === "string" ? value : JSON.stringify(value, null, 2)),
    }));
  });
}
