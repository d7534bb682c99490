// What the log holds of an action's changes and of its undos. Retention removes it.
import { allTicks } from "@/lib/core/undo/ticks";
import type { Differences, Ticked } from "@/lib/core/undo/types";
import { bodyOf } from "@/lib/services/audit/content";
import { db, type Tx } from "@/lib/services/db/client";
import type { Undo } from "@/lib/services/db/generated/client";

async function contentOf<T>(eventId: string | null | undefined, tx: Tx): Promise<Partial<T>> {
  const content = eventId ? await tx.auditContent.findUnique({ where: { eventId } }) : null;
  return JSON.parse(bodyOf(content) ?? "{}") as Partial<T>;
}

export async function differencesIn(
  eventId: string | null | undefined,
  tx: Tx = db(),
): Promise<Differences | undefined> {
  return (await contentOf<{ differences: Differences }>(eventId, tx)).differences;
}

export async function changesOf(actionId: string, tx: Tx = db()): Promise<Differences | undefined> {
  const event = await tx.auditEvent.findFirst({
    where: { actionId, type: "action.read_back" },
    select: { id: true },
  });
  return differencesIn(event?.id, tx);
}

export async function tickedIn(undoId: string, tx: Tx = db()): Promise<Ticked | undefined> {
  return (await contentOf<{ ticked: Ticked }>(undoId, tx)).ticked;
}

/** Given an action's attempts: what was taken back by tick in those that are done and still stand. Nothing if none does. */
export async function standingTicks(attempts: Undo[], tx: Tx = db()): Promise<Ticked | undefined> {
  const done = attempts.filter(({ status }) => status === "done");
  const standing = done.filter(
    ({ id, reversesId }) => !reversesId && !done.some((other) => other.reversesId === id),
  );
  const ticks: Ticked[] = [];
  for (const { endEventId } of standing)
    ticks.push((await contentOf<{ taken: Ticked }>(endEventId, tx)).taken ?? []);
  return standing.length > 0 ? allTicks(ticks) : undefined;
}
