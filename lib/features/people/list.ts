import type { Role } from "@/lib/core/people/roles";
import { pick } from "@/lib/core/pick";
import { inertLine } from "@/lib/core/text/inert";
import { requireAbility, type Actor } from "@/lib/services/auth/actor";
import { databaseNow, db } from "@/lib/services/db/client";
import type { Person } from "@/lib/services/db/generated/client";

export interface PersonRow extends Pick<Person, "id" | "name" | "login" | "role" | "active"> {
  hasPassword: boolean;
  /** Null unless they have used single sign-on. */
  groups: string[] | null;
  isYou: boolean;
}

export interface InvitationRow {
  id: string;
  login: string;
  role: Role;
  expiresAt: string;
}

export async function listPeople(
  actor: Actor,
): Promise<{ people: PersonRow[]; invitations: InvitationRow[] }> {
  requireAbility(actor, "manage");
  const people = await db().person.findMany({ orderBy: { createdAt: "asc" } });
  const invitations = await db().oneTimeCode.findMany({
    where: { purpose: "invite", spentAt: null, expiresAt: { gt: await databaseNow() } },
    orderBy: { createdAt: "asc" },
  });
  return {
    people: people.map((person) => ({
      ...pick(person, "id", "name", "login", "role", "active"),
      hasPassword: person.passwordHash !== null,
      groups: person.signOnKey ? person.groups.map((group) => inertLine(group)) : null,
      isYou: person.id === actor.id,
    })),
    invitations: invitations.map(({ id, login, role, expiresAt }) => ({
      id,
      login: login!,
      role: role!,
      expiresAt: expiresAt.toISOString(),
    })),
  };
}
