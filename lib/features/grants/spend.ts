import type { Proposal } from "@/lib/core/api/actions";
import type { Evidence } from "@/lib/core/evidence/topics";
import { compileCoverage, readCandidate, type CallToCover } from "@/lib/core/grants/cover";
import { isOrdinary } from "@/lib/core/grants/same-kind";
import { type GrantKind, reachesCaller } from "@/lib/core/grants/scope";
import {
  coversScripts,
  isLinkedToGuarded,
  scriptsKeepLimits,
  type ScriptsRun,
} from "@/lib/core/grants/evidence";
import type { Assessment } from "@/lib/core/risk/types";
import { recordEvent } from "@/lib/services/audit/record";
import { SYSTEM, type AgentActor } from "@/lib/services/auth/actor";
import { config } from "@/lib/services/config";
import type { Tx } from "@/lib/services/db/client";
import type { Grant } from "@/lib/services/db/generated/client";
import { likelyPolicy } from "@/lib/services/policies";
import { liveGrants } from "./live";
import { wasApproved } from "./reviewed";

export interface AssessedCall {
  agent: AgentActor;
  proposal: Proposal;
  assessment: Assessment;
  /** Equal for identical calls by one agent. */
  digest: string;
  stateDigest: string | null;
  scriptsDigest: string | null;
  scriptsRun?: ScriptsRun;
  evidence?: Evidence;
}

/** A live grant that covers the whole call. The gate asks only about a call that a low score would not release. */
export async function findGrant(call: AssessedCall): Promise<{ id: string; name: string } | undefined> {
  const { agent, proposal, assessment, scriptsRun, evidence } = call;
  if (assessment.blockedBy || assessment.failed) return undefined;
  const grants = await liveGrants(agent.id);
  const { policy } = await likelyPolicy();
  let candidate: CallToCover | undefined;
  async function covers(grant: Grant): Promise<boolean> {
    if (!reachesCaller(grant, { ...proposal, agentId: agent.id })) return false;
    const isReviewed = coversScripts(grant, scriptsRun);
    if (grant.digest !== null)
      return grant.digest === call.digest && grant.stateDigest === call.stateDigest && isReviewed;
    candidate ??= readCandidate(proposal, policy, config.dataFolder);
    if (!compileCoverage(grant)(candidate) || (evidence && isLinkedToGuarded(candidate, evidence)))
      return false;
    if (grant.kind) return isOrdinary(grant.kind as GrantKind, candidate, assessment.findings, evidence);
    if (!scriptsRun || grant.pattern === null) return true;
    if (grant.scripts === "any") return scriptsKeepLimits(grant, candidate, evidence);
    return isReviewed || (scriptsRun.digest !== null && wasApproved(grant, scriptsRun.digest));
  }
  for (const grant of grants) if (await covers(grant)) return { id: grant.id, name: grant.name };
  return undefined;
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
