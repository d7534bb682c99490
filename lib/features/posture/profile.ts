import type { Baseline } from "@/lib/core/hermes/posture/baselines";
import type { HostFacts } from "@/lib/core/hermes/posture/facts";
import { readConfig, type ReadConfig } from "@/lib/core/hermes/posture/read-config";
import { Refusal } from "@/lib/core/refusal";
import { currentFile } from "@/lib/profiles/current-file";
import { lockProfile } from "@/lib/profiles/profile";
import { db, type Tx } from "@/lib/services/db/client";
import type { Posture, Profile } from "@/lib/services/db/generated/client";
import { hostFactsOf } from "./facts";
import { CONFIG } from "./record";

export type ProfileWithPosture = Profile & { posture: Posture | null };

export interface Setup {
  /** Undefined until the companion has sent it. */
  read: ReadConfig | undefined;
  contentId: string | null;
  facts: HostFacts;
  baseline: Baseline;
  /** Differs whenever the edit that fixes a finding could. */
  version: string;
}

export async function findProfile(id: string, tx: Tx = db()): Promise<ProfileWithPosture> {
  const profile = await tx.profile.findUnique({ where: { id }, include: { posture: true } });
  if (!profile) throw new Refusal("not_found", "There is no such profile.");
  return profile;
}

/** The profile, locked and with a row for its posture. */
export async function lockKnownProfile(tx: Tx, profileId: string): Promise<Profile> {
  await lockProfile(tx, profileId);
  const profile = await findProfile(profileId, tx);
  await tx.posture.createMany({ data: { profileId }, skipDuplicates: true });
  return profile;
}

export async function readSetup(
  { id, listedAt, posture }: ProfileWithPosture,
  tx: Tx = db(),
): Promise<Setup> {
  const facts = hostFactsOf(posture);
  const file = listedAt && !facts.removed ? await currentFile(id, CONFIG, tx) : undefined;
  const baseline = posture?.baseline ?? "laptop";
  return {
    read: file === undefined ? undefined : readConfig(file?.bytes ?? null),
    contentId: file?.contentId ?? null,
    facts,
    baseline,
    version: `${baseline} ${file?.contentId}`,
  };
}
