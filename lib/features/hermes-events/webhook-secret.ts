import { createHmac, timingSafeEqual } from "node:crypto";
import { z } from "zod";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { recordEvent } from "@/lib/services/audit/record";
import { requireAbility, type Actor, type AgentActor } from "@/lib/services/auth/actor";
import { config } from "@/lib/services/config";
import { db, transaction } from "@/lib/services/db/client";
import { isId } from "@/lib/services/db/ids";
import { key } from "@/lib/services/keys";

const VARIABLE = "COUNTERSIGN_REPORT_SECRET";
/** Not the events that carry the conversation, which then never leaves the agent's machine. */
const EVENTS = [
  "post_tool_call",
  "post_approval_response",
  "on_session_start",
  "on_session_finalize",
  "on_skill_lifecycle",
  "subagent_start",
  "subagent_stop",
];

function secretOf(agentId: string, generation: number): string {
  return `whsec_${createHmac("sha256", key("webhook")).update(`hermes ${agentId} ${generation}`).digest("hex")}`;
}

export interface WebhookSetup {
  /** A line for the profile's `.env`. */
  environment: string;
  /** For its `config.yaml`. */
  config: string;
}

const requestSchema = z.object({ agent: z.string().max(120), replace: z.boolean().default(false) });

/** Shows an agent's secret, or replaces it and shows the new one. Either is on the record. */
export async function revealWebhookSecret(actor: Actor, input: unknown): Promise<WebhookSetup> {
  requireAbility(actor, "secure");
  const { agent: name, replace } = parseOrRefuse(requestSchema, input);
  return transaction(async (tx) => {
    const agent = await tx.agent.findUnique({ where: { name }, select: { id: true } });
    if (!agent) throw new Refusal("not_found", "There is no such agent.");
    const [{ generation }] = await tx.$queryRaw<[{ generation: number }]>`
      INSERT INTO "HermesWebhook" AS w ("agentId", generation) VALUES (${agent.id}::uuid, ${Number(replace)}::int)
      ON CONFLICT ("agentId") DO UPDATE SET generation = w.generation + excluded.generation RETURNING generation`;
    const type = replace ? "hermes.secret_replaced" : "hermes.secret_revealed";
    await recordEvent(tx, { type, actor, facts: { agent: agent.id } });
    return {
      environment: `${VARIABLE}=${secretOf(agent.id, generation)}`,
      config: [
        "hooks:",
        "  outbound:",
        "    - name: countersign",
        `      url: ${new URL(`/api/v1/webhooks/hermes/${agent.id}`, config.publicUrl).href}`,
        `      secret_env: ${VARIABLE}`,
        `      events: [${EVENTS.join(", ")}]`,
        "",
      ].join("\n"),
    };
  });
}

/** The agent that signed these bytes. One whose tokens are all revoked can no longer report. */
export async function webhookSender(
  agentId: string,
  body: Uint8Array,
  signature: string | null,
): Promise<AgentActor> {
  const given = /^sha256=([0-9a-f]{64})$/i.exec(signature ?? "")?.[1];
  if (!given) {
    const advice = `Hermes sends none while ${VARIABLE} is not set in its environment.`;
    throw new Refusal(
      "unauthenticated",
      `X-Hermes-Signature-256 must be sha256= and 64 hex digits. ${advice}`,
    );
  }
  const [found] = isId(agentId)
    ? await db().$queryRaw<{ name: string; tokenId: string; generation: number }[]>`
        SELECT a.name, t.id AS "tokenId", w.generation FROM "Agent" a JOIN "HermesWebhook" w ON w."agentId" = a.id
        JOIN "Token" t ON t."agentId" = a.id AND t."revokedAt" IS NULL WHERE a.id = ${agentId}::uuid LIMIT 1`
    : [];
  const expected = found && createHmac("sha256", secretOf(agentId, found.generation)).update(body).digest();
  if (!expected || !timingSafeEqual(expected, Buffer.from(given, "hex")))
    throw new Refusal("unauthenticated", "The signature is not that of a connected agent at this address.");
  return { kind: "agent", id: agentId, name: found.name, tokenId: found.tokenId };
}

export interface WebhookState {
  agent: string;
  lastDeliveryAt: string | null;
}

export async function listWebhooks(actor: Actor): Promise<WebhookState[]> {
  requireAbility(actor, "read");
  const rows = await db().$queryRaw<{ agent: string; lastDeliveryAt: Date | null }[]>`
    SELECT a.name AS agent, w."lastDeliveryAt" FROM "Agent" a LEFT JOIN "HermesWebhook" w ON w."agentId" = a.id
    WHERE EXISTS (SELECT FROM "Token" WHERE "agentId" = a.id AND "revokedAt" IS NULL) ORDER BY a.name`;
  return rows.map(({ agent, lastDeliveryAt }) => ({
    agent,
    lastDeliveryAt: lastDeliveryAt?.toISOString() ?? null,
  }));
}
