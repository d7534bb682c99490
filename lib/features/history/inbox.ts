import { z } from "zod";
import { parseOrRefuse } from "@/lib/core/refusal";
import { secondsAfter } from "@/lib/core/time";
import { TIMES } from "@/lib/core/limits";
import { requireAbility, type Actor } from "@/lib/services/auth/actor";
import { databaseNow, db } from "@/lib/services/db/client";
import { loadShown } from "../gate/shown";
import { WITH_NAMES } from "../gate/wire";
import { toCard, type ActionCard } from "./card";

const MOST_CARDS = 200;
const LONGEST_DISPLAY = 20_000;

export interface Inbox {
  cards: ActionCard[];
  /** Pass it back, and cards that have been decided since then stay in the list. */
  since: string;
}

/** What waits for a person, oldest first, and what was waiting at any time since `since`. */
export async function readInbox(actor: Actor, input: unknown = {}): Promise<Inbox> {
  requireAbility(actor, "read");
  const now = await databaseNow();
  const { since = now.toISOString() } = parseOrRefuse(
    z.object({ since: z.iso.datetime().optional() }),
    input,
  );
  const waiting = await db().action.findMany({
    where: { state: "held" },
    include: WITH_NAMES,
    orderBy: [{ createdAt: "asc" }, { id: "asc" }],
    take: MOST_CARDS,
  });
  // Read second, so that an action decided between the two queries is in both and not in neither.
  const ended = await db().action.findMany({
    where: { holdEndedAt: { gte: since }, expiresAt: { gte: secondsAfter(new Date(since), -TIMES.hold) } },
    include: WITH_NAMES,
    orderBy: { holdEndedAt: "desc" },
    take: MOST_CARDS,
  });
  const actions = [...new Map([...waiting, ...ended].map((action) => [action.id, action])).values()];
  actions.sort((a, b) => a.createdAt.getTime() - b.createdAt.getTime());

  const shown = await loadShown(actions.map(({ id }) => id));
  const cards = actions.map((action) => {
    const card = toCard(actor, action, shown(action.id), now);
    return card.display.length > LONGEST_DISPLAY ? { ...card, display: "", tooLongForList: true } : card;
  });
  return { cards, since };
}
