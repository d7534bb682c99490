import { viewFile, type FileView } from "@/lib/core/files/view";
import { JOBS_FILE } from "@/lib/core/hermes/cron";
import { pick } from "@/lib/core/pick";
import type { FileChange } from "@/lib/core/staged/types";
import { below } from "@/lib/profiles/current-file";
import { namedIn, withBytes } from "@/lib/services/contents";
import { db, type Tx } from "@/lib/services/db/client";
import type { Incident } from "@/lib/services/db/generated/client";
import { sealJson, unseal, unsealJson } from "@/lib/services/keys";
import { CONFIG } from "../posture/record";
import { toVersionRow, type VersionRow, WITH_AUTHORS } from "../versions/read";
import { findMounts, type Mount } from "./mounts";

export const MOST_VERSIONS = 2000;

export interface KeptVersion {
  row: VersionRow;
  agentId: string;
  folder: string;
  path: string;
  before: string | null;
  after: string | null;
  /** Older evidence has neither. */
  beforeMode?: number | null;
  mode?: number | null;
}

export interface KeptFile {
  agent: string;
  path: string;
  contentId: string;
}

export interface Kept {
  v: 1;
  /** As they were when the incident was opened. */
  files: KeptFile[];
  versions: KeptVersion[];
}

export function keptOf({ id, sealedKept }: Incident): Kept {
  return unsealJson<Kept>(sealedKept, id);
}

/** The skill's files in each profile, with the config and the jobs that a quarantine would change. */
export async function presentFiles(tx: Tx, mounts: Mount[]): Promise<KeptFile[]> {
  const files: KeptFile[] = [];
  for (const { profileId, agent, folders } of mounts) {
    const paths = [{ in: [CONFIG, JOBS_FILE] }, ...folders.map(below)];
    const tracked = await tx.trackedFile.findMany({
      where: { profileId, OR: paths.map((path) => ({ path })) },
      orderBy: { path: "desc" },
    });
    for (const { path, contentId } of tracked) if (contentId) files.push({ agent, path, contentId });
  }
  return files;
}

/** The versions that were kept and those that have come since, oldest first. */
export async function versionsOf(tx: Tx, incident: Incident, mounts?: Mount[]): Promise<KeptVersion[]> {
  const versions = new Map(keptOf(incident).versions.map((version) => [version.row.id, version]));
  for (const { profileId, agentId, folders } of mounts ?? (await findMounts(tx, incident))) {
    for (const folder of folders) {
      const found = await tx.fileVersion.findMany({
        where: { profileId, path: below(folder) },
        include: WITH_AUTHORS,
        orderBy: { at: "desc" },
        take: MOST_VERSIONS,
      });
      for (const version of found) {
        versions.set(version.id, {
          ...pick(version, "path", "beforeMode", "mode"),
          row: toVersionRow(version),
          agentId,
          folder,
          before: version.beforeId,
          after: version.contentId,
        });
      }
    }
  }
  return [...versions.values()].sort(
    (a, b) => a.row.at.localeCompare(b.row.at) || a.path.localeCompare(b.path),
  );
}

/** Copies whatever is new out of the reach of pruning. Nothing that was kept is dropped. */
export async function keepEvidence(tx: Tx, incident: Incident, mounts?: Mount[]): Promise<Kept> {
  const kept = { ...keptOf(incident), versions: await versionsOf(tx, incident, mounts) };
  const ids = [...kept.files.map(({ contentId }) => contentId), ...namedIn(kept.versions)];
  await tx.$executeRaw`
    INSERT INTO "IncidentContent" ("incidentId", "contentId", sealed)
    SELECT ${incident.id}::uuid, id, sealed FROM "Content" WHERE id = ANY (${ids}::text[])
    ON CONFLICT DO NOTHING`;
  await tx.incident.update({
    where: { id: incident.id },
    data: { sealedKept: sealJson(kept, incident.id) },
    select: { id: true },
  });
  return kept;
}

/** From the incident's own copies, or else from the console's. */
export async function loadEvidence(
  tx: Tx,
  incidentId: string,
  ids: string[],
): Promise<Map<string, Uint8Array>> {
  const rows = await tx.$queryRaw<{ id: string; sealed: Uint8Array }[]>`
    WITH own AS (
      SELECT "contentId" AS id, sealed FROM "IncidentContent" WHERE "incidentId" = ${incidentId}::uuid AND "contentId" = ANY (${ids}::text[]))
    TABLE own UNION ALL SELECT id, sealed FROM "Content" WHERE id = ANY (${ids}::text[]) AND id NOT IN (SELECT id FROM own)`;
  return new Map(rows.map(({ id, sealed }) => [id, unseal(sealed, id)]));
}

/** Undefined if the host never sent a content. */
export async function viewEvidence(id: string, change: FileChange<string>): Promise<FileView | undefined> {
  const [bytes] = withBytes([change], await loadEvidence(db(), id, namedIn([change]))) ?? [];
  return bytes && viewFile(bytes);
}
