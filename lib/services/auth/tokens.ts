import { randomBytes } from "node:crypto";
import { can } from "@/lib/core/people/roles";
import { Refusal } from "@/lib/core/refusal";
import { config } from "../config";
import { gateDb, type Tx } from "../db/client";
import { newId } from "../db/ids";
import { keyedHash } from "../keys";
import { OPERATOR, personActor, type Actor, type AgentActor, type PersonActor } from "./actor";
import { refuseRestoredToken, waitsForAdmin } from "./restored";

const TOKEN_PREFIX = { agent: "csa_", host: "csh_", person: "csp_" } as const;

/** The `channel` of a person who acts through a paired app. */
const DEVICE_CHANNEL = "device";

const RECALL_MS = 60_000;
const recentAgents = new Map<string, { agent: AgentActor; until: number }>();

export function newSecret(prefix: string, bytes: number = 32): { secret: string; hash: string } {
  const secret = prefix + randomBytes(bytes).toString("base64url");
  return { secret, hash: secretHash(secret) };
}

/** Keyed, so that whoever can only write to the database cannot add a token of their own. */
export function secretHash(secret: string): string {
  return keyedHash("token", secret);
}

/** The caller has checked the authority, and records the event. */
export async function storeToken(
  tx: Tx,
  kind: keyof typeof TOKEN_PREFIX,
  ownerId: string,
  device?: { deviceName: string; deviceEpoch: number },
): Promise<{ id: string; token: string }> {
  const [id, { secret, hash }] = [newId(), newSecret(TOKEN_PREFIX[kind])];
  await tx.token.create({ data: { id, hash, hint: secret.slice(-4), [`${kind}Id`]: ownerId, ...device } });
  return { id, token: secret };
}

export function badToken(): Refusal {
  return new Refusal("unauthenticated", "This token is unknown or has been revoked.");
}

export async function authenticate(token: string): Promise<Actor> {
  const hash = secretHash(token);
  if (config.operatorToken && hash === secretHash(config.operatorToken)) return OPERATOR;

  const [owner] = await gateDb.$queryRaw<Actor[]>`
    WITH live AS (SELECT * FROM "Token" WHERE hash = ${hash} AND "revokedAt" IS NULL),
    touched AS (
      UPDATE "Token" SET "lastUsedAt" = now()
      WHERE id IN (SELECT id FROM live) AND ("lastUsedAt" IS NULL OR "lastUsedAt" < now() - interval '1 minute')
    )
    SELECT 'agent' AS kind, a.id, a.name, NULL AS role, live.id AS "tokenId", NULL AS channel
      FROM live JOIN "Agent" a ON a.id = "agentId"
    UNION ALL SELECT 'host', h.id, h.name, NULL, live.id, NULL FROM live JOIN "Host" h ON h.id = "hostId"
    UNION ALL SELECT 'person', p.id, p.name, p.role::text, live.id, CASE WHEN "deviceName" IS NOT NULL THEN ${DEVICE_CHANNEL}::text END
      FROM live JOIN "Person" p ON p.id = "personId" AND p.active AND ("deviceName" IS NULL OR "deviceEpoch" = p."sessionEpoch")`;
  if (!owner) throw badToken();
  if (owner.kind !== "person") return owner;
  const person = isDevice(owner) ? asApprover(owner) : personActor(owner);
  return (await waitsForAdmin(person)) ? refuseRestoredToken(person) : person;
}

export function isDevice(actor: Actor): boolean {
  return actor.kind === "person" && actor.channel === DEVICE_CHANNEL;
}

/** An auditor's device is refused outright: as an auditor it could export the log, which no approver can. */
function asApprover(owner: PersonActor): PersonActor {
  if (!can(owner.role, "decide"))
    throw new Refusal("unauthenticated", "The owner of this device can no longer decide actions.");
  return personActor({ ...owner, role: "approver" });
}

/** Saves a query on the hot path. Only for `proposeAction`, whose own statements check the token again. */
export async function recallOrAuthenticate(token: string): Promise<Actor> {
  const hash = secretHash(token);
  const recent = recentAgents.get(hash);
  if (recent && recent.until > Date.now()) return recent.agent;
  recentAgents.delete(hash);
  const actor = await authenticate(token);
  if (actor.kind === "agent") recentAgents.set(hash, { agent: actor, until: Date.now() + RECALL_MS });
  return actor;
}
