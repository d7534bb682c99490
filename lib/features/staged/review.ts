import { shortDigest } from "@/lib/actions/card";
import { viewFile, type FileView } from "@/lib/core/files/view";
import { Refusal } from "@/lib/core/refusal";
import type { StagedStatus } from "@/lib/core/staged/types";
import { isOnline } from "@/lib/profiles/profile";
import { recordEvent } from "@/lib/services/audit/record";
import { requireAbility, type Actor } from "@/lib/services/auth/actor";
import { loadContents, withBytes } from "@/lib/services/contents";
import { databaseNow, db } from "@/lib/services/db/client";
import type { Prisma } from "@/lib/services/db/generated/client";
import { findById } from "@/lib/services/db/ids";
import { readReceipt, type Receipt } from "../history/receipt";
import { filesOf } from "./finish";
import { BY_TARGET } from "./list";

export interface RelatedWrite {
  id: string;
  headline: string;
}

export interface StagedReview extends Receipt {
  status: StagedStatus;
  cause: string | null;
  recordId: string;
  origin: string;
  stagedAt: string;
  /** The call that staged it, if the gate saw that. */
  stagedBy: { actionId: string; session: string | null } | null;
  host: { name: string; online: boolean };
  dependsOn: RelatedWrite[];
  conflictsWith: RelatedWrite[];
  /** The same record, put up for review again after this action ended without applying it. */
  successorId: string | null;
  nextId: string | null;
}

export interface StagedFiles {
  /** Equal to the card's when these are the files that its nonce would approve. */
  sameAs: string;
  files: FileView[];
  /** The record itself, where there is no diff to show. */
  record: string | null;
}

const WITH_PROFILE = { profile: { include: { host: true } }, action: true } as const;

function findWrite(id: string): Promise<Prisma.StagedWriteGetPayload<{ include: typeof WITH_PROFILE }>> {
  return findById("action", id, () =>
    db().stagedWrite.findUnique({ where: { actionId: id }, include: WITH_PROFILE }),
  );
}

export async function readReview(actor: Actor, id: string): Promise<StagedReview> {
  const { card, steps } = await readReceipt(actor, id);
  const { profile, profileId, subsystem, recordId, ...write } = await findWrite(id);
  const related = async (recordIds: string[]): Promise<RelatedWrite[]> =>
    db().action.findMany({
      where: {
        id: { not: id },
        staged: { profileId, subsystem, recordId: { in: recordIds }, openKey: { not: null } },
      },
      select: { id: true, headline: true },
    });
  const waiting = {
    where: { action: { state: "held" } },
    orderBy: BY_TARGET,
    select: { actionId: true },
  } as const;
  const [now, stagedBy, dependsOn, conflictsWith, [successor], following, first] = await Promise.all([
    databaseNow(),
    db().stagedOrigin.findUnique({
      where: { agentId_recordId: { agentId: profile.agentId, recordId } },
      select: { actionId: true, session: true },
    }),
    related(write.dependsOn),
    related(write.conflictsWith),
    related([recordId]),
    db().stagedWrite.findMany({ ...waiting, cursor: { actionId: id }, take: 2 }),
    db().stagedWrite.findMany({ ...waiting, take: 2 }),
  ]);
  return {
    // The screen draws the diff from the files.
    card: { ...card, display: "" },
    steps,
    status: write.status,
    cause: write.cause,
    recordId,
    origin: write.origin,
    stagedAt: write.stagedAt.toISOString(),
    stagedBy,
    host: { name: profile.host.name, online: isOnline(profile.host, now) },
    dependsOn,
    conflictsWith,
    successorId: write.openKey === null ? (successor?.id ?? null) : null,
    nextId: [...following, ...first].find(({ actionId }) => actionId !== id)?.actionId ?? null,
  };
}

async function viewFiles(id: string, unmasked: boolean): Promise<StagedFiles> {
  const write = await findWrite(id);
  const sameAs = shortDigest(write.action);
  // Every write names at least its record, until retention takes that away.
  if (write.contentIds.length === 0)
    return { sameAs, files: [], record: "This write's diff was removed by retention." };
  const contents = await loadContents(write.contentIds);
  const files = withBytes(filesOf(write), contents);
  if (!files) throw new Refusal("unavailable", "The content of this write is no longer stored.");
  const record = files.length === 0 ? contents.get(write.recordContentId) : undefined;
  return {
    sameAs,
    files: files.map((file) => viewFile(file, { unmasked })),
    record: record ? viewFile({ path: "", before: null, after: record }, { unmasked }).after : null,
  };
}

export async function readStagedFiles(actor: Actor, id: string): Promise<StagedFiles> {
  requireAbility(actor, "read");
  return viewFiles(id, false);
}

export async function revealStagedFiles(actor: Actor, id: string): Promise<StagedFiles> {
  requireAbility(actor, "secure");
  const files = await viewFiles(id, true);
  await recordEvent(db(), { type: "action.revealed", actor, actionId: id });
  return files;
}
