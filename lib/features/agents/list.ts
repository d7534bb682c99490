import { pick } from "@/lib/core/pick";
import { modeFor, type Mode } from "@/lib/core/policy";
import { DOCTOR_PROBE_RULE } from "@/lib/core/risk/probe";
import { requireAbility, type Actor } from "@/lib/services/auth/actor";
import { db } from "@/lib/services/db/client";
import { currentPolicy } from "@/lib/services/policies";
import { DISPATCH_KEY } from "../dispatch/key";
import { GATE_CHANGES } from "./proof";

export type Protection =
  | "disconnected"
  | "not_connected"
  | "not_loaded"
  | "no_calls"
  | "not_enforced"
  | "other_hooks"
  | "mistakes_only"
  | "unverified"
  | "protected";

export interface AgentRow {
  id: string;
  name: string;
  host: string | null;
  adapter: string | null;
  mode: Mode;
  protection: Protection;
  /** Why Hermes would not load the gate, as its companion reports. */
  gateFault: string | null;
  otherHooks: string[] | null;
  yolo: boolean | null;
  reachesDataFolder: boolean | null;
  frozen: { at: string; by: string | null; reason: string | null } | null;
  lastCallAt: string | null;
  lastProbeAt: string | null;
  /** Set until a real call has come after the gate last changed. `since` says how it changed. */
  awaitsCall: { since: string; at: string } | null;
}

interface Known extends Omit<
  AgentRow,
  "mode" | "protection" | "frozen" | "lastCallAt" | "lastProbeAt" | "awaitsCall"
> {
  hasToken: boolean;
  /** A live host reports it, and it has never had a token. */
  isOnlyReported: boolean;
  frozenAt: Date | null;
  frozenBy: string | null;
  frozenReason: string | null;
  lastCallAt: Date | null;
  lastProbeAt: Date | null;
  /** The last call that can only have come from the agent's own adapter, at work. */
  provedAt: Date | null;
  changedAt: Date | null;
  change: keyof typeof GATE_CHANGES;
}

function awaitedCall({ provedAt, changedAt, change }: Known): AgentRow["awaitsCall"] {
  if (!changedAt || (provedAt && provedAt >= changedAt)) return null;
  return { since: GATE_CHANGES[provedAt ? change : "connected"], at: changedAt.toISOString() };
}

/** "Protected" is earned: a real call came since the gate last changed, and nothing known or unknown could get round them. */
function protectionOf(agent: Known, mode: Mode): Protection {
  if (!agent.hasToken) return agent.isOnlyReported && agent.gateFault ? "not_connected" : "disconnected";
  if (agent.gateFault) return "not_loaded";
  if (awaitedCall(agent)) return "no_calls";
  if (mode === "off" || mode === "observe") return "not_enforced";
  if (agent.otherHooks?.length) return "other_hooks";
  if (agent.reachesDataFolder) return "mistakes_only";
  return agent.otherHooks === null || agent.reachesDataFolder === null ? "unverified" : "protected";
}

export async function listAgents(actor: Actor): Promise<AgentRow[]> {
  requireAbility(actor, "read");
  const { policy } = await currentPolicy();
  const agents = await db().$queryRaw<Known[]>`
    SELECT a.id, a.name, h.name AS host, a.adapter, a."otherHooks", a."reachesDataFolder", t."hasToken",
      NOT EXISTS (SELECT FROM "Token" WHERE "agentId" = a.id)
        AND EXISTS (SELECT FROM "Token" WHERE "hostId" = a."hostId" AND "revokedAt" IS NULL) AS "isOnlyReported",
      a.yolo, a."frozenAt", a."frozenBy", a."frozenReason",
      (SELECT max(s."gateFault") FROM "Profile" p JOIN "Posture" s ON s."profileId" = p.id WHERE p."agentId" = a.id) AS "gateFault",
      (SELECT max("createdAt") FROM "Action"
        WHERE "agentId" = a.id AND kind = 'tool_call' AND rule <> ${DOCTOR_PROBE_RULE}) AS "lastCallAt",
      -- A freeze hides that a call is the doctor's probe, and the MCP endpoint is reached with no adapter loaded.
      (SELECT max("createdAt") FROM "Action"
        WHERE "agentId" = a.id AND kind = 'tool_call' AND rule NOT IN (${DOCTOR_PROBE_RULE}, 'freeze')
          AND NOT (starts_with(coalesce("idempotencyKey", ''), ${DISPATCH_KEY}) AND (a.adapter IS NOT NULL OR a."hostId" IS NOT NULL))) AS "provedAt",
      greatest(a."gateChangedAt", t.at) AS "changedAt", CASE WHEN a."gateChangedAt" > t.at THEN a."gateChange" ELSE 'token' END AS change,
      (SELECT max("createdAt") FROM "Action" WHERE "agentId" = a.id AND state = 'blocked' AND rule = ${DOCTOR_PROBE_RULE}) AS "lastProbeAt"
    FROM "Agent" a LEFT JOIN "Host" h ON h.id = a."hostId",
      -- Calls from before a reconnection prove nothing about the adapter that is there now.
      LATERAL (SELECT max(greatest("createdAt", "revokedAt")) AS at, count(*) FILTER (WHERE "revokedAt" IS NULL) > 0 AS "hasToken"
        FROM "Token" WHERE "agentId" = a.id) t
    ORDER BY a.name`;
  return agents.map((agent) => {
    const { name, frozenAt } = agent;
    const mode = modeFor(policy, name);
    return {
      ...pick(agent, "id", "name", "host", "adapter", "gateFault", "otherHooks", "yolo", "reachesDataFolder"),
      frozen: frozenAt && { at: frozenAt.toISOString(), by: agent.frozenBy, reason: agent.frozenReason },
      mode,
      protection: protectionOf(agent, mode),
      awaitsCall: awaitedCall(agent),
      lastCallAt: agent.lastCallAt?.toISOString() ?? null,
      lastProbeAt: agent.lastProbeAt?.toISOString() ?? null,
    };
  });
}
