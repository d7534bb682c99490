import { z } from "zod";
import { toCard, type ActionCard } from "@/lib/actions/card";
import { onlyOwnInbox, routedTo } from "@/lib/actions/routing";
import { loadShown } from "@/lib/actions/shown";
import { WITH_NAMES, type NamedAction } from "@/lib/actions/wire";
import { TIMES } from "@/lib/core/limits";
import { parseOrRefuse } from "@/lib/core/refusal";
import { secondsAfter } from "@/lib/core/time";
import { requireAbility, type Actor } from "@/lib/services/auth/actor";
import { databaseNow, db } from "@/lib/services/db/client";
import { loadReach } from "../channels/delivery-state";

const MOST_CARDS = 200;
const CARDS_PER_AGENT = 40;
const LONGEST_SHOWN = 40_000;

export interface Inbox {
  cards: ActionCard[];
  /** How many more are waiting. */
  unlisted: number;
  /** Pass it back, and cards that have been decided since then stay in the list. */
  since: string;
}

/** What waits for a person, oldest first, and what was waiting at any time since `since`. */
export async function readInbox(actor: Actor, input: unknown = {}): Promise<Inbox> {
  requireAbility(actor, "read");
  const now = await databaseNow();
  const { since = now.toISOString() } = parseOrRefuse(
    z.object({ since: z.iso.datetime().startsWith("2").optional() }),
    input,
  );
  const own = onlyOwnInbox(actor);
  // A share for each agent, so that one which floods the Inbox cannot hide the others.
  const listed = await db().$queryRaw<{ id: string; total: number }[]>`
    SELECT id, total FROM (SELECT id, (count(*) OVER ())::int AS total, row_number() OVER (PARTITION BY "agentId" ORDER BY "createdAt", id) AS place
      FROM "Action" WHERE state = 'held' AND kind = 'tool_call'
        AND ("routedTo" IS NULL OR ${own}::uuid IS NULL OR ${own}::uuid = ANY("approverIds"))) held
    WHERE place <= ${CARDS_PER_AGENT} ORDER BY place LIMIT ${MOST_CARDS}`;
  const waiting = await db().action.findMany({
    where: { id: { in: listed.map(({ id }) => id) } },
    include: WITH_NAMES,
  });
  // Read second, so that an action decided between the two queries is in both and not in neither.
  const ended = await db().action.findMany({
    where: {
      ...(own && routedTo(actor)),
      holdEndedAt: { gte: since },
      expiresAt: { gte: secondsAfter(new Date(since), -TIMES.hold) },
    },
    include: WITH_NAMES,
    orderBy: { holdEndedAt: "desc" },
    take: MOST_CARDS,
  });
  const actions = [...new Map([...waiting, ...ended].map((action) => [action.id, action])).values()];
  actions.sort((a, b) => a.createdAt.getTime() - b.createdAt.getTime());

  const fits = ({ shownLength }: NamedAction): boolean => shownLength <= LONGEST_SHOWN;
  const shown = await loadShown(actions.filter(fits));
  const reach = await loadReach(actions);
  const cards = actions.map((action) => ({
    ...toCard(actor, action, shown(action.id), now),
    tooLongForList: !fits(action),
    reach: reach(action.id),
  }));
  return { cards, since, unlisted: (listed[0]?.total ?? 0) - listed.length };
}
