import type { Tx } from "@/lib/services/db/client";
import type { Prisma } from "@/lib/services/db/generated/client";

/** Reads an action's decisions, the latest first. Once people have decided it, that is the one which ended the hold. */
export const DECISIONS = {
  select: { personId: true, person: { select: { name: true } } },
  orderBy: { at: "desc" },
} as const;

export type NamedDecision = Prisma.DecisionGetPayload<typeof DECISIONS>;

export function decisionsOn(tx: Tx, actionId: string): Promise<NamedDecision[]> {
  return tx.decision.findMany({ where: { actionId }, ...DECISIONS });
}
