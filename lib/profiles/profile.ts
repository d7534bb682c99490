import { TIMES } from "@/lib/core/limits";
import { Refusal } from "@/lib/core/refusal";
import type { HostActor } from "@/lib/services/auth/actor";
import { db, lockByName, type Tx } from "@/lib/services/db/client";
import type { Host, Profile } from "@/lib/services/db/generated/client";
import { isId } from "@/lib/services/db/ids";

/** Another host's profile does not exist, as far as this one can tell. */
export async function ownProfile(host: HostActor, id: string): Promise<Profile> {
  const profile = isId(id)
    ? await db().profile.findFirst({ where: { id, hostId: host.id, undoOnly: false } })
    : null;
  if (!profile) throw new Refusal("not_found", "This host has reported no such profile.");
  return profile;
}

/** Take it before any action's lock. */
export function lockProfile(tx: Tx, profileId: string): Promise<void> {
  return lockByName(tx, `profile ${profileId}`);
}

export function isOnline({ lastSeenAt }: Pick<Host, "lastSeenAt">, now: Date): boolean {
  // Either way round, since the clock may have been set back.
  return lastSeenAt !== null && Math.abs(now.getTime() - lastSeenAt.getTime()) < TIMES.agentSilence * 1000;
}

export async function noteHostSeen(host: HostActor): Promise<void> {
  await db().$executeRaw`
    UPDATE "Host" SET "lastSeenAt" = now()
    WHERE id = ${host.id}::uuid AND ("lastSeenAt" IS NULL OR "lastSeenAt" NOT BETWEEN now() - interval '3 seconds' AND clock_timestamp())`;
}
