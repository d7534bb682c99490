import { dirname } from "node:path/posix";
import { groupBy } from "@/lib/core/group";
import { readConfig } from "@/lib/core/hermes/posture/read-config";
import { mayHold } from "@/lib/core/incidents/shared-folder";
import { declaredName } from "@/lib/core/incidents/skill";
import { SKILL_FILE } from "@/lib/core/staged/draft";
import { writeSettings } from "@/lib/core/staged/settings";
import { currentFile } from "@/lib/profiles/current-file";
import type { Tx } from "@/lib/services/db/client";
import type { Incident } from "@/lib/services/db/generated/client";
import { likeLiteral } from "@/lib/services/db/like";
import { hostFactsOf } from "../posture/facts";
import { CONFIG } from "../posture/record";

/** A profile that has the skill, or had it. */
export interface Mount {
  profileId: string;
  hostId: string;
  agentId: string;
  agent: string;
  /** What Hermes knows the skill by there. */
  names: string[];
  /** Absolute if shared. One that several profiles of a host report is listed for the first only. */
  folders: string[];
}

type Subject = Pick<Incident, "skill" | "profileId" | "folder"> & { id?: string };

export const isShared = (folder: string): boolean => folder.startsWith("/");

async function sharedRootsOf(tx: Tx, profileId: string): Promise<string[]> {
  const read = readConfig((await currentFile(profileId, CONFIG, tx))?.bytes ?? null);
  return "config" in read ? writeSettings(read.config.settings).externalFolders : [];
}

/** Every profile with a skill of this name, the incident's own first. Hermes and the gate go by names. */
export async function findMounts(tx: Tx, { id: incidentId, skill, profileId }: Subject): Promise<Mount[]> {
  // A folder that is reached through a link is known only while it can be written, which the quarantine ends.
  const earlier = incidentId
    ? await tx.incidentStep.findMany({ where: { incidentId }, select: { profileId: true } })
    : [];
  const ending = `/${skill}/${SKILL_FILE}`;
  const found = await tx.profile.findMany({
    where: { undoOnly: false, OR: [{ id: profileId }, { host: { tokens: { some: { revokedAt: null } } } }] },
    include: { agent: true, posture: true },
    orderBy: { agent: { name: "asc" } },
  });
  // Prisma sends the queries of an `include` all at once, and pg objects to a third on one connection.
  const manifests = await tx.trackedFile.findMany({
    where: { profileId: { in: found.map(({ id }) => id) }, path: { endsWith: likeLiteral(ending) } },
  });
  const manifestsOf = groupBy(manifests, (file) => file.profileId);
  const profiles = found.map((profile) => ({ ...profile, files: manifestsOf.get(profile.id) ?? [] }));
  const mounts: Mount[] = [];
  const sharedOn = (hostId: string): string[] =>
    mounts.flatMap((mount) => (mount.hostId === hostId ? mount.folders.filter(isShared) : []));
  const rank = ({ id, files }: (typeof profiles)[number]): number =>
    id === profileId ? 0 : files.length > 0 ? 1 : 2;

  for (const { id, hostId, home, agent, posture, files } of profiles.toSorted((a, b) => rank(a) - rank(b))) {
    const facts = hostFactsOf(posture);
    const copies = files.filter(({ contentId }) => contentId !== null || id === profileId);
    const shared = sharedOn(hostId);
    if (id !== profileId && facts.removed) continue;
    if (id !== profileId && copies.length === 0) {
      // Its companion may not be allowed to read a folder that Hermes loads from all the same.
      const roots =
        shared.length > 0 ? [...(facts.writableSkillFolders ?? []), ...(await sharedRootsOf(tx, id))] : [];
      const isMounted = shared.some((folder) => roots.some((root) => mayHold(root, home, folder)));
      if (!isMounted && !earlier.some((step) => step.profileId === id)) continue;
    }
    const names = new Set([skill, ...(copies.length === 0 ? mounts.flatMap((mount) => mount.names) : [])]);
    for (const { path } of copies) {
      const manifest = await currentFile(id, path, tx);
      names.add((manifest && declaredName(manifest.bytes)) ?? skill);
    }
    const folders = copies.map(({ path }) => dirname(path)).filter((folder) => !shared.includes(folder));
    mounts.push({ profileId: id, hostId, agentId: agent.id, agent: agent.name, names: [...names], folders });
  }
  return mounts;
}

/** What stands for the skill in `quarantined_skills`. */
export function entriesOf(mounts: Mount[]): string[] {
  const entries = [
    ...mounts.flatMap(({ names }) => names),
    ...mounts.flatMap(({ folders }) => folders.filter(isShared)),
  ];
  return [...new Set(entries)];
}
