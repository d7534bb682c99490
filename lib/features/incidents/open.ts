import { basename } from "node:path/posix";
import { z } from "zod";
import { requestDigest } from "@/lib/actions/digests";
import { foldersAbove, skillFolderOf } from "@/lib/core/incidents/skill";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { SKILL_FILE } from "@/lib/core/staged/draft";
import { requireAbility, type Actor } from "@/lib/services/auth/actor";
import { databaseNow, transaction } from "@/lib/services/db/client";
import { newId } from "@/lib/services/db/ids";
import { sealJson } from "@/lib/services/keys";
import { toVersionRow, WITH_AUTHORS } from "../versions/read";
import { startOf } from "./bad-periods";
import { keepEvidence, presentFiles, versionsOf } from "./evidence";
import { lockIncidents, recordFor, withOpenIncident } from "./incident";
import { findMounts } from "./mounts";
import { searchesOf } from "./plan";
import { advanceIncident } from "./steps/advance";
import { askFor } from "./steps/step";

/** Opens an incident for the skill that a version belongs to, and keeps its evidence. A skill has one at a time. */
export async function openIncident(actor: Actor, input: unknown): Promise<string> {
  requireAbility(actor, "secure");
  const { versionId } = parseOrRefuse(z.object({ versionId: z.uuid() }), input);
  const id = await transaction(async (tx) => {
    await lockIncidents(tx);
    const version = await tx.fileVersion.findUnique({ where: { id: versionId }, include: WITH_AUTHORS });
    if (!version) throw new Refusal("not_found", "There is no such version.");
    const { profileId, path } = version;
    const manifests = await tx.trackedFile.findMany({
      where: { profileId, path: { in: foldersAbove(path).map((above) => `${above}/${SKILL_FILE}`) } },
    });
    const folder = skillFolderOf(
      path,
      manifests.map((manifest) => manifest.path),
    );
    if (!folder) throw new Refusal("invalid", "This file is not part of a skill.");
    const subject = { skill: basename(folder), profileId, folder };
    const open = await tx.incident.findUnique({ where: { openKey: subject.skill }, select: { id: true } });
    if (open) return open.id;

    const [id, mounts] = [newId(), await findMounts(tx, subject)];
    const incident = await tx.incident.create({
      data: {
        ...subject,
        id,
        openKey: subject.skill,
        firstBadId: versionId,
        since: await startOf(tx, toVersionRow(version)),
        createdAt: await databaseNow(tx),
        openedBy: actor.name,
        sealedKept: sealJson({ v: 1, files: await presentFiles(tx, mounts), versions: [] }, id),
      },
    });
    const { files, versions } = await keepEvidence(tx, incident, mounts);
    await recordFor(tx, incident, {
      type: "incident.opened",
      actor,
      facts: {
        profile: profileId,
        files: files.length,
        versions: versions.length,
        evidence: requestDigest(files),
      },
    });
    await askFor(tx, actor, incident, searchesOf(mounts));
    return id;
  });
  await advanceIncident(id);
  return id;
}

/** Makes another change the first bad one, from which sessions are counted. */
export async function setIncidentStart(actor: Actor, input: unknown): Promise<void> {
  requireAbility(actor, "secure");
  const { id, changeId } = parseOrRefuse(z.object({ id: z.uuid(), changeId: z.uuid() }), input);
  await withOpenIncident(id, async (tx, incident) => {
    const row = (await versionsOf(tx, incident)).find((version) => version.row.id === changeId)?.row;
    if (!row) throw new Refusal("not_found", "The skill has no such change.");
    const since = await startOf(tx, row);
    await tx.incident.update({ where: { id }, data: { since, firstBadId: changeId } });
    await recordFor(tx, incident, {
      type: "incident.start_set",
      actor,
      facts: { since: since.toISOString() },
    });
  });
}
