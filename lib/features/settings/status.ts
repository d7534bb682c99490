import { onlyOwnInbox, routedTo } from "@/lib/actions/routing";
import { DAY_SECONDS, secondsAfter } from "@/lib/core/time";
import { requireAbility, type Actor } from "@/lib/services/auth/actor";
import { config } from "@/lib/services/config";
import { databaseNow, db } from "@/lib/services/db/client";
import type { Instance } from "@/lib/services/db/generated/client";
import { onChange } from "@/lib/services/db/signals";
import { policyAt } from "@/lib/services/policies";
import { openAlertsFor } from "../alerts/list";
import { MISSED } from "../history/list";

export interface Freeze {
  at: string;
  /** Null for the freeze that a restore sets. */
  by: string | null;
  reason: string | null;
}

function toFreeze({
  frozenAt,
  frozenBy,
  frozenReason,
}: Pick<Instance, "frozenAt" | "frozenBy" | "frozenReason">): Freeze {
  return { at: frozenAt!.toISOString(), by: frozenBy, reason: frozenReason };
}

/** What every page shows in its frame. */
export interface Status {
  now: string;
  waiting: number;
  missedToday: number;
  alerts: number;
  staged: number;
  frozen: Freeze | null;
  /** Those that are frozen by themselves. */
  frozenAgents: (Freeze & { id: string; name: string })[];
  /** When the backup was taken, from a restore until an admin confirms who has access. */
  restoredFrom: string | null;
  undoSeconds: number;
  demo: boolean;
}

export async function readStatus(actor: Actor): Promise<Status> {
  requireAbility(actor, "read");
  const now = await databaseNow();
  const [instance, frozenAgents, waiting, missedToday, alerts, staged] = await Promise.all([
    db().instance.findFirstOrThrow(),
    db().agent.findMany({ where: { frozenAt: { not: null } }, orderBy: { name: "asc" } }),
    db().action.count({
      where: { state: "held", dueAt: { gt: now }, ...(onlyOwnInbox(actor) && routedTo(actor)) },
    }),
    db().action.count({ where: { ...MISSED, expiresAt: { gt: secondsAfter(now, -DAY_SECONDS) } } }),
    db().alert.count({ where: openAlertsFor(actor) }),
    db().action.count({ where: { state: "held", kind: "staged_write" } }),
  ]);
  return {
    now: now.toISOString(),
    waiting,
    missedToday,
    alerts,
    staged,
    frozen: instance.frozenAt && toFreeze(instance),
    frozenAgents: frozenAgents.map((agent) => ({ id: agent.id, name: agent.name, ...toFreeze(agent) })),
    restoredFrom: instance.restoredFrom?.toISOString() ?? null,
    undoSeconds: (await policyAt(instance.policyVersion)).policy.undoSeconds,
    demo: config.demo,
  };
}

/** Calls back when anything that a page shows may have changed. Returns the way to stop. */
export function watchChanges(actor: Actor, onSignal: () => void): () => void {
  requireAbility(actor, "read");
  return onChange(onSignal);
}
