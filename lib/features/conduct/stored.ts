import type { AuditedSession, Excerpt } from "@/lib/core/api/conduct";
import { Refusal } from "@/lib/core/refusal";
import type { HostActor } from "@/lib/services/auth/actor";
import { lockByName, type Tx } from "@/lib/services/db/client";
import type { Profile } from "@/lib/services/db/generated/client";

export type Counts = AuditedSession["counts"];
export type StoredDetail = { v: 1 } & Pick<AuditedSession, "findings" | "outline">;
export type StoredText = { v: 1; excerpts: Excerpt[] };

/** A host's feeds change one at a time, so that no text arrives after it was dropped. */
export async function lockOwnProfile(tx: Tx, host: HostActor, home: string): Promise<Profile> {
  await lockByName(tx, `conduct of ${host.id}`);
  const profile = await tx.profile.findUnique({ where: { hostId_home: { hostId: host.id, home } } });
  if (!profile) throw new Refusal("not_found", "This host has reported no profile in that folder.");
  return profile;
}
