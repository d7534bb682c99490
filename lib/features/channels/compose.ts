import { toCard, type ActionCard } from "@/lib/actions/card";
import { whyNotTheirs } from "@/lib/actions/routing";
import { loadShown } from "@/lib/actions/shown";
import { reversibleUndo } from "@/lib/actions/undo-plan";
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

export async function cardOf(actor: Actor, action: NamedAction, now: Date): Promise<ActionCard> {
  return toCard(actor, action, (await loadShown([action]))(action.id), now);
}

function about({ id, actionId, createdAt }: Delivery): Pick<Message, "id" | "link" | "at"> {
  return { id, at: createdAt, link: `${config.publicUrl}/${actionId ? `actions/${actionId}` : ""}` };
}

/** One delivery's own message: the request, or news of it. */
async function messageOf(
  { actor, now }: Reader,
  delivery: Delivery,
  action: NamedAction,
  requestMessageId: string | null = null,
): Promise<Message> {
  const common = { ...about(delivery), card: await cardOf(actor, action, now) };
  if (delivery.event === "held") return { ...common, kind: "request" };
  const mayUndo = actor.kind === "person" && !whyNotUndoable(action, now);
  const redo = actor.kind === "person" ? reversibleUndo(action) : undefined;
  const mayRedo = redo && new Date(redo.until) > now ? redo.undoId : undefined;
  const event = delivery.event as Transition;
  return {
    ...common,
    kind: "update",
    event,
    summary: summary(common.card),
    mayUndo,
    mayRedo,
    requestMessageId,
  };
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
    // A burst names its actions and shows none of them.
    const unshown = await loadShown([]);
    const cards = open.map((action) => toCard(actor, action, unshown(action.id), now));
    return { covers: waiting, message: { ...about({ ...first, actionId: null }), kind: "burst", cards } };
  }
  const action = open.find(({ id }) => id === first.actionId)!;
  return { covers: [first], message: await messageOf(reader, first, action) };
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
  return { covers, message: await messageOf(reader, latest, action, request.messageId) };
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
  // A program gets every event, each in a message of its own.
  if (!person)
    return { covers: [first], message: await messageOf(reader, first, (await actionsOf([first]))[0]!) };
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
