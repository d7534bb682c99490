import type { Authority } from "@/lib/core/history/decision";
import { HOLD_SCORE } from "@/lib/core/risk/types";
import { requireAbility, type Actor } from "@/lib/services/auth/actor";
import { planAfresh } from "@/lib/services/db/plan-afresh";
import { catchUp } from "./catch-up";
import { during } from "./filtering";
import { RAN_WITH_NO_PERSON } from "./list";
import { periodAsFilter, readPeriod } from "./period";

export interface AuthorityRow extends Authority {
  actions: number;
  /** Those that scored enough to be held. */
  risky: number;
  lastAt: string;
  grantId: string | null;
  /** The person who made the grant, or who wrote the policy's version. */
  authorisedBy: string | null;
  /** Null for a grant, whose authority is its own. */
  policyVersion: number | null;
}

export interface Unattended {
  period: { from: string; to: string };
  authorities: AuthorityRow[];
  /** Calls that ran on nobody's authority, and commands that Hermes's own model approved. */
  undecided: number;
  approvedByHermesModel: number;
}

/** What ran with no person involved, by the authority that let it run. The risky come first. */
export async function readUnattended(actor: Actor, input: unknown = {}): Promise<Unattended> {
  requireAbility(actor, "read");
  const period = await readPeriod(input);
  await catchUp();
  return planAfresh(async (tx) => {
    const rows = await tx.$queryRaw<(Omit<AuthorityRow, "lastAt"> & { lastAt: Date })[]>`
      SELECT ran.*, coalesce(g.name, ran."deciderModel") AS "deciderName", coalesce(g."createdBy", p.author) AS "authorisedBy"
      FROM (
        SELECT "deciderKind", rule, "grantId", "deciderModel", CASE WHEN "grantId" IS NULL THEN "policyVersion" END AS "policyVersion",
          count(*)::int AS actions, (count(*) FILTER (WHERE score >= ${HOLD_SCORE}))::int AS risky, max("createdAt") AS "lastAt"
        FROM "Action" a WHERE ${RAN_WITH_NO_PERSON} AND ${during('"createdAt"', "id", period)} GROUP BY 1, 2, 3, 4, 5
      ) ran LEFT JOIN "Grant" g ON g.id = "grantId" LEFT JOIN "PolicyVersion" p ON p.version = ran."policyVersion"
      ORDER BY risky DESC, actions DESC, "lastAt" DESC`;
    const count = (type: string): Promise<number> =>
      tx.eventIndex.count({ where: { type, at: { gte: period.from, lt: period.to } } });
    return {
      period: periodAsFilter(period),
      authorities: rows.map((row) => ({ ...row, lastAt: row.lastAt.toISOString() })),
      undecided: await count("gap.ran_undecided"),
      approvedByHermesModel: await count("hermes.model_approved"),
    };
  });
}
