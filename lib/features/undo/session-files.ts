import { CHANGED_NOTHING, CHANGED_NOTHING_COVERED } from "@/lib/core/undo/labels";
import { countFiles, netChanges, type NetChange, type Step } from "@/lib/core/undo/net-changes";
import { isFile, staying } from "@/lib/core/undo/ticks";
import type { Differences } from "@/lib/core/undo/types";
import { bodyOf, type StoredBody } from "@/lib/services/audit/content";
import { requireAbility, type Actor } from "@/lib/services/auth/actor";
import { db } from "@/lib/services/db/client";
import { standingTicks } from "./records";
import { findSession } from "./session";
import { inSession, NEWEST_FIRST } from "./session-changes";

const MOST_ACTIONS = 200;
const MOST_CHANGES = 300;
const MOST_CHARACTERS = 1_000_000;

export interface SessionChanges {
  changes: NetChange[];
  files: Differences["files"];
  /** Changes beyond those that are listed here or on their actions. */
  unlisted: number;
  /** How many actions' changes are left out, by why. */
  leftOut: Record<"older" | "undone" | "removed" | "unseen", number>;
}

async function readBacksOf(actionIds: string[]): Promise<Map<string, StoredBody>> {
  const rows = await db().$queryRaw<(StoredBody & { actionId: string })[]>`
    SELECT e."actionId", c.body, c.deflated FROM "AuditEvent" e JOIN "AuditContent" c ON c."eventId" = e.id
    WHERE e."actionId" = ANY(${actionIds}::uuid[]) AND e.type = 'action.read_back'`;
  return new Map(rows.map((row) => [row.actionId, row]));
}

function withinBudget(changes: NetChange[]): NetChange[] {
  let room = MOST_CHARACTERS;
  return changes.slice(0, MOST_CHANGES).map(({ before, after, ...change }) => {
    room -= (before?.text?.length ?? 0) + (after?.text?.length ?? 0);
    if (room >= 0) return { ...change, before, after };
    return {
      ...change,
      before: before && { summary: before.summary },
      after: after && { summary: after.summary },
    };
  });
}

/** What a session and its subagents changed, from the records of their actions, less what has been undone. */
export async function readSessionChanges(actor: Actor, input: unknown): Promise<SessionChanges> {
  requireAbility(actor, "read");
  const { agentId, session } = await findSession(input);
  const own = await inSession(agentId, session);
  const where = { ...own, undoUntil: { not: null } };
  const [actions, total, unseen] = await Promise.all([
    db().action.findMany({
      where,
      select: { id: true, headline: true, undos: true, undoByTick: true },
      orderBy: NEWEST_FIRST,
      take: MOST_ACTIONS,
    }),
    db().action.count({ where }),
    db().action.count({
      where: {
        ...own,
        state: { in: ["settled", "failed", "unknown"] },
        undoUntil: null,
        undoExtent: { not: null },
        AND: {
          OR: [
            { undoWhy: null },
            { NOT: [{ undoWhy: CHANGED_NOTHING }, { undoWhy: { startsWith: CHANGED_NOTHING_COVERED } }] },
          ],
        },
      },
    }),
  ]);
  const readBacks = await readBacksOf(actions.map(({ id }) => id));
  const leftOut = { older: total - actions.length, undone: 0, removed: 0, unseen };
  const steps: Step[] = [];
  let unlisted = 0;
  for (const { id, headline, undos, undoByTick } of actions.toReversed()) {
    const { differences } = JSON.parse(bodyOf(readBacks.get(id)) ?? "{}") as { differences?: Differences };
    if (!differences) {
      leftOut.removed++;
      continue;
    }
    const takenBack = await standingTicks(undos);
    const items = takenBack ? staying(differences, takenBack) : differences.items;
    if (takenBack) leftOut.undone++;
    unlisted += Math.max(0, (takenBack ? (undoByTick ?? 0) : differences.total) - items.length);
    steps.push({ id, headline, items });
  }
  const all = netChanges(steps);
  const changes = withinBudget(all);
  // A record's fields are listed too, by names that are not paths.
  const files = countFiles(all.filter((change) => isFile(change) && change.name.startsWith("/")));
  return { changes, files, unlisted: unlisted + all.length - changes.length, leftOut };
}
