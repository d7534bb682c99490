import { move, withAction } from "@/lib/actions/transition";
import { TIMES } from "@/lib/core/limits";
import { secondsAfter } from "@/lib/core/time";
import { SYSTEM } from "@/lib/services/auth/actor";
import { db } from "@/lib/services/db/client";
import { STOPPED_WAITING } from "./cancel";

const BATCH = 200;

/** Runs out the timers that nobody is looking at. Any number of replicas may sweep at once. */
export async function sweep(): Promise<void> {
  await beat();
  const due = await db().$queryRaw<{ id: string }[]>`
    (SELECT id FROM "Action" WHERE state IN ('held', 'approved') AND "dueAt" <= now() LIMIT ${BATCH})
    UNION ALL (SELECT id FROM "Action" WHERE state IN ('held', 'approved')
      AND "dueAt" > now() + make_interval(secs => ${TIMES.hold + TIMES.clockSlack}::float8) LIMIT ${BATCH})
    UNION ALL (SELECT id FROM "Action" WHERE state = 'released' AND "dueAt" <= now() LIMIT ${BATCH})`;
  for (const { id } of due) await withAction(id, async () => undefined);

  const silent = await db().$queryRaw<{ id: string }[]>`
    SELECT a.id FROM "Action" a, "Heartbeat" h
    WHERE state = 'held' AND "polledUntil" IS NOT NULL
      AND greatest("polledUntil", h."upSince") <= now() - make_interval(secs => ${TIMES.agentSilence}::float8)
    LIMIT ${BATCH}`;
  for (const { id } of silent) {
    await withAction(id, async (locked) => {
      const { state, polledUntil } = locked.action;
      if (state !== "held" || secondsAfter(polledUntil!, TIMES.agentSilence) > locked.now) return;
      await move(locked, "cancelled", { actor: SYSTEM, reason: STOPPED_WAITING });
    });
  }
}

/** A gap in the beats means that no replica was up, and an agent's silence in that time is not its own. */
async function beat(): Promise<void> {
  await db().$executeRaw`
    INSERT INTO "Heartbeat" AS h (id, "upSince", "beatAt") VALUES (1, now(), now())
    ON CONFLICT (id) DO UPDATE
    SET "beatAt" = now(), "upSince" = CASE WHEN h."beatAt" < now() - interval '8 seconds' THEN now() ELSE least(h."upSince", now()) END
    WHERE h."beatAt" NOT BETWEEN now() - interval '3 seconds' AND clock_timestamp()`;
}
