import { claimSchema, type Claim, type WireAction } from "@/lib/core/api/actions";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { assess } from "@/lib/core/risk/assess";
import { requireAgent, SYSTEM, type Actor } from "@/lib/services/auth/actor";
import { config } from "@/lib/services/config";
import type { Action } from "@/lib/services/db/generated/client";
import { policyAt } from "@/lib/services/policies";
import { currentPage, followPage } from "./browser-page";
import { callDigest } from "./digests";
import { loadShown } from "./shown";
import { move, withOwnAction, type Locked } from "./transition";
import { wireAction } from "./wire";

/** Spends an approval. Returning, and only returning, means that the agent may run the call. */
export async function claimAction(
  agent: Actor,
  id: string,
  input: unknown,
  idempotencyKey: string | null = null,
): Promise<WireAction> {
  requireAgent(agent);
  const claim = parseOrRefuse(claimSchema, input);
  const digest = callDigest(agent.id, claim);

  await withOwnAction(agent, id, async (locked) => {
    const { tx, action } = locked;
    const { frozenAt, policyVersion } = await tx.instance.findFirstOrThrow();
    const isRetry = idempotencyKey !== null && action.claimKey === idempotencyKey && action.digest === digest;
    if (isRetry && action.state === "released" && !frozenAt) return;
    if (action.state !== "approved") return notClaimable(action);

    if (action.digest !== digest) {
      await move(locked, "cancelled", {
        actor: agent,
        reason: "The call or its directory changed after it was approved, so nothing ran.",
        alert: {
          key: `changed claim ${id}`,
          message: `${agent.name} tried to run something other than what was approved.`,
        },
      });
      return notClaimable(locked.action);
    }
    const obstacle = frozenAt ? "The console is frozen." : await forbiddenSince(locked, claim, policyVersion);
    if (obstacle) {
      await move(locked, "cancelled", { actor: SYSTEM, reason: `${obstacle} Nothing ran.` });
      return notClaimable(locked.action);
    }
    await move(locked, "claimed", { actor: agent, set: { claimKey: idempotencyKey }, facts: { digest } });
    await followPage(tx, action, claim.args);
  });
  return wireAction(id);
}

/** No approval outlasts a new deny rule, or the browser moving onto a boundary's page. */
async function forbiddenSince(
  { tx, action }: Locked,
  claim: Claim,
  policyVersion: number,
): Promise<string | undefined> {
  const { home, agentHome, backend, context, page: pageShown } = (await loadShown([action], tx))(action.id);
  const page = await currentPage(action, tx);
  if (page !== pageShown) return "The browser moved to another site after this was proposed.";
  if (policyVersion === action.policyVersion) return undefined;
  const { policy } = await policyAt(policyVersion, tx);
  const call = { ...claim, home, agentHome, backend, context };
  const { blockedBy } = assess(call, policy, { dataFolder: config.dataFolder, page });
  return blockedBy && `The policy changed and now forbids this. ${blockedBy.reason}`;
}

function notClaimable({ state, reason, verdict }: Action): Refusal {
  const refuse = (message: string): Refusal => new Refusal("conflict", message, { state });
  if (verdict !== "hold")
    return refuse("This action never waited for a person, so it has no approval to claim.");
  if (state === "held") return refuse("Nobody has approved this yet.");
  if (state === "rejected") return refuse("This action was rejected.");
  if ((state === "expired" || state === "cancelled") && reason) return refuse(reason);
  return refuse("This approval has already been used.");
}
