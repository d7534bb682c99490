import { personActor } from "@/lib/services/auth/actor";
import { withdrawCodes } from "@/lib/services/auth/codes";
import type { Tx } from "@/lib/services/db/client";
import type { Person } from "@/lib/services/db/generated/client";
import { dropEndpoint } from "../channels/endpoints";

/** Ends all that someone with the old password could have got: sessions, paired apps, linked numbers and browsers. */
export async function setPassword(tx: Tx, personId: string, passwordHash: string): Promise<Person> {
  const person = await tx.person.update({
    where: { id: personId },
    data: { passwordHash, sessionEpoch: { increment: 1 } },
  });
  await withdrawCodes(tx, { personId });
  for (const endpoint of await tx.endpoint.findMany({ where: { personId, liveKey: { not: null } } }))
    await dropEndpoint(tx, personActor(person), endpoint, "A new password was set.");
  return person;
}
