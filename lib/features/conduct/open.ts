import { type KnownSessions, openFeedSchema } from "@/lib/core/api/conduct";
import { parseOrRefuse } from "@/lib/core/refusal";
import { recordEvent } from "@/lib/services/audit/record";
import { type Actor, type HostActor, requireHost } from "@/lib/services/auth/actor";
import { db, transaction, type Tx } from "@/lib/services/db/client";
import { Prisma, type Profile } from "@/lib/services/db/generated/client";
import { lockOwnProfile } from "./stored";

async function setConversations(
  tx: Tx,
  host: HostActor,
  profile: Profile,
  conversations: boolean,
): Promise<void> {
  const profileId = profile.id;
  const changed = await tx.conductFeed.updateMany({
    where: { profileId, conversations: !conversations },
    data: { conversations },
  });
  if (changed.count === 0) return;
  if (!conversations) {
    // With its revision gone too, a session is sent again if text is allowed again.
    await tx.conductSession.updateMany({
      where: { profileId, text: { not: Prisma.DbNull } },
      data: { text: Prisma.DbNull, revision: "" },
    });
  }
  await recordEvent(tx, {
    type: conversations ? "conduct.text_allowed" : "conduct.text_dropped",
    actor: host,
    facts: { profile: profileId, agent: profile.agentId },
  });
}

/** Starts a profile's feed, and says what the console has, so that only what changed is audited. */
export async function openFeed(host: Actor, input: unknown): Promise<KnownSessions> {
  requireHost(host);
  const { home, conversations } = parseOrRefuse(openFeedSchema, input);
  const profileId = await transaction(async (tx) => {
    const profile = await lockOwnProfile(tx, host, home);
    await tx.conductFeed.createMany({
      data: { profileId: profile.id, conversations: false },
      skipDuplicates: true,
    });
    // A profile that was removed from the home opens no feed of its own, and its text must go too.
    const others = conversations ? [] : await tx.profile.findMany({ where: { hostId: host.id } });
    const named = others.filter((other) => other.home.startsWith(`${home}/profiles/`));
    for (const each of [profile, ...named]) await setConversations(tx, host, each, conversations);
    return profile.id;
  });
  const select = { session: true, revision: true };
  return { sessions: await db().conductSession.findMany({ where: { profileId }, select }) };
}
