import type { EventType } from "@/lib/services/audit/events";
import { requireAbility, type Actor } from "@/lib/services/auth/actor";
import { db } from "@/lib/services/db/client";

export interface AlertRow {
  id: string;
  at: string;
  message: string;
  occurrences: number;
  type: EventType;
  actionId: string | null;
  incidentId: string | null;
}

const SHOWN = 200;

export async function listAlerts(actor: Actor): Promise<AlertRow[]> {
  requireAbility(actor, "read");
  const alerts = await db().alert.findMany({
    where: { openKey: { not: null } },
    include: { event: { select: { at: true, type: true, actionId: true } } },
    orderBy: { eventId: "asc" },
    take: SHOWN,
  });
  return alerts.map(({ eventId, openKey, message, occurrences, event }) => ({
    id: eventId,
    at: event.at.toISOString(),
    message,
    occurrences,
    type: event.type as EventType,
    actionId: event.actionId,
    incidentId: /^incident ([\da-f-]{36})$/.exec(openKey!)?.[1] ?? null,
  }));
}
