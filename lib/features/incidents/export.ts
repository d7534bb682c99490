import { incidentRecordSchema, type IncidentRecord } from "@/lib/core/api/incidents";
import { unifiedLines } from "@/lib/core/files/hunks";
import { holdsCredentials } from "@/lib/core/risk/paths/credential-files";
import { inertLine } from "@/lib/core/text/inert";
import type { Actor } from "@/lib/services/auth/actor";
import { databaseNow, db } from "@/lib/services/db/client";
import { requireExporter } from "../audit/export";
import { assessmentOf } from "./assess";
import { keptOf, type KeptVersion, versionsOf, viewEvidence } from "./evidence";
import { findIncident, recordFor, withIncident } from "./incident";
import { viewIncident } from "./read";

const MOST_DIFFS = 200;
const MOST_LINES = 500;
const LONGEST_LINE = 2000;

async function diffOf(incidentId: string, version: KeptVersion): Promise<IncidentRecord["diffs"][number]> {
  const view = holdsCredentials(version.path) ? undefined : await viewEvidence(incidentId, version);
  const all = view ? unifiedLines(view.before ?? "", view.after ?? "") : [];
  const lines = all.slice(0, MOST_LINES).map((line) => line.slice(0, LONGEST_LINE).toWellFormed());
  const whole = view !== undefined && all.every((line, index) => line === lines[index]);
  return { id: version.row.id, before: version.before, after: version.after, lines, whole };
}

/** The incident as one document. Its text is masked, and it has no config and no conversation. */
export async function exportIncident(actor: Actor, id: string): Promise<IncidentRecord> {
  requireExporter(actor);
  await withIncident(id, (tx, incident) => recordFor(tx, incident, { type: "incident.exported", actor }));
  const incident = await findIncident(id);
  const [view, assessment] = [await viewIncident(incident), await assessmentOf(incident)];
  const versions = await versionsOf(db(), incident, incident.closedAt ? [] : undefined);
  const badFrom = versions.find(({ row }) => row.id === incident.firstBadId)?.row.at ?? "";
  const diffs: IncidentRecord["diffs"] = [];
  const bad = versions.filter(({ row }) => row.at >= badFrom);
  for (const version of bad.slice(0, MOST_DIFFS)) diffs.push(await diffOf(id, version));
  if (bad.length > MOST_DIFFS)
    assessment.limits.push(`Only the first ${MOST_DIFFS} of ${bad.length} diffs are here.`);
  const events = await db().auditEvent.findMany({
    where: { id: { in: incident.eventIds } },
    select: { id: true, type: true, at: true },
    orderBy: { serial: "asc" },
  });
  // Parsing drops what only the page needs.
  return incidentRecordSchema.parse({
    format: "countersign-incident",
    version: 1,
    exportedAt: (await databaseNow()).toISOString(),
    incident: view,
    evidence: keptOf(incident).files.map(({ agent, path, contentId }) => ({
      agent,
      path: inertLine(path),
      digest: contentId,
    })),
    steps: view.steps,
    ...assessment,
    diffs,
    events: events.map((event) => ({ ...event, at: event.at.toISOString() })),
  });
}
