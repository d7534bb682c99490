import { undoStatusOf } from "@/lib/actions/undo-label";
import type { WireAction } from "@/lib/core/api/actions";
import { pick } from "@/lib/core/pick";
import type { EventType } from "@/lib/services/audit/events";
import { typesHiddenFrom } from "@/lib/services/audit/readable";
import { requireAbility, type Actor } from "@/lib/services/auth/actor";
import { db } from "@/lib/services/db/client";
import type { Prisma } from "@/lib/services/db/generated/client";

export interface AlertRow {
  id: string;
  at: string;
  message: string;
  occurrences: number;
  type: EventType;
  actionId: string | null;
  incidentId: string | null;
  /** A released call that deleted older work, for the alert to offer its undo. */
  undoable?: Pick<WireAction, "id" | "kind" | "state" | "undoUntil" | "undo">;
}

const SHOWN = 200;

export function openAlertsFor(reader: Actor): Prisma.AlertWhereInput {
  return { openKey: { not: null }, event: { type: { notIn: typesHiddenFrom(reader) } } };
}

export async function listAlerts(actor: Actor): Promise<AlertRow[]> {
  requireAbility(actor, "read");
  const alerts = await db().alert.findMany({
    where: openAlertsFor(actor),
    include: { event: { select: { at: true, type: true, actionId: true } } },
    orderBy: { eventId: "asc" },
    take: SHOWN,
  });
  const lostWork = alerts.flatMap(({ event }) => (event.type === "action.read_back" ? event.actionId! : []));
  const actions = lostWork.length > 0 ? await db().action.findMany({ where: { id: { in: lostWork } } }) : [];
  const undoable = (id: string | null): AlertRow["undoable"] => {
    const action = actions.find((action) => action.id === id);
    return (
      action && {
        ...pick(action, "id", "kind", "state"),
        undoUntil: action.undoUntil?.toISOString() ?? null,
        undo: undoStatusOf(action),
      }
    );
  };
  return alerts.map(({ eventId, openKey, message, occurrences, event }) => ({
    id: eventId,
    at: event.at.toISOString(),
    message,
    occurrences,
    type: event.type as EventType,
    actionId: event.actionId,
    incidentId: /^incident ([\da-f-]{36})$/.exec(openKey!)?.[1] ?? null,
    undoable: event.type === "action.read_back" ? undoable(event.actionId) : undefined,
  }));
}
