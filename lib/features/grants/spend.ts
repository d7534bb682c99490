import type { Proposal } from "@/lib/core/api/actions";
import { compileCoverage, readCandidate, type CallToCover } from "@/lib/core/grants/cover";
import { reachesCaller } from "@/lib/core/grants/scope";
import type { Assessment } from "@/lib/core/risk/types";
import { recordEvent } from "@/lib/services/audit/record";
import { SYSTEM, type AgentActor } from "@/lib/services/auth/actor";
import { config } from "@/lib/services/config";
import type { Tx } from "@/lib/services/db/client";
import { likelyPolicy } from "@/lib/services/policies";
import { liveGrants } from "./live";

export interface AssessedCall {
  agent: AgentActor;
  proposal: Proposal;
  assessment: Assessment;
  /** Equal for identical calls by one agent. */
  digest: string;
  stateDigest: string | null;
  scriptsDigest: string | null;
}

/** A live grant that covers the whole call. The gate asks only about a call that a low score would not release. */
export async function findGrant(call: AssessedCall): Promise<{ id: string; name: string } | undefined> {
  const { agent, proposal, assessment } = call;
  if (assessment.blockedBy || assessment.failed) return undefined;
  const grants = await liveGrants(agent.id);
  const { policy } = await likelyPolicy();
  let candidate: CallToCover | undefined;
  const found = grants.find((grant) => {
    if (!reachesCaller(grant, { ...proposal, agentId: agent.id })) return false;
    if (grant.digest !== null) return grant.digest === call.digest && grant.stateDigest === call.stateDigest;
    return compileCoverage(grant)((candidate ??= readCandidate(proposal, policy, config.dataFolder)));
  });
  return found && { id: found.id, name: found.name };
}

/** Counts one use, in the transaction that releases the call. False if it has ended since it was found. */
export async function spendGrant(tx: Tx, grantId: string): Promise<boolean> {
  const [spent] = await tx.$queryRaw<{ uses: number; maxUses: number | null }[]>`
    UPDATE "Grant" SET uses = uses + 1, "lastUsedAt" = now()
    WHERE id = ${grantId}::uuid AND "expiresAt" > clock_timestamp() AND "revokedAt" IS NULL
      AND ("maxUses" IS NULL OR uses < "maxUses")
    RETURNING uses, "maxUses"`;
  if (spent && spent.uses === spent.maxUses)
    await recordEvent(tx, {
      type: "grant.used_up",
      actor: SYSTEM,
      facts: { grant: grantId, uses: spent.uses },
    });
  return spent !== undefined;
}
