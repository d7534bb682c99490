import { secondsAfter } from "@/lib/core/time";
import { requireAbility, type Actor } from "@/lib/services/auth/actor";
import { config, type Storage } from "@/lib/services/config";
import { databaseNow, db } from "@/lib/services/db/client";
import { onChange } from "@/lib/services/db/signals";
import { MISSED } from "../history/list";

const DAY_SECONDS = 86_400;

/** What every page shows in its frame. */
export interface Status {
  now: string;
  waiting: number;
  missedToday: number;
  alerts: number;
  staged: number;
  frozen: { at: string; by: string; reason: string | null } | null;
  storage: Storage;
  demo: boolean;
}

export async function readStatus(actor: Actor): Promise<Status> {
  requireAbility(actor, "read");
  const now = await databaseNow();
  const [{ frozenAt, frozenBy, frozenReason }, waiting, missedToday, alerts, staged] = await Promise.all([
    db().instance.findFirstOrThrow(),
    db().action.count({ where: { state: "held", dueAt: { gt: now } } }),
    db().action.count({ where: { ...MISSED, expiresAt: { gt: secondsAfter(now, -DAY_SECONDS) } } }),
    db().alert.count({ where: { openKey: { not: null } } }),
    db().action.count({ where: { state: "held", kind: "staged_write" } }),
  ]);
  return {
    now: now.toISOString(),
    waiting,
    missedToday,
    alerts,
    staged,
    frozen: frozenAt && { at: frozenAt.toISOString(), by: frozenBy!, reason: frozenReason },
    storage: config.storage,
    demo: config.demo,
  };
}

/** Calls back when anything that a page shows may have changed. Returns the way to stop. */
export function watchChanges(actor: Actor, onSignal: () => void): () => void {
  requireAbility(actor, "read");
  return onChange(onSignal);
}

export async function checkHealth(): Promise<void> {
  await db().$queryRaw`SELECT 1`;
}
