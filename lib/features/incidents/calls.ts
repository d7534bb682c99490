import { loadShown } from "@/lib/actions/shown";
import type { SeenCall } from "@/lib/core/api/incidents";
import { RAN_STATES } from "@/lib/core/history/decision";
import { searchWords } from "@/lib/core/history/words";
import { type RecordedCall, toolCallOf } from "@/lib/core/incidents/effects";
import { isInSkill, quarantineHits } from "@/lib/core/risk/quarantine";
import { judgeTool } from "@/lib/core/risk/tools";
import { isPartlyUndone } from "@/lib/core/undo/labels";
import { db } from "@/lib/services/db/client";
import type { Action, Prisma } from "@/lib/services/db/generated/client";
import { indexNewEvents } from "../history/catch-up";

export const MOST_CALLS = 1000;
/** A larger call is known here by its headline alone. */
const LARGEST_READ = 20_000;
const NEVER_LOADS = /^(?:skill_manage|write_file|patch)$/;

export interface PastCall {
  action: Action & { agent: { name: string } };
  /** Undefined if its arguments were pruned or are too large. */
  call: RecordedCall | undefined;
}

export function toSeen({
  id,
  createdAt,
  headline,
  state,
  undoExtent,
  undoWhy,
  undoByTick,
}: Action): SeenCall {
  const isPartly =
    state === "undone" && isPartlyUndone({ extent: undoExtent, why: undoWhy, byTick: undoByTick });
  return { id, at: createdAt.toISOString(), headline, state, ...(isPartly && { partlyUndone: true }) };
}

/** The latest calls that the gate let through, oldest first. */
export async function callsThatRan(where: Prisma.ActionWhereInput, take = MOST_CALLS): Promise<PastCall[]> {
  const actions = await db().action.findMany({
    where: { ...where, kind: "tool_call", state: { in: [...RAN_STATES] } },
    include: { agent: { select: { name: true } } },
    orderBy: [{ createdAt: "desc" }, { id: "desc" }],
    take,
  });
  const shown = await loadShown(actions.filter(({ shownLength }) => shownLength <= LARGEST_READ));
  return actions.reverse().map((action) => {
    const { display, ...call } = shown(action.id);
    return { action, call: display ? { ...call, tool: action.tool } : undefined };
  });
}

export interface SkillUse extends PastCall {
  how: "tool" | "files" | "wrote";
}

function useOf({ action, call }: PastCall, entries: string[]): SkillUse["how"] | undefined {
  const isView = action.tool.endsWith("skill_view");
  // Hermes answers with an error for a skill that is disabled or missing.
  if (isView && action.state === "failed") return undefined;
  if (!call) return isView ? "tool" : undefined;
  const judged = judgeTool(toolCallOf(call));
  if (quarantineHits(toolCallOf(call), judged, entries).length === 0 || action.tool.startsWith("cronjob"))
    return undefined;
  if (judged.changedPaths?.some((path) => entries.some((entry) => isInSkill(path, entry)))) return "wrote";
  return isView ? "tool" : "files";
}

/** The calls that the quarantine would have blocked. History's index finds those that name the skill. */
export async function usesOfSkill(
  entries: string[],
  since: Date,
): Promise<{ uses: SkillUse[]; whole: boolean }> {
  const indexed = await indexNewEvents();
  const spellings = entries.map(searchWords).filter((words) => words.length > 0);
  const named = await db().actionIndex.findMany({
    where: { OR: spellings.map((words) => ({ words: { hasEvery: words } })) },
    select: { actionId: true, createdAt: true },
    orderBy: { createdAt: "desc" },
    take: MOST_CALLS,
  });
  const calls = await callsThatRan({ id: { in: named.map(({ actionId }) => actionId) } });
  const uses = calls.flatMap((past) => {
    const how = useOf(past, entries);
    return how ? [{ ...past, how }] : [];
  });
  const isUnread = ({ action, call }: PastCall): boolean => !call && !NEVER_LOADS.test(action.tool);
  const unread = calls.filter(
    (past) => isUnread(past) && past.action.createdAt >= since && !useOf(past, entries),
  );
  const isCut = named.length === MOST_CALLS && named.at(-1)!.createdAt >= since;
  return { uses, whole: indexed && !isCut && unread.length === 0 };
}
