import { lockByName, type Tx } from "@/lib/services/db/client";

/** Changes to people take turns, so that two admins cannot each remove the other. */
export function lockPeople(tx: Tx): Promise<void> {
  return lockByName(tx, "people");
}

export async function hasAdminWhoCanSignIn(tx: Tx): Promise<boolean> {
  return (await tx.person.count({ where: { role: "admin", active: true, passwordHash: { not: null } } })) > 0;
}
