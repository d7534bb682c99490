import { hash } from "node:crypto";
import { accessConfirmationSchema, type AccessItem, type AccessList } from "@/lib/core/api/access";
import { scopeInWords } from "@/lib/core/grants/scope";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { recordEvent } from "@/lib/services/audit/record";
import { requireAbility, type Actor } from "@/lib/services/auth/actor";
import { requireOnRecord } from "@/lib/services/auth/refusals";
import { db, transaction } from "@/lib/services/db/client";
import { removeEndpoint } from "../channels/endpoints";
import { channelOf } from "../channels/registry";
import { listDevices } from "../devices/list";
import { unpairDevice } from "../devices/unpair";
import { liveGrants } from "../grants/live";
import { revokeGrant } from "../grants/revoke";
import { changePerson } from "../people/change";
import { listTokens } from "../tokens/list";
import { revokeToken } from "../tokens/revoke";

const REVOKE: Record<AccessItem["kind"], (actor: Actor, id: string) => Promise<void>> = {
  person: (actor, id) => changePerson(actor, id, { active: false }),
  token: revokeToken,
  device: unpairDevice,
  channel: removeEndpoint,
  grant: revokeGrant,
};

function item(kind: AccessItem["kind"], id: string, name: string, ...facts: (string | null)[]): AccessItem {
  return { kind, id, name, detail: facts.filter(Boolean).join(" · ") };
}

/** What a deactivated person has is left out, since none of it works. */
async function readItems(actor: Actor): Promise<AccessItem[]> {
  const [active, orderBy] = [{ active: true }, { id: "asc" } as const];
  const [people, tokens, devices, endpoints, grants, agents] = await Promise.all([
    db().person.findMany({ where: active, orderBy }),
    listTokens(actor, { OR: [{ personId: null }, { person: active }] }),
    listDevices(actor),
    db().endpoint.findMany({
      where: { liveKey: { not: null }, person: active },
      include: { person: true },
      orderBy,
    }),
    liveGrants(null),
    db().agent.findMany({ select: { id: true, name: true } }),
  ]);
  const audience = (agentId: string | null): string =>
    `for ${agents.find(({ id }) => id === agentId)?.name ?? "every agent"}`;
  return [
    ...people.map(({ id, name, login, role, passwordHash, signOnKey }) =>
      item("person", id, name, role, login, passwordHash && "password", signOnKey && "single sign-on"),
    ),
    ...tokens.map(({ id, name, role, hint }) => item("token", id, name, role, `…${hint}`)),
    ...devices.map(({ id, name, owner }) => item("device", id, name, owner)),
    ...endpoints.map((endpoint) =>
      item("channel", endpoint.id, `${channelOf(endpoint).label}: ${endpoint.label}`, endpoint.person!.name),
    ),
    ...grants.map((grant) =>
      item(
        "grant",
        grant.id,
        grant.name,
        scopeInWords(grant),
        audience(grant.agentId),
        `by ${grant.createdBy}`,
      ),
    ),
  ];
}

/** Everyone and everything that can get in, be told of a call, or release one. */
export async function listAccess(actor: Actor): Promise<AccessList> {
  requireAbility(actor, "manage");
  const [items, { restoredFrom }] = await Promise.all([readItems(actor), db().instance.findFirstOrThrow()]);
  const digest = hash("sha256", JSON.stringify([restoredFrom, items])).slice(0, 16);
  return { restoredFrom: restoredFrom?.toISOString() ?? null, items, digest };
}

export async function revokeAccess(actor: Actor, id: string): Promise<void> {
  const listed = (await listAccess(actor)).items.find((each) => each.id === id);
  if (!listed) throw new Refusal("not_found", "Nothing in the list of who has access has that id.");
  await REVOKE[listed.kind](actor, id);
}

/** Lets everyone in again and lifts the restore's freeze. A freeze that a person set stays. */
export async function confirmAccess(actor: Actor, input: unknown): Promise<{ frozen: boolean }> {
  await requireOnRecord(actor, "manage", "freeze.lift_refused");
  const { digest } = parseOrRefuse(accessConfirmationSchema, input);
  const list = await listAccess(actor);
  if (list.restoredFrom && digest !== list.digest)
    throw new Refusal("conflict", "That is not the list as it stands now. Read it again, then confirm.");
  return transaction(async (tx) => {
    const restored = { restoredFrom: { not: null } };
    const confirmed = await tx.instance.updateMany({ where: restored, data: { restoredFrom: null } });
    if (confirmed.count === 0) return new Refusal("conflict", "No restore is waiting to be confirmed.");
    await recordEvent(tx, {
      type: "backup.access_confirmed",
      actor,
      facts: { digest },
      content: { kept: list.items.map(({ kind, id }) => `${kind} ${id}`) },
    });
    const lifted = await tx.instance.updateMany({ where: { frozenBy: null }, data: { frozenAt: null } });
    if (lifted.count > 0) await recordEvent(tx, { type: "freeze.lifted", actor });
    return { frozen: lifted.count === 0 };
  });
}
