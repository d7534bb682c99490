import { conductReportSchema, type ConductAnswer } from "@/lib/core/api/actions";
import { packed, plainJobs } from "@/lib/core/conduct/carried";
import type { BackgroundProcess } from "@/lib/core/conduct/jobs";
import { namesOf, reminderOf } from "@/lib/core/conduct/lapses";
import { caughtUp, isConversationWanted } from "@/lib/core/conduct/live";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { inertLine } from "@/lib/core/text/inert";
import { recordEvent } from "@/lib/services/audit/record";
import { admitReport } from "@/lib/services/audit/report-limit";
import { countSighting } from "@/lib/services/audit/sightings";
import { requireAgent, type Actor, type AgentActor } from "@/lib/services/auth/actor";
import { transaction } from "@/lib/services/db/client";
import { currentPolicy } from "@/lib/services/policies";

export async function readConversationWanted(agent: Actor): Promise<{ wanted: boolean }> {
  requireAgent(agent);
  return { wanted: isConversationWanted((await currentPolicy()).policy, agent.name) };
}

/** The background gate, between calls: a reminder at a turn's start, and a record at a compaction or the end. */
export async function followConversation(agent: Actor, input: unknown): Promise<ConductAnswer> {
  requireAgent(agent);
  const { session, moment, conversation } = parseOrRefuse(conductReportSchema, input);
  const { policy } = await currentPolicy();
  if (!isConversationWanted(policy, agent.name)) return { wanted: false };
  const carried = caughtUp(conversation, policy);
  if (!carried) {
    throw new Refusal(
      "invalid",
      "This console did not write that state. Send the conversation from its start.",
    );
  }
  const answer = { wanted: true, state: packed(carried) };
  const jobs = policy.conduct.background === "off" ? [] : plainJobs(carried);
  if (jobs.length === 0) return answer;
  if (moment === "turn") return { ...answer, warning: reminderOf(jobs) };
  await admitReport(agent);
  await recordUnverified(agent, session, moment, jobs);
  return answer;
}

/** Once for the same jobs, however often the report is sent or the session compacted. */
function recordUnverified(
  agent: AgentActor,
  session: string,
  moment: string,
  jobs: BackgroundProcess[],
): Promise<void> {
  const names = namesOf(jobs);
  return transaction(async (tx) => {
    const { plugin } = await countSighting(tx, agent.id, "plugin", ["unverified", session, moment, names]);
    if (plugin > 1) return;
    await recordEvent(tx, {
      type: "conduct.left_unverified",
      actor: agent,
      facts: { moment, count: jobs.length },
      content: { session: inertLine(session), jobs: inertLine(names) },
      quiet: true,
    });
  });
}
