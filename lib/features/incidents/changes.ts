import { familiesOf } from "@/lib/actions/session-families";
import type { SeenCall, SkillChange } from "@/lib/core/api/incidents";
import { groupBy } from "@/lib/core/group";
import { toolCallOf } from "@/lib/core/incidents/effects";
import { pick } from "@/lib/core/pick";
import { judgeTool } from "@/lib/core/risk/tools";
import { secondsAfter } from "@/lib/core/time";
import { db } from "@/lib/services/db/client";
import type { Incident } from "@/lib/services/db/generated/client";
import { callsThatRan, type SkillUse, toSeen } from "./calls";
import type { KeptVersion } from "./evidence";

export const MOST_CHANGES = 100;
/** Each takes a search of its session. */
const MOST_TRACED = 10;
const CALLS_BEFORE = 200;
const MOST_READS = 20;
const JUST_BEFORE_SECONDS = 300;

async function readsBefore(agentId: string, session: string, at: Date): Promise<SeenCall[]> {
  const family = (await familiesOf(agentId, [session]))(session);
  const calls = await callsThatRan({ agentId, session: { in: family }, createdAt: { lt: at } }, CALLS_BEFORE);
  return calls
    .filter(({ action, call }) => (call ? judgeTool(toolCallOf(call)).readOnly : action.score <= 1))
    .slice(-MOST_READS)
    .map(({ action }) => toSeen(action));
}

/** The skill's changes, newest first. Files that one report or write brought are one change. */
export async function changesOf(
  versions: KeptVersion[],
  uses: SkillUse[],
  { since, firstBadId }: Incident,
): Promise<SkillChange[]> {
  const groups = groupBy(versions, ({ row, folder }) =>
    [row.at, row.profileId, folder, row.source, row.actionId].join(),
  );
  const changes: SkillChange[] = [];
  let traced = 0;
  for (const group of [...groups.values()].slice(-MOST_CHANGES)) {
    const { row, agentId } = group[0]!;
    const { at, notBefore, source, actionId } = row;
    const time = new Date(at);
    const likely = uses.findLast(
      ({ how, action: { createdAt } }) =>
        source === "outside" &&
        how === "wrote" &&
        createdAt <= time &&
        createdAt > secondsAfter(new Date(notBefore ?? at), -JUST_BEFORE_SECONDS),
    )?.action;
    const session = row.session ?? likely?.session ?? null;
    let hadRead: SeenCall[] = [];
    if (session && time >= since && traced++ < MOST_TRACED) {
      // A staged write is applied long after its session wrote it.
      const origin = actionId
        ? await db().action.findUnique({ where: { id: actionId }, select: { createdAt: true } })
        : likely;
      hadRead = await readsBefore(likely?.agentId ?? agentId, session, origin?.createdAt ?? time);
    }
    const files = group.map((version) => pick(version.row, "id", "path", "change"));
    changes.push({
      firstBad: files.some((file) => file.id === firstBadId),
      ...pick(row, "id", "at", "notBefore", "comparison", "agent", "source"),
      ...pick(row, "actionId", "approver", "ledgerActor"),
      session,
      likelyCall: likely ? toSeen(likely) : null,
      hadRead,
      files,
    });
  }
  return changes.reverse();
}
