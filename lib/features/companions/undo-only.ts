import type { ProfileReport } from "@/lib/core/api/host";
import { Refusal } from "@/lib/core/refusal";
import { inertLine } from "@/lib/core/text/inert";
import { recordEvent } from "@/lib/services/audit/record";
import type { HostActor } from "@/lib/services/auth/actor";
import { secretHash } from "@/lib/services/auth/tokens";
import { lockByName, type Tx } from "@/lib/services/db/client";
import type { Profile } from "@/lib/services/db/generated/client";
import { newId } from "@/lib/services/db/ids";

/** Makes this host the one that is asked for the snapshots of an agent that is not Hermes. It takes both tokens. */
export async function saveUndoOnly(
  tx: Tx,
  host: HostActor,
  { agentToken = "", home }: ProfileReport,
): Promise<Profile> {
  await lockByName(tx, `profiles of ${host.id}`);
  const agent = await tx.agent.findFirst({
    where: {
      tokens: { some: { hash: secretHash(agentToken), revokedAt: null } },
      OR: [{ hostId: null }, { hostId: host.id }],
      profiles: { none: { undoOnly: false } },
    },
  });
  if (!agent)
    throw new Refusal(
      "forbidden",
      "The agent's token is revoked, or belongs to another machine or to Hermes.",
    );
  await tx.agent.update({ where: { id: agent.id }, data: { hostId: host.id } });
  const key = { hostId: host.id, home };
  // The folder may have been connected under another name, or the agent from another folder.
  const known =
    (await tx.profile.findUnique({ where: { hostId_home: key } })) ??
    (await tx.profile.findFirst({ where: { hostId: host.id, agentId: agent.id } }));
  if (known && !known.undoOnly)
    throw new Refusal("forbidden", "This host has a Hermes profile in that folder.");
  if (known?.agentId === agent.id && known.home === home) return known;
  const data = { ...key, agentId: agent.id, undoOnly: true };
  const profile = known
    ? await tx.profile.update({ where: { id: known.id }, data })
    : await tx.profile.create({ data: { id: newId(), ...data, problems: [] } });
  await recordEvent(tx, {
    type: "profile.reported",
    actor: host,
    facts: { profile: profile.id, agent: agent.id, skillsGate: null, memoryGate: null },
    content: { home: inertLine(home) },
  });
  return profile;
}
