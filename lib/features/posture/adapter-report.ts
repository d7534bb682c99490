import { agentReportSchema, type AgentSelf } from "@/lib/core/api/access";
import { reportedLoosenings } from "@/lib/core/hermes/posture/drift";
import type { SelfReport } from "@/lib/core/hermes/posture/facts";
import { canonicalJson } from "@/lib/core/json/canonical";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { inertLine } from "@/lib/core/text/inert";
import { recordEvent } from "@/lib/services/audit/record";
import { requireAgent, type Actor } from "@/lib/services/auth/actor";
import { countAttempt, THROTTLE_MINUTES } from "@/lib/services/auth/throttle";
import { config } from "@/lib/services/config";
import { transaction, type Tx } from "@/lib/services/db/client";
import { Prisma, type Agent } from "@/lib/services/db/generated/client";
import { awaitNextCall } from "../agents/proof";
import { observePosture } from "./observe";
import { loosenedAlert } from "./record";

export function describeSelf(agent: Actor): AgentSelf {
  requireAgent(agent);
  return { id: agent.id, name: agent.name, dataFolder: config.dataFolder ?? null };
}

/** Only Hermes has a profile to compare, so the last report stands in for it. */
async function alertIfLoosened(tx: Tx, actor: Actor, before: Agent, after: Agent): Promise<void> {
  const changes = reportedLoosenings(before as SelfReport, after as SelfReport);
  if (changes.length === 0) return;
  await recordEvent(tx, {
    type: "posture.loosened",
    actor,
    facts: { agent: after.id, changes: changes.length, outside: true },
    content: { changes },
    alert: loosenedAlert(after.id, after.name, changes),
  });
}

export async function reportOnSelf(agent: Actor, input: unknown): Promise<AgentSelf> {
  requireAgent(agent);
  const { adapter, reachesDataFolder, yolo, otherHooks } = parseOrRefuse(agentReportSchema, input);
  const report = {
    adapter: inertLine(adapter),
    reachesDataFolder,
    yolo,
    otherHooks: otherHooks && otherHooks.map((hook) => inertLine(hook)),
  };
  const profile = await transaction(async (tx) => {
    const where = { id: agent.id };
    const before = await tx.agent.findUniqueOrThrow({ where });
    const after = await tx.agent.update({
      where,
      data: { ...report, otherHooks: otherHooks === null ? Prisma.DbNull : (report.otherHooks ?? undefined) },
    });
    // Every start of an agent reports, and only a difference is worth a record.
    if (canonicalJson(before) !== canonicalJson(after)) {
      if ((await countAttempt("report", agent.id, tx)) !== "allowed")
        throw new Refusal(
          "throttled",
          `This report has changed too often. Wait up to ${THROTTLE_MINUTES} minutes.`,
        );
      await recordEvent(tx, { type: "agent.reported", actor: agent, content: report });
    }
    if ((before as SelfReport).otherHooks?.length && !(after as SelfReport).otherHooks?.length)
      await awaitNextCall(tx, agent.id, "hooks");
    const reported = await tx.profile.findFirst({
      where: { agentId: agent.id, undoOnly: false },
      select: { id: true },
    });
    if (!reported) await alertIfLoosened(tx, agent, before, after);
    return reported;
  });
  if (profile) await observePosture(agent, profile.id);
  return describeSelf(agent);
}
