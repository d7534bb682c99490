import { z } from "zod";
import { ROLES } from "@/lib/core/people/roles";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import type { NewEvent } from "@/lib/services/audit/events";
import { recordEvent } from "@/lib/services/audit/record";
import { requireAbility, type Actor } from "@/lib/services/auth/actor";
import { withdrawCodes } from "@/lib/services/auth/codes";
import { transaction, type Tx } from "@/lib/services/db/client";
import type { Person } from "@/lib/services/db/generated/client";
import { findById } from "@/lib/services/db/ids";
import { hasAdminWhoCanSignIn, lockPeople } from "./admins";

const changeSchema = z.object({ role: z.enum(ROLES).optional(), active: z.boolean().optional() });
export type PersonChange = z.input<typeof changeSchema>;

/** Takes effect on that person's next request, in the browser and by token. */
export async function changePerson(actor: Actor, id: string, input: unknown): Promise<void> {
  requireAbility(actor, "manage");
  const change = parseOrRefuse(changeSchema, input);
  if (id === actor.id)
    throw new Refusal("conflict", "Another admin has to change your role or deactivate you.");
  await transaction(async (tx) => {
    await lockPeople(tx);
    const before = await findById("person", id, (where) => tx.person.findUnique({ where }));
    const hadAdmin = await hasAdminWhoCanSignIn(tx);
    const sessionEpoch = before.sessionEpoch + Number(change.active === false);
    const after = await tx.person.update({ where: { id }, data: { ...change, sessionEpoch } });
    if (hadAdmin && !(await hasAdminWhoCanSignIn(tx))) {
      throw new Refusal("conflict", "That would leave no admin who can sign in.");
    }
    await noteChange(tx, before, after, { actor });
  });
}

/** Records a change to a person, and withdraws the links that were made with an authority they have lost. */
export async function noteChange(
  tx: Tx,
  before: Person,
  { id, role, active }: Person,
  event: Omit<NewEvent, "type">,
): Promise<void> {
  if (!active || role !== "admin") await withdrawCodes(tx, { issuerId: id });
  if (!active) await withdrawCodes(tx, { personId: id });
  await recordEvent(tx, {
    ...event,
    type: "person.changed",
    facts: { person: id, role, active, roleBefore: before.role, activeBefore: before.active, ...event.facts },
  });
}
