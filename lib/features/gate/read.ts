import type { WireAction, WireApproval } from "@/lib/core/api/actions";
import { ACTION_KINDS } from "@/lib/core/gate/lifecycle";
import { TIMES } from "@/lib/core/limits";
import {
  ABILITY_TO_DECIDE,
  lacking,
  may,
  mayDecide,
  requireAbility,
  type Actor,
} from "@/lib/services/auth/actor";
import { databaseNow, db, gateDb } from "@/lib/services/db/client";
import type { Action, State } from "@/lib/services/db/generated/client";
import { isId } from "@/lib/services/db/ids";

import { readCursor, toPage, type Page } from "@/lib/services/db/pages";
import { waitFor, type Wait } from "@/lib/services/db/wait";
import { sameKindOffer } from "@/lib/actions/card";
import { nonceFor } from "@/lib/actions/nonces";
import { routedTo } from "@/lib/actions/routing";
import { loadShown, optionsOf } from "@/lib/actions/shown";
import { isOwnCall, withAction } from "@/lib/actions/transition";
import { noSuchAction, toWire, wireAction, WITH_NAMES } from "@/lib/actions/wire";

const APPROVALS_PAGE = 200;
const PAGE_CHARACTERS = 4_000_000;

/** With `seconds`, waits that long while the action is held. It holds no connection meanwhile. */
export async function readAction(actor: Actor, id: string, wait: Wait = { seconds: 0 }): Promise<WireAction> {
  if (actor.kind !== "agent") requireAbility(actor, "read");
  if (!isId(id)) throw noSuchAction();
  const seconds = Math.min(wait.seconds, TIMES.longPoll);
  if (actor.kind === "agent") await notePoll(actor.id, id, seconds);
  await waitFor({ seconds, signal: wait.signal, topic: id }, async () => {
    const { state, dueInMs } = await currentState(actor, id);
    return { value: state, done: state !== "held", againInMs: dueInMs };
  });
  if (actor.kind === "agent" && wait.signal?.aborted) await notePoll(actor.id, id, 0);
  return wireAction(id);
}

/** The agent's silence is counted from the end of its poll, and only once it has long-polled. */
async function notePoll(agentId: string, id: string, seconds: number): Promise<void> {
  // Compared as text, so that the plan cannot prefer the agent's or the state's index to the id's.
  await gateDb.$queryRaw`
    UPDATE "Action" SET "polledUntil" = now() + make_interval(secs => ${seconds}::float8)
    WHERE id = ${id}::uuid AND "agentId"::text = ${agentId} AND state::text = 'held' AND kind = 'tool_call'
      AND (${seconds}::float8 > 0 OR "polledUntil" IS NOT NULL)`;
}

async function currentState(actor: Actor, id: string): Promise<{ state: State; dueInMs: number | null }> {
  const [row] = await gateDb.$queryRaw<
    (Pick<Action, "state" | "kind" | "agentId"> & { dueInMs: number | null })[]
  >`
    SELECT state, kind, "agentId", extract(epoch FROM "dueAt" - clock_timestamp())::float8 * 1000 AS "dueInMs"
    FROM "Action" WHERE id = ${id}::uuid`;
  if (!row || (actor.kind === "agent" && !isOwnCall(actor, row))) throw noSuchAction();
  if (row.dueInMs === null || row.dueInMs > 0) return row;
  return { state: await withAction(id, async ({ action }) => action.state), dueInMs: 1 };
}

/** The oldest first, since those run out first. */
export async function listApprovals(actor: Actor, cursor?: string | null): Promise<Page<WireApproval>> {
  if (!mayDecide(actor)) throw lacking("decide");
  const now = await databaseNow();
  const rows = await db().action.findMany({
    where: {
      state: "held",
      kind: { in: ACTION_KINDS.filter((kind) => may(actor, ABILITY_TO_DECIDE[kind])) },
      AND: [{ OR: [{ dueAt: null }, { dueAt: { gt: now } }] }, routedTo(actor), readCursor(cursor, "gt")],
    },
    include: WITH_NAMES,
    orderBy: [{ createdAt: "asc" }, { id: "asc" }],
    take: APPROVALS_PAGE + 1,
  });
  let length = 0;
  const withinBudget = rows.filter(({ shownLength }) => (length += shownLength) <= PAGE_CHARACTERS).length;
  const { items, next } = toPage(rows, Math.max(1, Math.min(APPROVALS_PAGE, withinBudget)));
  const shown = await loadShown(items);
  const approvals = items.map((action) => {
    const call = shown(action.id);
    const { cwd, backend, page } = call;
    return {
      ...toWire(action, call),
      ...nonceFor(actor, action, now)!,
      options: optionsOf(action.tool, call),
      cwd,
      backend,
      page,
      sameKind: sameKindOffer(actor, action, call),
    };
  });
  return { items: approvals, next };
}
