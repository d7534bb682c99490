import { requireAbility, type Actor } from "@/lib/services/auth/actor";
import { databaseNow, db } from "@/lib/services/db/client";
import { isOnline } from "./profile";

export interface ProfileRow {
  id: string;
  agent: string;
  host: string;
  online: boolean;
  lastSeenAt: string | null;
  /** The kinds of write that Hermes makes at once, without staging them. */
  ungated: ("skill" | "memory")[];
  problems: string[];
}

export async function listProfiles(actor: Actor): Promise<ProfileRow[]> {
  requireAbility(actor, "read");
  const now = await databaseNow();
  const profiles = await db().profile.findMany({
    // A host with no token left was disconnected on purpose, and matters only while it has writes open.
    where: {
      undoOnly: false,
      OR: [
        { host: { tokens: { some: { revokedAt: null } } } },
        { staged: { some: { openKey: { not: null } } } },
      ],
    },
    include: { agent: true, host: true },
    orderBy: { agent: { name: "asc" } },
  });
  return profiles.map(({ id, agent, host, skillsGate, memoryGate, problems }) => ({
    id,
    agent: agent.name,
    host: host.name,
    online: isOnline(host, now),
    lastSeenAt: host.lastSeenAt?.toISOString() ?? null,
    ungated: [
      ...(skillsGate === false ? ["skill" as const] : []),
      ...(memoryGate === false ? ["memory" as const] : []),
    ],
    problems,
  }));
}
