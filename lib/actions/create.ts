import { merged } from "@/lib/core/merged";
import type { NewEvent } from "@/lib/services/audit/events";
import { eventArgument } from "@/lib/services/audit/record";
import type { RawSql } from "@/lib/services/db/client";
import { Prisma, type Action } from "@/lib/services/db/generated/client";

type Judgement = "verdict" | "score" | "rule" | "policyVersion" | "digest" | "headline";
type Needed = Judgement | "id" | "kind" | "state" | "tool" | "agentId" | "shownLength";
type Times = Pick<Action, "createdAt" | "expiresAt">;

/** A column that is left out is null or empty. */
export type NewAction = Pick<Action, Needed> & Partial<Omit<Action, keyof Times | "dueAt">>;

interface Options {
  /** From now until `expiresAt`, and until `dueAt`. */
  holdSeconds?: number;
  dueSeconds?: number;
  /** A statement that gives one row if the action may be written, and otherwise none. */
  onlyIf?: Prisma.Sql;
}

/** The row as `jsonb` takes it: with bytes in hex, and no half of a surrogate pair. */
function rowAsJson(action: NewAction): string {
  const empty = { looseDigest: action.digest, subjects: [], approverIds: [], keepsResult: false, repeats: 0 };
  return JSON.stringify(merged(empty, action), function (this: Record<string, unknown>, column) {
    const value = this[column];
    if (value instanceof Uint8Array) return `\\x${Buffer.from(value).toString("hex")}`;
    return typeof value === "string" ? value.toWellFormed() : value;
  });
}

/**
 * Creates an action of any kind, with its `action.proposed` event, whose content is what was shown. It is one statement,
 * so it can run on `gateDb`. Writes and returns nothing if `onlyIf` fails, or another request took the idempotency key.
 */
export async function createAction(
  tx: RawSql,
  action: NewAction,
  event: Pick<NewEvent, "actor" | "facts" | "content" | "quiet">,
  { holdSeconds, dueSeconds, onlyIf = Prisma.sql`SELECT` }: Options = {},
): Promise<Times | undefined> {
  const { id, verdict, score, rule, deciderKind: decider, policyVersion, digest, headline } = action;
  const state = action.stateDigest ?? undefined;
  const scripts = action.scriptsDigest ?? undefined;
  const facts = {
    verdict,
    score,
    rule,
    decider,
    policyVersion,
    digest,
    state,
    scripts,
    headline,
    ...event.facts,
  };
  const proposed = eventArgument(
    merged(event, { id, type: "action.proposed" as const, actionId: id, facts }),
  );
  const countRepeat =
    rule === "rejected_repeat"
      ? Prisma.sql`, repeated AS (UPDATE "Action" SET repeats = repeats + 1 WHERE id = (SELECT "rejectionId" FROM created))`
      : Prisma.empty;

  const [times] = await tx.$queryRaw<Times[]>`
    WITH allowed AS (${onlyIf}), created AS (
      INSERT INTO "Action"
      SELECT * FROM jsonb_populate_record(NULL::"Action", ${rowAsJson(action)}::jsonb || jsonb_build_object(
        'createdAt', statement_timestamp(),
        'expiresAt', statement_timestamp() + make_interval(secs => ${holdSeconds ?? null}::float8),
        'dueAt', statement_timestamp() + make_interval(secs => ${dueSeconds ?? null}::float8)))
      WHERE EXISTS (SELECT FROM allowed)
      ON CONFLICT ("agentId", "idempotencyKey") DO NOTHING
      RETURNING "createdAt", "expiresAt", "rejectionId"
    ) ${countRepeat}
    SELECT "createdAt", "expiresAt", record_event(${proposed}::jsonb) FROM created`;
  return times;
}
