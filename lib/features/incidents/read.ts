import { z } from "zod";
import {
  canarySchema,
  STEP_KINDS,
  type Canary,
  type WireIncident,
  type WireStep,
} from "@/lib/core/api/incidents";
import { wordsOfStep } from "@/lib/core/incidents/steps";
import { parseOrRefuse } from "@/lib/core/refusal";
import { inertLine } from "@/lib/core/text/inert";
import { isOnline } from "@/lib/profiles/profile";
import { requireAbility, type Actor } from "@/lib/services/auth/actor";
import { databaseNow, db } from "@/lib/services/db/client";
import type { Incident, IncidentStep, Prisma } from "@/lib/services/db/generated/client";
import { readCursor, toPage, type Page } from "@/lib/services/db/pages";
import type { CanarySummary } from "../canary/latest";
import { keptOf } from "./evidence";
import { findIncident } from "./incident";
import { findMounts } from "./mounts";
import { planQuarantine } from "./plan";
import { type Lapse, lapsesAmong } from "./steps/lapses";
import { isPending, isSameSubject, liftOf } from "./steps/step";
import { canaryRunFor } from "./canary-run";

const PAGE_SIZE = 50;

export interface StepView extends WireStep {
  label: string;
  /** What taking it back would be. */
  liftTitle: string;
  /** Set while the console has not managed it. */
  byHand: string | null;
  /** This incident changed it, and has not put it back. */
  changed: boolean;
  /** The step that takes it back. */
  liftId: string | null;
}

export interface IncidentView extends WireIncident {
  canary: Canary | null;
  /** The skill's latest canary run since the incident was opened. */
  canaryRun: CanarySummary | null;
  agents: string[];
  evidence: { files: { agent: string; path: string }[]; versions: number };
  steps: StepView[];
  /** What a quarantine takes and has not been asked for. */
  missing: { title: string; agent: string | null }[];
  /** The agents whose cron jobs could not be read. */
  unreadJobs: string[];
}

function toWire(incident: Omit<Incident, "sealedKept" | "sealedLast">): WireIncident {
  return {
    id: incident.id,
    skill: inertLine(incident.skill),
    since: incident.since.toISOString(),
    openedAt: incident.createdAt.toISOString(),
    openedBy: incident.openedBy,
    closedAt: incident.closedAt?.toISOString() ?? null,
    closedBy: incident.closedBy,
    cause: incident.cause,
  };
}

const filterSchema = z.object({ state: z.enum(["open", "closed"]).nullish(), cursor: z.string().nullish() });

export async function listIncidents(actor: Actor, input: unknown = {}): Promise<Page<WireIncident>> {
  requireAbility(actor, "read");
  const { state, cursor } = parseOrRefuse(filterSchema, input);
  const older = readCursor(cursor, "lt") as Prisma.IncidentWhereInput;
  const found = await db().incident.findMany({
    where: { ...older, ...(state && { closedAt: state === "open" ? null : { not: null } }) },
    omit: { sealedKept: true, sealedLast: true },
    orderBy: [{ createdAt: "desc" }, { id: "desc" }],
    take: PAGE_SIZE + 1,
  });
  const { items, next } = toPage(found, PAGE_SIZE);
  return { items: items.map(toWire), next };
}

async function viewSteps(incident: Incident, steps: IncidentStep[]): Promise<StepView[]> {
  const now = await databaseNow();
  const lapses = incident.closedAt ? new Map<string, Lapse>() : await lapsesAmong(db(), steps);
  const profiles = await db().profile.findMany({
    where: { id: { in: steps.flatMap(({ profileId }) => profileId ?? []) } },
    include: { agent: true, host: true },
  });
  const views = steps.map((step): StepView => {
    const { id, kind, lifts, actionId, at } = step;
    const profile = profiles.find((each) => each.id === step.profileId);
    const lapse = lapses.get(id);
    const status = lapse ? "failed" : step.status === "sent" ? "waiting" : step.status;
    const isStuck = isPending(step) && profile !== undefined && !isOnline(profile.host, now);
    const { title, byHand } = wordsOfStep(step);
    return {
      id,
      kind,
      lifts,
      title,
      label: step.label,
      liftTitle: wordsOfStep({ ...step, lifts: true }).title,
      agent: profile?.agent.name ?? null,
      status,
      note: isStuck ? `The companion on ${profile.host.name} is offline.` : (lapse?.note ?? step.note),
      actionId,
      at: at.toISOString(),
      byHand: isStuck || status === "failed" || status === "manual" ? byHand : null,
      changed: step.sealedUndo !== null && !lapse?.overruled,
      liftId: (!lifts && liftOf(step, steps)?.id) || null,
    };
  });
  const placeOf = ({ agent, kind, title }: StepView): string =>
    `${agent ?? ""} ${STEP_KINDS.indexOf(kind)} ${title}`;
  return views.sort((a, b) => placeOf(a).localeCompare(placeOf(b)));
}

export async function viewIncident(incident: Incident): Promise<IncidentView> {
  const steps = await db().incidentStep.findMany({ where: { incidentId: incident.id } });
  const { files, versions } = keptOf(incident);
  const mounts = incident.closedAt ? [] : await findMounts(db(), incident);
  const plan = await planQuarantine(db(), mounts);
  const canaryRun = incident.closedAt ? undefined : await canaryRunFor(db(), incident);
  return {
    ...toWire(incident),
    canary: canarySchema.nullable().parse(incident.canary),
    canaryRun: canaryRun ?? null,
    agents: [...new Set([...files, ...mounts].map(({ agent }) => agent))],
    evidence: {
      files: files.map(({ agent, path }) => ({ agent, path: inertLine(path) })),
      versions: versions.length,
    },
    steps: await viewSteps(incident, steps),
    missing: plan.steps
      .filter((planned) => !steps.some((step) => isSameSubject(step, planned)))
      .map((planned) => ({
        title: wordsOfStep(planned).title,
        agent: mounts.find(({ profileId }) => profileId === planned.profileId)?.agent ?? null,
      })),
    unreadJobs: plan.unread,
  };
}

export async function readIncident(actor: Actor, id: string): Promise<IncidentView> {
  requireAbility(actor, "read");
  return viewIncident(await findIncident(id));
}
