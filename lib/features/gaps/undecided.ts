import { RAN_STATES } from "@/lib/core/history/decision";
import type { ReportSource } from "@/lib/core/history/hermes-report";
import { secondsAfter } from "@/lib/core/time";
import { recordEvent } from "@/lib/services/audit/record";
import { isNews } from "@/lib/services/audit/sightings";
import { SYSTEM } from "@/lib/services/auth/actor";
import { db, transaction, type Tx } from "@/lib/services/db/client";
import { Prisma } from "@/lib/services/db/generated/client";
import { indexNewEvents } from "../history/catch-up";
import { noteSilence, type NamedAgent } from "./silence";

/** How long a webhook's call waits for its action, since the two reach the console by different ways. */
export const GRACE_SECONDS = 30;
/** Hermes may rename a session during a call, and some calls have no id. They are then matched by time. */
const NEAR_SECONDS = 3600;
const BATCH = 1000;

/** A call that the agent says has run. All of it is masked. */
export interface RanCall {
  tool: string;
  session?: string;
  callId?: string;
  status: "ok" | "error";
  headline: string;
  score: number;
  call: string;
}

/** `actionId` is the action that the gate did not release, if it was asked at all. */
export async function recordUndecided(
  tx: Tx,
  agent: NamedAgent,
  source: ReportSource,
  { headline, score, status, ...call }: RanCall,
  actionId?: string,
): Promise<void> {
  if (!(await isNews(tx, agent.id, source, ["undecided", call.session ?? "", call.callId ?? "", call.tool])))
    return;
  const how = actionId ? "though the gate did not release it" : "without a decision";
  await recordEvent(tx, {
    type: "gap.ran_undecided",
    actor: SYSTEM,
    actionId,
    facts: { agent: agent.id, source, headline, score, status },
    content: call,
    alert: {
      key: `undecided ${agent.id}`,
      message: `${agent.name} reports that it ran “${headline}” ${how}.`,
    },
  });
}

interface Reported {
  id: string;
  agentId: string;
  name: string;
  call: string;
  receivedAt: Date;
}

/** The action that best explains a call: one that was released, else one that was at least proposed. */
async function actionFor(
  tx: Tx,
  { agentId, receivedAt }: Reported,
  { tool, session, callId }: RanCall,
): Promise<{ id: string; released: boolean } | undefined> {
  const near = Prisma.sql`a."createdAt" > ${secondsAfter(receivedAt, -NEAR_SECONDS)}`;
  const same = callId
    ? Prisma.sql`a.id IN (SELECT "actionId" FROM "ActionIndex" WHERE "callId" = ${callId})
        AND (a.session = ${session ?? null} OR ${near})`
    : near;
  const [action] = await tx.$queryRaw<{ id: string; released: boolean }[]>`
    SELECT a.id, a.state = ANY (${RAN_STATES}::"State"[]) AS released FROM "Action" a
    WHERE a."agentId" = ${agentId}::uuid AND a.kind = 'tool_call' AND a.tool = ${tool} AND ${same}
    ORDER BY released DESC, a."createdAt" DESC LIMIT 1`;
  return action;
}

/** Compares what webhooks say has run with what the gate released. */
export async function findUndecidedCalls(): Promise<void> {
  const due = await db().$queryRaw<Reported[]>`
    SELECT r.*, a.name FROM "ReportedCall" r JOIN "Agent" a ON a.id = r."agentId"
    WHERE "receivedAt" <= now() - make_interval(secs => ${GRACE_SECONDS}::float8) ORDER BY "receivedAt" LIMIT ${BATCH}`;
  // An action that is not indexed yet would look like a gap.
  if (due.length === 0 || !(await indexNewEvents())) return;
  for (const reported of due) {
    await transaction(async (tx) => {
      const { count } = await tx.reportedCall.deleteMany({ where: { id: reported.id } });
      if (count === 0) return;
      const call = JSON.parse(reported.call) as RanCall;
      const action = await actionFor(tx, reported, call);
      if (action?.released) return;
      const agent = { id: reported.agentId, name: reported.name };
      await recordUndecided(tx, agent, "webhook", call, action?.id);
      if (!action) await noteSilence(tx, agent, "webhook", reported.receivedAt);
    });
  }
}
