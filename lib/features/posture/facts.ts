import type { HostFacts } from "@/lib/core/hermes/posture/facts";
import type { Tx } from "@/lib/services/db/client";
import type { Posture } from "@/lib/services/db/generated/client";
import { keyedHash, seal, unsealJson } from "@/lib/services/keys";

/** Call with the host's profiles locked. */
export async function saveHostFacts(tx: Tx, profileId: string, facts: HostFacts): Promise<void> {
  const text = JSON.stringify(facts);
  const factsDigest = keyedHash("digest", `host facts ${text}`);
  if (await tx.posture.count({ where: { profileId, factsDigest } })) return;
  const data = { factsDigest, sealedFacts: seal(text, profileId) };
  await tx.posture.upsert({ where: { profileId }, create: { profileId, ...data }, update: data });
}

export function hostFactsOf(posture: Pick<Posture, "profileId" | "sealedFacts"> | null): HostFacts {
  if (!posture?.sealedFacts) return {};
  return unsealJson<HostFacts>(posture.sealedFacts, posture.profileId);
}
