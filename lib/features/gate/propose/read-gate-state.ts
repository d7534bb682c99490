import type { Overrun } from "@/lib/core/gate/order";
import type { Rejection } from "@/lib/core/gate/rejections";
import { LIMITS, TIMES } from "@/lib/core/limits";
import { merged } from "@/lib/core/merged";
import type { Policy } from "@/lib/core/policy";
import type { AgentActor } from "@/lib/services/auth/actor";
import { gateDb } from "@/lib/services/db/client";
import { Prisma } from "@/lib/services/db/generated/client";
import type { VersionedPolicy } from "@/lib/services/policies";
import type { AssessedCall } from "../../grants/spend";
import type { Companion } from "../../undo/prepare";
import { countCall, earlierAction, isTokenLive, liveRejections } from "./gate-sql";

/** What the database knows that bears on one proposal. */
export interface GateState {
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
  /** Not read, and the call not counted. The write does both. */
  isAssumed?: boolean;
}

/** The agent's present minute. All are null if the call was not counted. */
type Counts = Record<"calls" | "changes" | "secondsLeft", number | null>;

/**
 * One statement, which also counts the call. It alone commits without waiting for the disk: a counter locked
 * through a flush would cap an agent at one call per flush, and a crash loses only a moment's count.
 */
export async function readGateState(
  agent: AgentActor,
  call: Omit<AssessedCall, "stateDigest"> & { idempotencyKey: string | null },
  { version, policy }: VersionedPolicy,
): Promise<GateState> {
  const { digest, scriptsDigest, idempotencyKey: key, assessment } = call;
  const isChange = !assessment.readOnly && !assessment.blockedBy;
  // A retry is not counted, nor is a call that will be judged again by a newer policy.
  const ifNew = Prisma.sql`FROM gate WHERE "tokenLive" AND earlier IS NULL AND "policyVersion" = ${version}`;
  const [row] = await gateDb.$queryRaw<[GateState & Counts]>`
    WITH earlier AS (${earlierAction(agent, key)}), gate AS (
      SELECT "policyVersion", (SELECT row_to_json(earlier) FROM earlier) AS earlier,
        coalesce(i."frozenAt", a."frozenAt") IS NOT NULL AS frozen,
        i."frozenAt" IS NULL AND a."frozenAt" IS NOT NULL AS "frozenAlone",
        ${isTokenLive(agent)} AS "tokenLive"
      FROM "Instance" i, "Agent" a WHERE a.id = ${agent.id}::uuid
    ), counted AS (
      ${countCall(agent, isChange, ifNew)}
      RETURNING calls, changes, ceil(extract(epoch FROM "startedAt" + interval '1 minute' - now()))::int AS "secondsLeft"
    ), rejected AS (
      -- With a script that is known to have changed, it is another call.
      SELECT id, digest = ${digest} AND ("scriptsDigest" <> ${scriptsDigest}::text) IS NOT TRUE AS identical, subjects, headline, reason,
        (SELECT (SELECT name FROM "Person" WHERE id = "personId") FROM "Decision" WHERE "actionId" = a.id AND NOT approves) AS by
      ${liveRejections(agent)}
    ), twin AS (
      -- The last identical call that was let go.
      SELECT "endedAt" FROM "Action"
      WHERE digest = ${digest} AND "createdAt" > now() - interval '1 day' AND state IN ('released', 'unknown', 'settled', 'failed')
      ORDER BY "createdAt" DESC LIMIT 1
    ), companion AS (
      SELECT h.id AS "hostId", p.id AS "profileId",
        coalesce(abs(extract(epoch FROM now() - h."lastSeenAt")) < ${TIMES.agentSilence}::int, false) AS online
      FROM "Profile" p JOIN "Host" h ON h.id = p."hostId" WHERE ${isChange}::boolean AND p."agentId" = ${agent.id}::uuid
      ORDER BY h."lastSeenAt" DESC NULLS LAST LIMIT 1
    )
    SELECT gate.*, counted.*, set_config('synchronous_commit', 'off', true),
      (SELECT coalesce(json_agg(rejected), '[]') FROM rejected) AS rejections,
      ${isChange}::boolean AND EXISTS (SELECT FROM twin WHERE "endedAt" IS NULL) AS "unfinishedTwin",
      (SELECT row_to_json(companion) FROM companion) AS companion
    FROM gate LEFT JOIN counted ON true`;
  // The adapter knows at once what the console would learn only from a long silence.
  const companion =
    call.proposal.companionDown && row.companion
      ? { ...row.companion, online: false, cannotStart: true }
      : row.companion;
  return merged(row, { companion, ...judgeRate(row, isChange, policy.rateLimit) });
}

function judgeRate(
  { calls, changes, secondsLeft }: Counts,
  isChange: boolean,
  { callsPerMinute, changesPerMinute }: Policy["rateLimit"],
): Pick<GateState, "overRate" | "isFlooding"> {
  const retryAfter = Math.min(60, Math.max(1, secondsLeft ?? 1));
  const over = (limit: string): Overrun => ({
    reason: `This agent is over its limit of ${limit} a minute. Try again in ${retryAfter} s.`,
    retryAfter,
  });
  const excess = (calls ?? 0) - callsPerMinute;
  if (excess > 0)
    return { overRate: over(`${callsPerMinute} calls`), isFlooding: excess > LIMITS.recordedCallsOverRate };
  return isChange && (changes ?? 0) > changesPerMinute
    ? { overRate: over(`${changesPerMinute} changes`) }
    : {};
}
