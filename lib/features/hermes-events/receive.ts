import { hasTooManyValues } from "@/lib/core/gate/call-size";
import {
  answerType,
  didRun,
  hermesReportSchema,
  type HermesReport,
  type ReportSource,
} from "@/lib/core/history/hermes-report";
import { parseJson } from "@/lib/core/json/parse";
import { DEFAULT_POLICY } from "@/lib/core/policy";
import { parseOrRefuse } from "@/lib/core/refusal";
import { assess } from "@/lib/core/risk/assess";
import { oneLine } from "@/lib/core/text/escape";
import { plainLine } from "@/lib/core/text/inert";
import { recordEvent } from "@/lib/services/audit/record";
import { admitReport } from "@/lib/services/audit/report-limit";
import { countSighting, isNews } from "@/lib/services/audit/sightings";
import { requireAgent, type Actor, type AgentActor } from "@/lib/services/auth/actor";
import { transaction, type Tx } from "@/lib/services/db/client";
import { newId } from "@/lib/services/db/ids";
import { recordUndecided, type RanCall } from "../gaps/undecided";
import { webhookSender } from "./webhook-secret";

const LONGEST_NAME = 256;
const LONGEST_CALL = 2000;

export interface Received {
  duplicate: boolean;
}

/** Masked before it is cut, so that no half of a secret is left. */
function kept(text: string, longest = LONGEST_NAME): string | undefined {
  return plainLine(text, longest) || undefined;
}

function describeRun({ tool_name: tool, tool_input: args, session_id, extra }: HermesReport): RanCall {
  // The gap is worth recording even if the arguments are too many to judge.
  const { headline, display, score } = assess(
    { tool, args: hasTooManyValues(args) ? {} : args },
    DEFAULT_POLICY,
  );
  return {
    tool: kept(tool) ?? "",
    session: kept(session_id),
    callId: kept(extra.tool_call_id),
    status: extra.status === "error" ? "error" : "ok",
    headline,
    score,
    call: oneLine(display, LONGEST_CALL),
  };
}

async function recordAnswer(
  tx: Tx,
  agent: AgentActor,
  source: ReportSource,
  report: HermesReport,
): Promise<void> {
  const { tool_call_id: callId, choice, surface, command, description } = report.extra;
  if (
    !(await isNews(tx, agent.id, source, ["answer", report.session_id, callId, surface, choice, description]))
  )
    return;
  await recordEvent(tx, {
    type: answerType(report.extra),
    actor: agent,
    facts: { source },
    content: {
      session: kept(report.session_id),
      callId: kept(callId),
      choice: kept(choice),
      surface: kept(surface),
      call:
        command &&
        oneLine(assess({ tool: "terminal", args: { command } }, DEFAULT_POLICY).display, LONGEST_CALL),
      flaggedAs: kept(description),
    },
    quiet: true,
  });
}

function recordDelivery(
  tx: Tx,
  agent: AgentActor,
  source: ReportSource,
  report: HermesReport,
): Promise<void> {
  const { extra } = report;
  return recordEvent(tx, {
    type: "hermes.reported",
    actor: agent,
    facts: { source, hook: report.hook_event_name },
    content: {
      session: kept(report.session_id),
      sentAt: kept(report.timestamp, 40),
      tool: kept(report.tool_name),
      callId: kept(extra.tool_call_id),
      status: kept(extra.status || extra.child_status),
      platform: kept(extra.platform),
      subagent: kept(extra.child_session_id),
      skill: extra.skill_name ? kept(`${extra.skill_name} ${extra.action}`) : undefined,
    },
    quiet: true,
  });
}

async function receive(agent: AgentActor, source: ReportSource, input: unknown): Promise<Received> {
  const report = parseOrRefuse(hermesReportSchema, input);
  await admitReport(agent);
  const hook = report.hook_event_name;
  const ran = hook === "post_tool_call" && didRun(report) ? describeRun(report) : undefined;
  return transaction(async (tx) => {
    const { plugin, webhook } = await countSighting(tx, agent.id, source, ["delivery", report.delivery_id]);
    if (plugin + webhook > 1) return { duplicate: true };
    if (source === "webhook")
      await tx.$executeRaw`UPDATE "HermesWebhook" SET "lastDeliveryAt" = now() WHERE "agentId" = ${agent.id}::uuid`;

    if (hook === "post_approval_response") await recordAnswer(tx, agent, source, report);
    else if (source === "webhook") await recordDelivery(tx, agent, source, report);

    // The plugin reports only calls that it never asked about. A webhook reports them all.
    if (ran && source === "plugin") await recordUndecided(tx, agent, source, ran);
    else if (ran)
      await tx.$executeRaw`
        INSERT INTO "ReportedCall" (id, "agentId", call) VALUES (${newId()}::uuid, ${agent.id}::uuid, ${JSON.stringify(ran)})`;
    return { duplicate: false };
  });
}

/** What the plugin saw Hermes do on its own, in the shape of Hermes's webhooks. */
export async function receivePluginEvent(agent: Actor, input: unknown): Promise<Received> {
  requireAgent(agent);
  return receive(agent, "plugin", input);
}

/** The agent's shell can read the secret, so a delivery is only ever the agent's own word. It decides nothing. */
export async function receiveWebhook(
  agentId: string,
  body: Uint8Array,
  signature: string | null,
): Promise<Received> {
  const agent = await webhookSender(agentId, body, signature);
  return receive(agent, "webhook", parseJson(new TextDecoder().decode(body), { allowBrokenText: true }));
}
