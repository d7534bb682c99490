import { ROLES, type Role } from "@/lib/core/people/roles";
import { Refusal } from "@/lib/core/refusal";
import { recordEvent } from "@/lib/services/audit/record";
import { SYSTEM } from "@/lib/services/auth/actor";
import { config } from "@/lib/services/config";
import { db, transaction } from "@/lib/services/db/client";
import { newId } from "@/lib/services/db/ids";
import { lockPeople } from "./admins";
import { startSession, type SessionClaims } from "./sessions";

const NAMES: Record<Role, string> = {
  approver: "Demo approver",
  security: "Demo security lead",
  auditor: "Demo auditor",
  admin: "Demo admin",
};

/** One person for each role. They have no password, and only a demo console lets them in. */
export function createDemoPeople(): Promise<void> {
  return transaction(async (tx) => {
    await lockPeople(tx);
    for (const role of ROLES) {
      const person = { id: newId(), login: `demo-${role}`, name: NAMES[role], role };
      const { count } = await tx.person.createMany({ data: person, skipDuplicates: true });
      if (count > 0)
        await recordEvent(tx, { type: "person.joined", actor: SYSTEM, facts: { person: person.id, role } });
    }
  });
}

export async function signInToDemo(role: string): Promise<SessionClaims> {
  const known = config.demo && (ROLES as readonly string[]).includes(role);
  const person = known ? await db().person.findUnique({ where: { login: `demo-${role}` } }) : null;
  if (!person?.active) throw new Refusal("unauthenticated", "That demo sign-in is not available.");
  return transaction((tx) => startSession(tx, person));
}
