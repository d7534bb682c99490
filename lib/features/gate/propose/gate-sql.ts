// The parts that a call's read and its write share. `earlierAction` and `liveRejections` ask for an order that only the
// right index has. On a small table the planner finds the agent's or the state's index as cheap, and that plan would
// then read their whole past for each call.
import type { AgentActor } from "@/lib/services/auth/actor";
import { Prisma } from "@/lib/services/db/generated/client";

export function isTokenLive({ tokenId }: AgentActor): Prisma.Sql {
  return Prisma.sql`EXISTS (SELECT FROM "Token" WHERE id = ${tokenId}::uuid AND "revokedAt" IS NULL)`;
}

export function earlierAction({ id }: AgentActor, idempotencyKey: string | null): Prisma.Sql {
  return Prisma.sql`
    SELECT id, "requestDigest" FROM "Action"
    WHERE "agentId" = ${id}::uuid AND "idempotencyKey" BETWEEN ${idempotencyKey} AND ${idempotencyKey}
    ORDER BY "idempotencyKey" LIMIT 1`;
}

export function liveRejections({ id }: AgentActor): Prisma.Sql {
  return Prisma.sql`
    FROM "Action" a WHERE state = 'rejected' AND "dueAt" > now() AND "agentId"::text = ${id} ORDER BY "dueAt" DESC`;
}

/** Counts a call in its agent's present minute, the row `w`, if `from` has a row. */
export function countCall({ id }: AgentActor, isChange: boolean, from: Prisma.Sql): Prisma.Sql {
  return Prisma.sql`
    INSERT INTO "RateWindow" AS w ("agentId", "startedAt", calls, changes)
    SELECT ${id}::uuid, now(), 1, ${Number(isChange)}::int ${from}
    ON CONFLICT ("agentId") DO UPDATE SET ("startedAt", calls, changes) = (
      SELECT CASE WHEN open THEN w."startedAt" ELSE now() END,
        CASE WHEN open THEN w.calls ELSE 0 END + 1,
        CASE WHEN open THEN w.changes ELSE 0 END + excluded.changes
      -- A window that starts in the future is from before the clock was set back.
      FROM (SELECT w."startedAt" BETWEEN now() - interval '1 minute' AND clock_timestamp() + interval '1 second' AS open) still)`;
}
