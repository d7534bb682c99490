import type { Overrun } from "@/lib/core/gate/order";
import type { Rejection } from "@/lib/core/gate/rejections";
import { LIMITS, TIMES } from "@/lib/core/limits";
import type { Assessment } from "@/lib/core/risk/types";
import type { AgentActor } from "@/lib/services/auth/actor";
import { gateDb } from "@/lib/services/db/client";
import type { VersionedPolicy } from "@/lib/services/policies";
import type { Companion } from "../../undo/prepare";

/** What the database knows that bears on one proposal. */
export interface Standing {
  tokenLive: boolean;
  policyVersion: number;
  frozen: boolean;
  frozenAlone: boolean;
  /** Read only for a change. */
  companion: Companion | null;
  /** The action that this idempotency key already made. */
  earlier: { id: string; requestDigest: string } | null;
  rejections: Rejection[];
  unfinishedTwin: boolean;
  overRate?: Overrun;
  /** So far over its rate that a blocked call is only counted. */
  isFlooding?: boolean;
}

interface Counts {
  calls: number | null;
  changes: number | null;
  secondsLeft: number | null;
}

/**
 * One statement, which also counts the call. It alone commits without waiting for the disk: a counter locked
 * through a flush would cap an agent at one call per flush, and a crash loses only a moment's count.
 *
 * The lookups of `earlier` and `rejections` ask for an order that only the right index has. On a small table the
 * planner finds the agent's or the state's index as cheap, and that plan would then read their whole past for each call.
 */
export async function readStanding(
  agent: AgentActor,
  call: { digest: string; idempotencyKey: string | null; assessment: Assessment },
  { version, policy }: VersionedPolicy,
): Promise<Standing> {
  const isChange = !call.assessment.readOnly && !call.assessment.blockedBy;
  const [row] = await gateDb.$queryRaw<[Standing & Counts]>`
    WITH gate AS (
      SELECT "policyVersion", coalesce(i."frozenAt", a."frozenAt") IS NOT NULL AS frozen,
        i."frozenAt" IS NULL AND a."frozenAt" IS NOT NULL AS "frozenAlone",
        EXISTS (SELECT FROM "Token" WHERE id = ${agent.tokenId}::uuid AND "revokedAt" IS NULL) AS "tokenLive",
        (SELECT jsonb_build_object('id', id, 'requestDigest', "requestDigest") FROM "Action"
          WHERE "agentId" = ${agent.id}::uuid AND "idempotencyKey" BETWEEN ${call.idempotencyKey} AND ${call.idempotencyKey}
          ORDER BY "idempotencyKey" LIMIT 1) AS earlier
      FROM "Instance" i, "Agent" a WHERE a.id = ${agent.id}::uuid
    ), counted AS (
      INSERT INTO "RateWindow" AS w ("agentId", "startedAt", calls, changes)
      SELECT ${agent.id}::uuid, now(), 1, ${Number(isChange)}::int FROM gate
      WHERE "tokenLive" AND earlier IS NULL AND "policyVersion" = ${version}
      ON CONFLICT ("agentId") DO UPDATE SET ("startedAt", calls, changes) = (
        SELECT CASE WHEN open THEN w."startedAt" ELSE now() END, CASE WHEN open THEN w.calls ELSE 0 END + 1,
          CASE WHEN open THEN w.changes ELSE 0 END + excluded.changes
        -- A window that starts in the future is from before the clock was set back.
        FROM (SELECT w."startedAt" BETWEEN now() - interval '1 minute' AND clock_timestamp() + interval '1 second' AS open) still)
      RETURNING calls, changes, ceil(extract(epoch FROM "startedAt" + interval '1 minute' - now()))::int AS "secondsLeft"
    )
    SELECT gate.*, counted.*, set_config('synchronous_commit', 'off', true),
      (SELECT coalesce(jsonb_agg(jsonb_build_object('id', a.id, 'identical', a.digest = ${call.digest},
          'subjects', a.subjects, 'headline', a.headline, 'by', p.name, 'reason', a.reason) ORDER BY a."dueAt" DESC), '[]')
        FROM (SELECT * FROM "Action" WHERE state = 'rejected' AND "dueAt" > now() ORDER BY "dueAt" OFFSET 0) a
        JOIN "Person" p ON p.id = a."deciderId" WHERE a."agentId" = ${agent.id}::uuid) AS rejections,
      ${isChange}::boolean AND coalesce((SELECT state IN ('released', 'unknown') FROM "Action"
        WHERE digest = ${call.digest} AND "createdAt" > now() - interval '1 day'
          AND state IN ('released', 'unknown', 'settled', 'failed')
        ORDER BY "createdAt" DESC LIMIT 1), false) AS "unfinishedTwin",
      (SELECT jsonb_build_object('hostId', h.id, 'profileId', p.id,
          'online', coalesce(abs(extract(epoch FROM now() - h."lastSeenAt")) < ${TIMES.agentSilence}::int, false))
        FROM "Profile" p JOIN "Host" h ON h.id = p."hostId" WHERE ${isChange}::boolean AND p."agentId" = ${agent.id}::uuid
        ORDER BY h."lastSeenAt" DESC NULLS LAST LIMIT 1) AS companion
    FROM gate LEFT JOIN counted ON true`;

  const { callsPerMinute, changesPerMinute } = policy.rateLimit;
  const retryAfter = Math.min(60, Math.max(1, row.secondsLeft ?? 1));
  const over = (limit: string): Overrun => ({
    reason: `This agent is over its limit of ${limit} a minute. Try again in ${retryAfter} s.`,
    retryAfter,
  });
  const excess = (row.calls ?? 0) - callsPerMinute;
  if (excess > 0) {
    const isFlooding = excess > LIMITS.recordedCallsOverRate;
    return { ...row, overRate: over(`${callsPerMinute} calls`), isFlooding };
  }
  if (isChange && (row.changes ?? 0) > changesPerMinute)
    return { ...row, overRate: over(`${changesPerMinute} changes`) };
  return row;
}
