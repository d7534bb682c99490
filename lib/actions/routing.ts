import type { Policy } from "@/lib/core/policy";
import { rolesThatCan } from "@/lib/core/people/roles";
import { Refusal } from "@/lib/core/refusal";
import { ABILITY_TO_DECIDE, lacking, may, mayDecide, type Actor } from "@/lib/services/auth/actor";
import type { Tx } from "@/lib/services/db/client";
import type { Action, Prisma } from "@/lib/services/db/generated/client";

export type Routing = Pick<Action, "routedTo" | "approverIds">;

/** Whose a held call is. If the route names nobody who could decide, it goes to the admins and says so. */
export async function routeCall(
  tx: Tx,
  policy: Policy,
  agent: string,
  tool: string,
): Promise<Routing | undefined> {
  const route = policy.routes.find(({ matches }) => matches(agent, tool));
  if (!route) return undefined;
  const named = await tx.person.findMany({
    where: {
      active: true,
      role: { in: [...rolesThatCan("decide")] },
      OR: [{ login: { in: route.logins } }, { groups: { hasSome: route.groups } }],
    },
  });
  if (named.length > 0) return { routedTo: route.words, approverIds: named.map(({ id }) => id) };
  const admins = await tx.person.findMany({ where: { active: true, role: "admin" } });
  return {
    routedTo: `an admin, as nobody in ${route.words} can decide`,
    approverIds: admins.map(({ id }) => id),
  };
}

/** Why this action is not theirs to decide, whatever its state. */
export function whyNotTheirs(
  actor: Actor,
  { kind, routedTo, approverIds }: Routing & Pick<Action, "kind">,
): Refusal | undefined {
  const ability = ABILITY_TO_DECIDE[kind];
  if (!mayDecide(actor) || !may(actor, ability)) return lacking(ability);
  if (routedTo === null || actor.role === "admin" || approverIds.includes(actor.id)) return undefined;
  return new Refusal("forbidden", `The policy gives this action to ${routedTo}.`);
}

/** Leaves out the actions that the policy gives to other people. */
export function routedTo(actor: Actor): Prisma.ActionWhereInput {
  if (actor.kind !== "person" || actor.role === "admin") return {};
  return { OR: [{ routedTo: null }, { approverIds: { has: actor.id } }] };
}

/** An approver's Inbox holds only what is theirs. The other roles oversee all of it. */
export function onlyOwnInbox(actor: Actor): string | null {
  return actor.kind === "person" && actor.role === "approver" ? actor.id : null;
}
