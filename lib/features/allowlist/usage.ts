import { setImmediate as nextTurn } from "node:timers/promises";
import { loadShown } from "@/lib/actions/shown";
import { ALLOWLIST_LIMITS, type WireAllowlistEntry } from "@/lib/core/api/allowlist";
import { coverageOf } from "@/lib/core/hermes/allowlist";
import { db } from "@/lib/services/db/client";

const DISTINCT_COMMANDS = 500;
const LONGEST_SHOWN = 8000;
const MOST_EXAMPLES = 5;

export interface PastCommand {
  /** The latest action with this command. */
  id: string;
  command: string;
  calls: number;
  at: string;
  /** When this gate last let it on to Hermes, if ever. */
  ranAt: string | null;
}

export interface Usage {
  lastUsedAt: string | null;
  history: PastCommand[];
}

/** An agent's recent terminal commands, masked, the latest first. */
async function recentCommands(agentId: string): Promise<PastCommand[]> {
  const rows = await db().$queryRaw<{ id: string; calls: number; at: Date; ranAt: Date | null }[]>`
    SELECT (array_agg(id ORDER BY "createdAt" DESC))[1] AS id, count(*)::int AS calls, max("createdAt") AS at,
      max("createdAt") FILTER (WHERE state IN ('released', 'settled', 'failed', 'unknown', 'reversing', 'undone')) AS "ranAt"
    FROM (SELECT id, digest, state, "createdAt" FROM "Action"
      WHERE "agentId" = ${agentId}::uuid AND kind = 'tool_call' AND tool = 'terminal'
        AND "createdAt" > now() - interval '90 days' AND "shownLength" <= ${LONGEST_SHOWN}
      ORDER BY "createdAt" DESC LIMIT ${ALLOWLIST_LIMITS.recentCalls}) recent
    GROUP BY digest ORDER BY at DESC LIMIT ${DISTINCT_COMMANDS}`;
  const shown = await loadShown(rows.map(({ id }) => ({ id, kind: "tool_call" })));
  return rows.flatMap(({ id, calls, at, ranAt }) => {
    const { command } = shown(id).args;
    if (typeof command !== "string") return [];
    return { id, command, calls, at: at.toISOString(), ranAt: ranAt?.toISOString() ?? null };
  });
}

/** Adds to each entry the recorded commands that it covers. */
export async function withUsage(entries: WireAllowlistEntry[]): Promise<(WireAllowlistEntry & Usage)[]> {
  const commands = new Map<string, PastCommand[]>();
  const used = [];
  for (const entry of entries) {
    const { id } = entry.agent;
    if (!commands.has(id)) commands.set(id, await recentCommands(id));
    const covers = coverageOf(entry.entry);
    const history = commands.get(id)!.filter(({ command }) => covers(command));
    const times = history.flatMap(({ ranAt }) => ranAt ?? []);
    used.push({
      ...entry,
      lastUsedAt: times.sort().at(-1) ?? null,
      history: history.slice(0, MOST_EXAMPLES),
    });
    // Agents are waiting on this process meanwhile.
    await nextTurn();
  }
  return used;
}
