import type { ActionKind } from "@/lib/core/gate/lifecycle";
import { can, rolesThatCan, type Ability, type Role } from "@/lib/core/people/roles";
import { Refusal } from "@/lib/core/refusal";

export interface PersonActor {
  kind: "person";
  id: string;
  name: string;
  role: Role;
  /** Set when they came by token, not by signing in. */
  tokenId?: string;
  /** Set when they came by signing in. */
  sessionId?: string;
  /** Set when they answered a message, such as `whatsapp`. */
  channel?: string;
}

export interface AgentActor {
  kind: "agent";
  id: string;
  name: string;
  tokenId: string;
}

export interface HostActor {
  kind: "host";
  id: string;
  name: string;
  tokenId: string;
}

/** Whoever can read the data folder. They administer the console, but are nobody who could decide. */
export const OPERATOR = { kind: "operator", id: null, name: "The operator" } as const;
export const SYSTEM = { kind: "system", id: null, name: "Countersign" } as const;
export const STRANGER = { kind: "stranger", id: null, name: "Someone not signed in" } as const;

export type Actor = PersonActor | AgentActor | HostActor | typeof OPERATOR | typeof SYSTEM | typeof STRANGER;

export function personActor(person: Omit<PersonActor, "kind">): PersonActor {
  const { id, name, role, tokenId, sessionId, channel } = person;
  // A query gives null for a channel that is not there.
  return { kind: "person", id, name, role, tokenId, sessionId, channel: channel ?? undefined };
}

export function may(actor: Actor, ability: Ability): boolean {
  if (actor.kind === "person") return can(actor.role, ability);
  return actor.kind === "operator" && ability !== "decide";
}

export function lacking(ability: Ability): Refusal {
  const roles = new Intl.ListFormat("en-GB", { type: "disjunction" }).format(rolesThatCan(ability));
  return new Refusal("forbidden", `Only a person with the role ${roles} can do this.`);
}

export function mayDecide(actor: Actor): actor is PersonActor {
  return may(actor, "decide");
}

/** A staged write changes what the agent will do from then on, so it takes a security lead. */
export const ABILITY_TO_DECIDE: Record<ActionKind, Ability> = {
  tool_call: "decide",
  staged_write: "secure",
  console_change: "secure",
};

export function requireAbility(actor: Actor, ability: Ability): void {
  if (!may(actor, ability)) throw lacking(ability);
}

export function requireDecider(actor: Actor): asserts actor is PersonActor {
  requireAbility(actor, "decide");
}

export function requireAgent(actor: Actor): asserts actor is AgentActor {
  if (actor.kind !== "agent") throw new Refusal("forbidden", "This needs an agent's token.");
}

export function requireHost(actor: Actor): asserts actor is HostActor {
  if (actor.kind !== "host") throw new Refusal("forbidden", "This needs a host's token.");
}
