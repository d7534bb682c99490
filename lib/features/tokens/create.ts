import { tokenRequestSchema, type NewToken, type TokenRequest } from "@/lib/core/api/access";
import { normaliseLogin } from "@/lib/core/people/credentials";
import type { Role } from "@/lib/core/people/roles";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { recordEvent } from "@/lib/services/audit/record";
import type { Actor } from "@/lib/services/auth/actor";
import { requireOnRecord } from "@/lib/services/auth/refusals";
import { storeToken } from "@/lib/services/auth/tokens";
import { lockByName, transaction, type Tx } from "@/lib/services/db/client";
import { newId } from "@/lib/services/db/ids";
import { lockPeople } from "../people/admins";

export async function createToken(actor: Actor, input: unknown): Promise<NewToken> {
  await requireOnRecord(actor, "manage", "token.create_refused");
  const request = parseOrRefuse(tokenRequestSchema, input);
  const { id, token } = await transaction((tx) => issueToken(tx, actor, request));
  return { id, token };
}

/** Finds or creates the owner by name. The caller has checked the authority. */
export async function issueToken(
  tx: Tx,
  actor: Actor,
  { role, name }: TokenRequest,
): Promise<NewToken & { ownerId: string }> {
  const kind = role === "agent" || role === "host" ? role : "person";
  const ownerId =
    role === "agent" || role === "host"
      ? await machineNamed(tx, role, name)
      : await personNamed(tx, actor, role, name);
  const { id, token } = await storeToken(tx, kind, ownerId);
  await recordEvent(tx, {
    type: "token.created",
    actor,
    facts: { token: id, role, owner: ownerId },
    content: { name },
  });
  return { id, token, ownerId };
}

async function machineNamed(tx: Tx, kind: "agent" | "host", name: string): Promise<string> {
  await lockByName(tx, `${kind} ${name}`);
  const query = { where: { name }, create: { id: newId(), name }, update: {} };
  return (await (kind === "agent" ? tx.agent.upsert(query) : tx.host.upsert(query))).id;
}

async function personNamed(tx: Tx, actor: Actor, role: Role, name: string): Promise<string> {
  await lockPeople(tx);
  const login = normaliseLogin(name);
  const byLogin = await tx.person.findUnique({ where: { login } });
  const [found, namesake] = byLogin ? [byLogin] : await tx.person.findMany({ where: { name }, take: 2 });
  if (namesake)
    throw new Refusal("conflict", `Several people are called ${name}. Give the email they sign in with.`);
  if (found && !found.active) throw new Refusal("conflict", `${name} is deactivated.`);
  if (found && found.role !== role) {
    throw new Refusal(
      "conflict",
      `${name} has the role ${found.role}, and a token carries its owner's role.`,
    );
  }
  if (found) return found.id;

  const { id } = await tx.person.create({ data: { id: newId(), login, name, role } });
  await recordEvent(tx, {
    type: "person.joined",
    actor,
    facts: { person: id, role },
    content: { login, name },
  });
  return id;
}
