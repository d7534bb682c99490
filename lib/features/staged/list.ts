import { z } from "zod";
import { nonceFor } from "@/lib/actions/nonces";
import { pick } from "@/lib/core/pick";
import { parseOrRefuse } from "@/lib/core/refusal";
import type { Subsystem } from "@/lib/core/staged/types";
import { requireAbility, type Actor } from "@/lib/services/auth/actor";
import { databaseNow, db } from "@/lib/services/db/client";
import type { Action, Prisma, StagedWrite } from "@/lib/services/db/generated/client";

const PAGE_SIZE = 200;

const UNFINISHED = {
  action: { state: { in: ["held", "approved", "released"] } },
} satisfies Prisma.StagedWriteWhereInput;

const SELECTIONS = {
  waiting: UNFINISHED,
  ready: { status: "ready", action: { state: "held" } },
  stuck: { status: { not: "ready" }, action: { state: "held" } },
  decided: { NOT: UNFINISHED },
} satisfies Record<string, Prisma.StagedWriteWhereInput>;

export type StagedSelection = keyof typeof SELECTIONS;

const filterSchema = z.object({
  show: z.enum(Object.keys(SELECTIONS) as StagedSelection[]).catch("waiting"),
  page: z.coerce.number().pipe(z.int32().positive().max(100_000)).catch(1),
});

export interface StagedRow
  extends
    Pick<Action, "id" | "state" | "headline" | "score">,
    Pick<StagedWrite, "status" | "recordId" | "linesAdded" | "linesRemoved"> {
  background: boolean;
  stagedAt: string;
  waitsForAnother: boolean;
  conflicts: boolean;
  nonce?: string;
}

export interface StagedGroup {
  key: string;
  agent: string;
  subsystem: Subsystem;
  target: string;
  rows: StagedRow[];
}

export interface StagedList {
  show: StagedSelection;
  groups: StagedGroup[];
  page: number;
  pages: number;
  counts: Record<Exclude<StagedSelection, "decided">, number>;
}

/** In the order of the list, and so of reviewing: by target, and within one as they were staged. */
export const BY_TARGET = [
  { profileId: "asc" },
  { subsystem: "asc" },
  { target: "asc" },
  { stagedAt: "asc" },
  { actionId: "asc" },
] satisfies Prisma.StagedWriteOrderByWithRelationInput[];

export async function listStaged(actor: Actor, input: unknown = {}): Promise<StagedList> {
  requireAbility(actor, "read");
  const { show, page: asked } = parseOrRefuse(filterSchema, input);
  const count = (selection: StagedSelection): Promise<number> =>
    db().stagedWrite.count({ where: SELECTIONS[selection] });
  const [now, total, waiting, ready, stuck] = await Promise.all([
    databaseNow(),
    count(show),
    count("waiting"),
    count("ready"),
    count("stuck"),
  ]);
  const pages = Math.max(1, Math.ceil(total / PAGE_SIZE));
  const page = Math.min(asked, pages);
  const writes = await db().stagedWrite.findMany({
    where: SELECTIONS[show],
    omit: { shown: true, files: true, contentIds: true, sealedJob: true },
    include: { action: true, profile: { select: { agent: { select: { name: true } } } } },
    orderBy: show === "decided" ? [{ action: { holdEndedAt: "desc" } }, { actionId: "desc" }] : BY_TARGET,
    skip: (page - 1) * PAGE_SIZE,
    take: PAGE_SIZE,
  });

  const groups = new Map<string, StagedGroup>();
  for (const { action, profile, subsystem, target, ...write } of writes) {
    const key = `${write.profileId} ${subsystem} ${target}`;
    const group = groups.get(key) ?? { key, agent: profile.agent.name, subsystem, target, rows: [] };
    groups.set(key, group);
    group.rows.push({
      ...pick(action, "id", "state", "headline", "score"),
      ...pick(write, "status", "recordId", "linesAdded", "linesRemoved"),
      background: write.origin === "background_review",
      stagedAt: write.stagedAt.toISOString(),
      waitsForAnother: write.dependsOn.length > 0,
      conflicts: write.conflictsWith.length > 0,
      nonce: nonceFor(actor, action, now)?.nonce,
    });
  }
  return { show, groups: [...groups.values()], page, pages, counts: { waiting, ready, stuck } };
}
