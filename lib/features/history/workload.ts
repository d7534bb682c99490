import type { HistoryRow } from "@/lib/core/api/history";
import { QUICK_SECONDS } from "@/lib/core/history/decision";
import { Refusal } from "@/lib/core/refusal";
import { requireAbility, type Actor } from "@/lib/services/auth/actor";
import { Prisma } from "@/lib/services/db/generated/client";
import { planAfresh } from "@/lib/services/db/plan-afresh";
import { catchUp } from "./catch-up";
import { during } from "./filtering";
import { periodAsFilter, readPeriod } from "./period";
import { readRows } from "./rows";

const LISTED = 8;
const LONGEST_DAYS = 366;

interface Prompts {
  prompts: number;
  approved: number;
  rejected: number;
  /** Nobody answered. An approval that the agent never used is not one of them. */
  expired: number;
  medianSeconds: number | null;
  /** Nine in ten decisions took no longer. */
  slowSeconds: number | null;
}

export interface Workload extends Prompts {
  period: { from: string; to: string };
  /** Every UTC day from the period's first action until today or its end. */
  days: { day: string; prompts: number }[];
  calls: number;
  undoable: number;
  undone: number;
  rules: { rule: string; prompts: number; approved: number }[];
  quick: number;
  latestQuick: { action: HistoryRow; seconds: number }[];
}

/** Whether the gate asks people too often, and whether they read what they approve. */
export async function readWorkload(actor: Actor, input: unknown = {}): Promise<Workload> {
  requireAbility(actor, "read");
  const period = await readPeriod(input);
  if (period.to.getTime() - period.from.getTime() > LONGEST_DAYS * 86_400_000)
    throw new Refusal("invalid", `The period can be at most ${LONGEST_DAYS} days long.`);
  await catchUp();
  const calls = Prisma.sql`kind = 'tool_call' AND ${during('"createdAt"', "id", period)}`;
  const prompts = Prisma.sql`(
    SELECT id, rule, state, "createdAt", "holdEndedAt", "deciderKind", "deciderKind" IS NOT NULL AND state <> 'rejected' AS approved
    FROM "Action" WHERE verdict = 'hold' AND ${calls}) prompts`;

  const { quick, ...figures } = await planAfresh(async (tx) => {
    const [totals] = await tx.$queryRaw<[Prompts]>`
      SELECT count(*)::int AS prompts, (count(*) FILTER (WHERE approved))::int AS approved,
        (count(*) FILTER (WHERE state = 'rejected'))::int AS rejected,
        (count(*) FILTER (WHERE state = 'expired' AND NOT approved))::int AS expired,
        percentile_cont(0.5) WITHIN GROUP (ORDER BY took) AS "medianSeconds",
        percentile_disc(0.9) WITHIN GROUP (ORDER BY took) AS "slowSeconds"
      FROM ${prompts}, LATERAL (SELECT CASE WHEN "deciderKind" IS NOT NULL
        THEN extract(epoch FROM "holdEndedAt" - "createdAt")::float8 END AS took) timing`;
    const [undos] = await tx.$queryRaw<[Pick<Workload, "calls" | "undoable" | "undone">]>`
      SELECT count(*)::int AS calls, (count(*) FILTER (WHERE state = 'undone'))::int AS undone,
        (count(*) FILTER (WHERE state IN ('reversing', 'undone') OR (state IN ('settled', 'failed') AND "undoExtent" <> 'none')))::int AS undoable
      FROM "Action" WHERE ${calls}`;
    const days = await tx.$queryRaw<Workload["days"]>`
      SELECT to_char(day, 'YYYY-MM-DD') AS day, coalesce(counted.prompts, 0) AS prompts
      FROM generate_series((SELECT date_trunc('day', min("createdAt")) FROM "Action" WHERE ${calls}),
        least(now(), ${period.to}::timestamptz - interval '1 millisecond'), '1 day') AS day
      LEFT JOIN (SELECT date_trunc('day', "createdAt") AS day, count(*)::int AS prompts FROM ${prompts} GROUP BY 1) counted USING (day)
      ORDER BY 1`;
    const rules = await tx.$queryRaw<Workload["rules"]>`
      SELECT cause AS rule, count(*)::int AS prompts, (count(*) FILTER (WHERE approved))::int AS approved
      FROM ${prompts} LEFT JOIN "ActionIndex" ON "actionId" = id,
        unnest(CASE WHEN cardinality(rules) > 0 THEN rules ELSE ARRAY[rule] END) AS cause
      GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT ${LISTED}`;
    // Counted from the person's previous decision too, or tapping through a queue would look like long thought.
    const quick = await tx.$queryRaw<{ id: string; seconds: number; total: number }[]>`
      SELECT id, seconds, (count(*) OVER ())::int AS total FROM (
        SELECT *, extract(epoch FROM at - greatest("createdAt",
          lag(at) OVER (PARTITION BY "personId" ORDER BY at)))::float8 AS seconds
        FROM ${prompts} JOIN "Decision" ON "actionId" = id
      ) decided WHERE approves AND seconds < ${QUICK_SECONDS} ORDER BY at DESC LIMIT ${LISTED}`;
    return { ...totals, ...undos, days, rules, quick };
  });
  const actions = await readRows(quick.map(({ id }) => id));
  return {
    ...figures,
    period: periodAsFilter(period),
    quick: quick[0]?.total ?? 0,
    latestQuick: actions.map((action, index) => ({ action, seconds: quick[index]!.seconds })),
  };
}
