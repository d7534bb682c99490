import { lockAction } from "@/lib/actions/transition";
import type { ProfileReply, ProfileReport } from "@/lib/core/api/host";
import { lockProfile } from "@/lib/profiles/profile";
import { recordEvent } from "@/lib/services/audit/record";
import type { HostActor } from "@/lib/services/auth/actor";
import { db, transaction } from "@/lib/services/db/client";
import type { Profile } from "@/lib/services/db/generated/client";
import { keyedHash } from "@/lib/services/keys";
import { withdrawWrite } from "./finish";
import { recordKey } from "./record-key";

const BACKLOG = 10;

/** Keyed, since a revision is a plain hash over the files' hashes. */
export function storedRevision(revision: string): string {
  return keyedHash("digest", `revision ${revision}`);
}

/** Ends the actions of records that are gone, and names the records whose preview is new or different. */
export async function reconcileRecords(
  host: HostActor,
  profile: Profile,
  records: ProfileReport["records"],
): Promise<ProfileReply["wantedPreviews"]> {
  const open = await db().stagedWrite.findMany({
    where: { profileId: profile.id, openKey: { not: null } },
    select: { actionId: true, openKey: true, revision: true, action: { select: { state: true } } },
  });
  const known = new Map(open.map((write) => [write.openKey, write]));
  const present = new Map(records.map((record) => [recordKey(profile.id, record), record]));

  for (const { actionId, openKey } of open) {
    if (present.has(openKey!)) continue;
    await transaction(async (tx) => {
      await lockProfile(tx, profile.id);
      const reason =
        "Its record was removed or rewritten outside the console, so the console applied nothing.";
      await withdrawWrite((await lockAction(tx, actionId))!, host, reason);
    });
  }

  const fresh = [...present.keys()].filter((key) => !known.has(key)).length;
  const crossed = fresh > 0 && present.size >= BACKLOG && present.size - fresh < BACKLOG;
  if (crossed || fresh >= BACKLOG) await raiseDigest(host, profile, present.size);

  return [...present]
    .filter(([key, { revision }]) => {
      const write = known.get(key);
      return (
        !write ||
        (["held", "approved"].includes(write.action.state) && write.revision !== storedRevision(revision))
      );
    })
    .map(([, { subsystem, id }]) => ({ subsystem, id }));
}

/** One alert for a backlog, however large, and none for a single write. */
async function raiseDigest(host: HostActor, profile: Profile, waiting: number): Promise<void> {
  const { name } = await db().agent.findUniqueOrThrow({ where: { id: profile.agentId } });
  await recordEvent(db(), {
    type: "staged.backlog",
    actor: host,
    facts: { profile: profile.id, waiting },
    alert: {
      key: `backlog ${profile.id}`,
      message: `${name} has a backlog of ${waiting.toLocaleString("en")} staged writes to review.`,
    },
  });
}
