import type { AgentActor } from "@/lib/services/auth/actor";
import { Prisma } from "@/lib/services/db/generated/client";
import type { VersionedPolicy } from "@/lib/services/policies";
import { countCall, earlierAction, isTokenLive, liveRejections } from "./gate-sql";
import type { GateState } from "./read-gate-state";

interface JudgedBy extends VersionedPolicy {
  agent: AgentActor;
  digest: string;
  idempotencyKey: string | null;
  gate: Pick<GateState, "frozen" | "isAssumed">;
}

/**
 * The condition of a call's write: the policy's version, the freeze and the token are as it was judged by. If the state
 * was only assumed, the call must also be no retry, not rejected and within the rate, and is then counted.
 */
export function stillAsJudged({
  agent,
  digest,
  idempotencyKey,
  gate,
  version,
  policy,
}: JudgedBy): Prisma.Sql {
  const ifUnchanged = Prisma.sql`
    FROM "Instance" i, "Agent" a
    WHERE i."policyVersion" = ${version}::int AND a.id = ${agent.id}::uuid AND ${isTokenLive(agent)}
      AND (coalesce(i."frozenAt", a."frozenAt") IS NOT NULL) = ${gate.frozen}::boolean`;
  if (!gate.isAssumed) return Prisma.sql`SELECT ${ifUnchanged}`;

  // Not EXISTS, which would drop the order that chooses each index.
  const ifUnhindered = Prisma.sql`${ifUnchanged}
    AND (SELECT id FROM (${earlierAction(agent, idempotencyKey)}) earlier) IS NULL
    AND ${digest} <> ALL (ARRAY(SELECT digest ${liveRejections(agent)}))`;
  return Prisma.sql`
    ${countCall(agent, false, ifUnhindered)} WHERE w.calls < ${policy.rateLimit.callsPerMinute}::int RETURNING 1`;
}
