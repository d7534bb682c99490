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
