import { z } from "zod";
import type { IncidentAssessment } from "@/lib/core/api/incidents";
import { viewFile, type FileView } from "@/lib/core/files/view";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { may, requireAbility, type Actor } from "@/lib/services/auth/actor";
import { namedIn, withBytes } from "@/lib/services/contents";
import { db } from "@/lib/services/db/client";
import type { Incident } from "@/lib/services/db/generated/client";
import { unsealJson } from "@/lib/services/keys";
import { CONFIG } from "../posture/record";
import { isPastRetention } from "../versions/missing";
import { usesOfSkill } from "./calls";
import { changesOf, MOST_CHANGES } from "./changes";
import { keptOf, loadEvidence, versionsOf } from "./evidence";
import { findIncident } from "./incident";
import { loadsAtGate, loadsByJobs, loadsOnHosts, loadsReported } from "./loads";
import { entriesOf, findMounts } from "./mounts";
import { planQuarantine } from "./plan";
import { sessionsOf } from "./sessions";

/** Worked out anew while the incident is open, and as it last stood once it is closed. */
export async function assessmentOf(incident: Incident): Promise<IncidentAssessment> {
  const { id, since, sealedLast } = incident;
  if (sealedLast) return unsealJson<{ v: 1; assessment: IncidentAssessment }>(sealedLast, id).assessment;
  const mounts = await findMounts(db(), incident);
  const steps = await db().incidentStep.findMany({ where: { incidentId: id } });
  const planned = [...(await planQuarantine(db(), mounts)).steps, ...steps];
  const { uses, whole } = await usesOfSkill(entriesOf(mounts));
  const loads = [
    ...loadsAtGate(uses, since),
    ...(await loadsByJobs(mounts, planned, since)),
    ...(await loadsReported(mounts, since)),
    ...loadsOnHosts(mounts, steps),
  ];
  const { sessions, limits } = await sessionsOf(loads, since);
  const changes = await changesOf(await versionsOf(db(), incident, mounts), uses, incident);
  if (!whole) limits.push("Not every call that names the skill was read. Search History for the rest.");
  if (await isPastRetention(db(), since))
    limits.push(
      "Retention has removed the text of some calls since it went bad, so sessions and what they did may be missing.",
    );
  if (changes.length === MOST_CHANGES) limits.push(`Only the latest ${MOST_CHANGES} changes are listed.`);
  return { changes, sessions, limits };
}

export async function assessIncident(actor: Actor, id: string): Promise<IncidentAssessment> {
  requireAbility(actor, "read");
  return assessmentOf(await findIncident(id));
}

const fileSchema = z.object({
  id: z.uuid(),
  /** A version's id, or a file's place in the evidence. */
  file: z.string().max(36),
});

/** Null when the host never sent a content. */
export async function readEvidence(actor: Actor, input: unknown): Promise<FileView | "withheld" | null> {
  requireAbility(actor, "read");
  const { id, file } = parseOrRefuse(fileSchema, input);
  const incident = await findIncident(id);
  const kept = /^\d+$/.test(file) ? keptOf(incident).files[Number(file)] : undefined;
  const change = kept
    ? { path: kept.path, before: null, after: kept.contentId }
    : (await versionsOf(db(), incident, await findMounts(db(), incident))).find(({ row }) => row.id === file);
  if (!change) throw new Refusal("not_found", "The incident has no such file.");
  if (change.path === CONFIG && !may(actor, "secure")) return "withheld";
  const [bytes] = withBytes([change], await loadEvidence(db(), id, namedIn([change]))) ?? [];
  return bytes ? viewFile(bytes) : null;
}
