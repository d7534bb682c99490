import type { WireAction, WireApproval } from "@/lib/core/api/actions";
import { TIMES } from "@/lib/core/limits";
import { lacking, mayDecide, requireAbility, type Actor } from "@/lib/services/auth/actor";
import { databaseNow, db } from "@/lib/services/db/client";
import type { State } from "@/lib/services/db/generated/client";
import { isId } from "@/lib/services/db/ids";
import { onChange } from "@/lib/services/db/signals";
import { readCursor, toPage, type Page } from "@/lib/services/db/pages";
import { stopping } from "@/lib/services/stopping";
import { nonceFor } from "./nonces";
import { loadShown } from "./shown";
import { withAction } from "./transition";
import { noSuchAction, toWire, wireAction, WITH_NAMES } from "./wire";

const SAFETY_POLL_MS = 5000;
const APPROVALS_PAGE = 200;

/** With `seconds`, waits that long while the action is held. It holds no connection meanwhile. */
export async function readAction(
  actor: Actor,
  id: string,
  wait: { seconds: number; signal?: AbortSignal } = { seconds: 0 },
): Promise<WireAction> {
  if (actor.kind !== "agent") requireAbility(actor, "read");
  if (!isId(id)) throw noSuchAction();
  const seconds = Math.min(wait.seconds, TIMES.longPoll);
  const deadline = Date.now() + seconds * 1000;
  const ends = [stopping().signal, ...(wait.signal ? [wait.signal] : [])];

  let wake: () => void = () => undefined;
  const onWake = (): void => wake();
  const unsubscribe = onChange(onWake, id);
  ends.forEach((signal) => signal.addEventListener("abort", onWake));
  try {
    if (actor.kind === "agent") await notePoll(actor.id, id, seconds);
    for (;;) {
      // Armed before the read, so that a change between the read and the wait is not missed.
      const woken = new Promise<void>((resolve) => (wake = resolve));
      const { state, dueInMs } = await currentState(actor, id);
      const remaining = deadline - Date.now();
      if (state !== "held" || remaining <= 0 || ends.some((signal) => signal.aborted)) break;
      const timer = setTimeout(onWake, Math.min(remaining, dueInMs ?? Infinity, SAFETY_POLL_MS));
      await woken;
      clearTimeout(timer);
    }
  } finally {
    unsubscribe();
    ends.forEach((signal) => signal.removeEventListener("abort", onWake));
  }
  if (actor.kind === "agent" && wait.signal?.aborted) await notePoll(actor.id, id, 0);
  return wireAction(id);
}

/** The agent's silence is counted from the end of its poll, and only once it has long-polled. */
async function notePoll(agentId: string, id: string, seconds: number): Promise<void> {
  await db().$executeRaw`
    UPDATE "Action" SET "polledUntil" = now() + make_interval(secs => ${seconds}::float8)
    WHERE id = ${id}::uuid AND "agentId" = ${agentId}::uuid AND state = 'held'
      AND (${seconds}::float8 > 0 OR "polledUntil" IS NOT NULL)`;
}

async function currentState(actor: Actor, id: string): Promise<{ state: State; dueInMs: number | null }> {
  const [row] = await db().$queryRaw<{ state: State; agentId: string; dueInMs: number | null }[]>`
    SELECT state, "agentId", extract(epoch FROM "dueAt" - clock_timestamp())::float8 * 1000 AS "dueInMs"
    FROM "Action" WHERE id = ${id}::uuid`;
  if (!row || (actor.kind === "agent" && row.agentId !== actor.id)) throw noSuchAction();
  if (row.dueInMs === null || row.dueInMs > 0) return row;
  return { state: await withAction(id, async ({ action }) => action.state), dueInMs: 1 };
}

/** The oldest first, since those run out first. */
export async function listApprovals(actor: Actor, cursor?: string | null): Promise<Page<WireApproval>> {
  if (!mayDecide(actor)) throw lacking("decide");
  const now = await databaseNow();
  const rows = await db().action.findMany({
    where: { state: "held", dueAt: { gt: now }, ...readCursor(cursor, "gt") },
    include: WITH_NAMES,
    orderBy: [{ createdAt: "asc" }, { id: "asc" }],
    take: APPROVALS_PAGE + 1,
  });
  const { items, next } = toPage(rows, APPROVALS_PAGE);
  const shown = await loadShown(items.map(({ id }) => id));
  return {
    items: items.map((action) => ({ ...toWire(action, shown(action.id)), ...nonceFor(actor, action, now)! })),
    next,
  };
}
