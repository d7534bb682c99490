import { toCard, type ActionCard } from "@/lib/actions/card";
import { whyNotTheirs } from "@/lib/actions/routing";
import { loadShown } from "@/lib/actions/shown";
import { WITH_NAMES, type NamedAction } from "@/lib/actions/wire";
import { BURST_WINDOW_SECONDS, pace } from "@/lib/core/channels/pacing";
import type { Transition } from "@/lib/core/gate/lifecycle";
import { summary } from "@/lib/core/gate/summary";
import { secondsAfter } from "@/lib/core/time";
import { personActor, SYSTEM, type Actor } from "@/lib/services/auth/actor";
import { config } from "@/lib/services/config";
import { db } from "@/lib/services/db/client";
import type { Delivery, Endpoint, Person } from "@/lib/services/db/generated/client";
import { whyNotUndoable } from "../undo/begin";
import type { Message } from "./channel";

/** What to do about some of an endpoint's pending deliveries. */
export type DeliveryPlan = { covers: Delivery[] } & ({ message: Message } | { until: Date } | { skip: true });

interface Reader {
  endpoint: Endpoint;
  actor: Actor;
  now: Date;
}

const MOST_IN_A_BURST = 200;

function actionsOf(deliveries: Delivery[]): Promise<NamedAction[]> {
  const ids = deliveries.map(({ actionId }) => actionId!);
  return db().action.findMany({
    where: { id: { in: ids } },
    include: WITH_NAMES,
    orderBy: { createdAt: "asc" },
  });
}

async function cardsOf({ actor, now }: Reader, actions: NamedAction[]): Promise<ActionCard[]> {
  // A burst names its actions and shows none of them.
  const shown = await loadShown(actions.length === 1 ? actions : []);
  return actions.map((action) => toCard(actor, action, shown(action.id), now));
}

function about({ id, actionId, createdAt }: Delivery): Pick<Message, "id" | "link" | "at"> {
  return { id, at: createdAt, link: `${config.publicUrl}/${actionId ? `actions/${actionId}` : ""}` };
}

async function update(
  reader: Reader,
  delivery: Delivery,
  action: NamedAction,
  requestMessageId: string | null,
): Promise<Message> {
  const [card] = (await cardsOf(reader, [action])) as [ActionCard];
  const mayUndo = reader.actor.kind === "person" && !whyNotUndoable(action, reader.now);
  const event = delivery.event as Transition;
  return {
    ...about(delivery),
    kind: "update",
    card,
    event,
    summary: summary(card),
    mayUndo,
    requestMessageId,
  };
}

/** A program gets every event, each in a message of its own. */
async function forProgram(reader: Reader, delivery: Delivery): Promise<DeliveryPlan> {
  const [action] = (await actionsOf([delivery])) as [NamedAction];
  if (delivery.event !== "held")
    return { covers: [delivery], message: await update(reader, delivery, action, null) };
  const [card] = (await cardsOf(reader, [action])) as [ActionCard];
  return { covers: [delivery], message: { ...about(delivery), kind: "request", card } };
}

/** The first of `waiting` is due. */
async function requests(reader: Reader, waiting: Delivery[]): Promise<DeliveryPlan> {
  const { endpoint, actor, now } = reader;
  const open = (await actionsOf(waiting)).filter(
    (action) => action.state === "held" && !whyNotTheirs(actor, action),
  );
  const over = waiting.filter(({ actionId }) => !open.some(({ id }) => id === actionId));
  if (over.length > 0) return { covers: over, skip: true };

  const first = waiting[0]!;
  const sentLately = await db().delivery.count({
    where: {
      endpointId: endpoint.id,
      event: "held",
      sentAt: { gt: secondsAfter(now, -BURST_WINDOW_SECONDS) },
    },
  });
  const oldest = Math.min(...waiting.map(({ createdAt }) => createdAt.getTime()));
  const oldestSeconds = (now.getTime() - oldest) / 1000;
  const next = pace({ count: waiting.length, oldestSeconds }, sentLately);
  if ("waitSeconds" in next) return { covers: waiting, until: secondsAfter(now, next.waitSeconds) };
  if (next.send === "all") {
    const cards = await cardsOf(reader, open);
    return { covers: waiting, message: { ...about({ ...first, actionId: null }), kind: "burst", cards } };
  }
  const [card] = (await cardsOf(
    reader,
    open.filter(({ id }) => id === first.actionId),
  )) as [ActionCard];
  return { covers: [first], message: { ...about(first), kind: "request", card } };
}

/** Everyone who got the request hears once how it was decided. Whoever decided or undid it also hears the rest. */
async function updates(reader: Reader, covers: Delivery[]): Promise<DeliveryPlan> {
  const { endpoint, actor } = reader;
  const latest = covers.at(-1)!;
  const actionId = latest.actionId!;
  const [[action], sent, ownUndos] = await Promise.all([
    actionsOf([latest]) as Promise<[NamedAction]>,
    db().delivery.findMany({ where: { endpointId: endpoint.id, actionId, status: "sent" } }),
    db().undo.count({ where: { actionId, personId: actor.id! } }),
  ]);
  const request = sent.find(({ event, folded }) => event === "held" && !folded);
  const isInvolved = action.decisions.some(({ personId }) => personId === actor.id) || ownUndos > 0;
  if (!request || whyNotTheirs(actor, action) || (sent.length > 1 && !isInvolved))
    return { covers, skip: true };
  return { covers, message: await update(reader, latest, action, request.messageId) };
}

/** `pending` is oldest first, and holds at least one that is due. Requests go before news of old ones. */
export async function nextStep(
  endpoint: Endpoint & { person: Person | null },
  pending: Delivery[],
  now: Date,
): Promise<DeliveryPlan> {
  const { person } = endpoint;
  const reader = { endpoint, now, actor: person ? personActor(person) : SYSTEM };
  const due = pending.filter(({ dueAt }) => dueAt <= now);
  const first = (person && due.find(({ event }) => event === "held")) ?? due[0]!;
  if (person && !person.active) return { covers: pending, skip: true };
  if (first.event === "test") return { covers: [first], message: { ...about(first), kind: "test" } };
  if (!person) return forProgram(reader, first);
  if (first.event === "held") {
    // One that is backing off can join a burst, but must not take the turn of one that is due.
    const dueFirst = [...due, ...pending.filter(({ dueAt }) => dueAt > now)];
    return requests(reader, dueFirst.filter(({ event }) => event === "held").slice(0, MOST_IN_A_BURST));
  }
  return updates(
    reader,
    pending.filter(({ actionId, event }) => actionId === first.actionId && event !== "held"),
  );
}
