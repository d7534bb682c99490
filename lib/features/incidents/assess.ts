import { z } from "zod";
import type { IncidentAssessment } from "@/lib/core/api/incidents";
import { withModeNote, type FileView } from "@/lib/core/files/view";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { groupDigits, inWords } from "@/lib/core/text/words";
import { may, requireAbility, type Actor } from "@/lib/services/auth/actor";
import { databaseNow, db } from "@/lib/services/db/client";
import type { Incident } from "@/lib/services/db/generated/client";
import { unsealJson } from "@/lib/services/keys";
import { CONFIG } from "../posture/record";
import { isPastRetention } from "../versions/missing";
import { badPeriods } from "./bad-periods";
import { usesOfSkill } from "./calls";
import { changesOf, MOST_CHANGES } from "./changes";
import { keptOf, MOST_VERSIONS, versionsOf, viewEvidence } from "./evidence";
import { findIncident } from "./incident";
import { loadsAtGate, loadsByJobs, loadsOnHost, loadsReported } from "./loads";
import { entriesOf, findMounts } from "./mounts";
import { planQuarantine } from "./plan";
import { sessionsOf } from "./sessions";

/** Worked out anew while the incident is open, and as it last stood once it is closed. */
export async function assessmentOf(incident: Incident): Promise<IncidentAssessment> {
  const { id, since, sealedLast } = incident;
  if (sealedLast) return unsealJson<{ v: 1; assessment: IncidentAssessment }>(sealedLast, id).assessment;
  const mounts = await findMounts(db(), incident);
  const steps = await db().incidentStep.findMany({ where: { incidentId: id } });
  const plan = await planQuarantine(db(), mounts);
  const versions = await versionsOf(db(), incident, mounts);
  const [periodsOf, now] = [await badPeriods(db(), incident, mounts, versions), await databaseNow()];
  const { uses, whole } = await usesOfSkill(entriesOf(mounts), since);
  const sources = [
    await loadsByJobs(mounts, [...plan.steps, ...steps], since),
    await loadsReported(mounts, since),
    ...mounts.map((mount) => loadsOnHost(mount, steps, periodsOf(mount.agentId), now)),
  ];
  const loads = [...loadsAtGate(uses), ...sources.flatMap((source) => source.loads)];
  const { sessions, limits } = await sessionsOf(loads, since, periodsOf);
  const changes = await changesOf(versions, uses, incident);
  limits.push(...sources.flatMap((source) => source.limits));
  if (plan.unread.length > 0) limits.push(`The cron jobs of ${inWords(plan.unread)} could not be read.`);
  if (versions.length >= MOST_VERSIONS)
    limits.push(`At most the latest ${groupDigits(MOST_VERSIONS)} versions of each copy were read.`);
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
  const versions = kept ? [] : await versionsOf(db(), incident);
  const version = versions.find(({ row }) => row.id === file);
  const change = kept ? { path: kept.path, before: null, after: kept.contentId } : version;
  if (!change) throw new Refusal("not_found", "The incident has no such file.");
  if (change.path === CONFIG && !may(actor, "secure")) return "withheld";
  const view = await viewEvidence(id, change);
  return view ? withModeNote(view, version?.beforeMode, version?.mode) : null;
}
