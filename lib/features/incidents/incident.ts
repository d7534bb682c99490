import { Refusal } from "@/lib/core/refusal";
import { inertLine } from "@/lib/core/text/inert";
import type { NewEvent } from "@/lib/services/audit/events";
import { recordEvent } from "@/lib/services/audit/record";
import { db, lockByName, transaction, type Tx } from "@/lib/services/db/client";
import type { Incident } from "@/lib/services/db/generated/client";
import { findById, newId } from "@/lib/services/db/ids";

export function findIncident(id: string, tx: Tx = db()): Promise<Incident> {
  return findById("incident", id, (where) => tx.incident.findUnique({ where }));
}

/** One lock for them all, since two incidents can need the same setting. Take it before a profile's. */
export function lockIncidents(tx: Tx): Promise<void> {
  return lockByName(tx, "incidents");
}

export function withIncident<T>(id: string, work: (tx: Tx, incident: Incident) => Promise<T>): Promise<T> {
  return transaction(async (tx) => {
    await lockIncidents(tx);
    return work(tx, await findIncident(id, tx));
  });
}

export function withOpenIncident<T>(
  id: string,
  work: (tx: Tx, incident: Incident) => Promise<T>,
): Promise<T> {
  return withIncident(id, (tx, incident) => {
    if (incident.closedAt)
      throw new Refusal("conflict", "This incident is closed, so its record no longer changes.");
    return work(tx, incident);
  });
}

export async function inEachOpen(work: (tx: Tx, incident: Incident) => Promise<unknown>): Promise<void> {
  for (const { id } of await db().incident.findMany({
    where: { openKey: { not: null } },
    select: { id: true },
  })) {
    await withIncident(id, async (tx, incident) => {
      if (!incident.closedAt) await work(tx, incident);
    });
  }
}

/** Records an event, and lists it with the incident, since the log has no index by incident. */
export async function recordFor(tx: Tx, { id: incident, skill }: Incident, event: NewEvent): Promise<void> {
  const id = newId();
  await recordEvent(tx, {
    ...event,
    id,
    facts: { incident, ...event.facts },
    content: { skill: inertLine(skill), ...event.content },
  });
  await tx.incident.update({
    where: { id: incident },
    data: { eventIds: { push: id } },
    select: { id: true },
  });
}
