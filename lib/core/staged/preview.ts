import { countOf } from "../text/words";
import { findConflicts } from "./conflicts";
import { Suppliers } from "./dependencies";
import { describePayload } from "./describe";
import { Draft, type ProfileFiles } from "./draft";
import { memoryWrite } from "./memory/apply";
import { excerpt, Obstacle } from "./obstacle";
import { type Applied, attempt, lineageOf, type QueuedWrite, tryWrite } from "./outcome";
import { isTime, parseRecord } from "./record";
import { skillWrite } from "./skills/apply";
import { type Preview, STAGED_LIMITS, type Subsystem } from "./types";
import type { Write } from "./write";

/** A file under `pending/`, as it was found. */
export interface PendingFile {
  subsystem: Subsystem;
  id: string;
  recordHash: string;
  /** Epoch milliseconds. It dates a record that does not date itself. */
  modifiedAt: number;
  content: Uint8Array | Obstacle;
}

/** A record tried alone, on the profile as it is. */
interface Trial {
  preview: Preview;
  time: number;
  write?: Write;
  result: Applied | Obstacle;
}

function evictionNote({ claims }: Applied): string {
  const count = claims.flatMap((claim) => (claim.kind === "entry" && claim.evicted) || []).length;
  if (count === 0) return "";
  return `, dropping its ${count === 1 ? "oldest entry" : `${count} oldest entries`} to make room`;
}

function tryAlone({ subsystem, id, recordHash, modifiedAt, content }: PendingFile, profile: Draft): Trial {
  const read = content instanceof Obstacle ? content : attempt(() => parseRecord(content));
  const record = read instanceof Obstacle ? undefined : read;
  const write =
    read instanceof Obstacle
      ? read
      : attempt(() => (subsystem === "skills" ? skillWrite : memoryWrite)(read.payload));
  const result = write instanceof Obstacle ? write : tryWrite(write, profile);
  const time = record?.stagedAt ?? (isTime(modifiedAt) ? modifiedAt : 0);
  const { target, headline } = record
    ? describePayload(subsystem, record.payload)
    : { target: "", headline: "A record that cannot be read" };
  const preview: Preview = {
    subsystem,
    id,
    recordHash,
    ...(result instanceof Obstacle
      ? { status: result.status, cause: result.message, headline, files: [] }
      : { status: "ready", cause: null, headline: headline + evictionNote(result), files: result.files }),
    target,
    origin: record?.origin ?? "unknown",
    stagedAt: new Date(time).toISOString(),
    dependsOn: [],
    conflictsWith: [],
  };
  return { preview, time, result, write: write instanceof Obstacle ? undefined : write };
}

function oldestFirst(a: Trial, b: Trial): number {
  const name = ({ preview }: Trial): string => `${preview.id}/${preview.subsystem}`;
  return a.time - b.time || (name(a) < name(b) ? -1 : 1);
}

function markWaiting(preview: Preview, step: QueuedWrite, awaited: QueuedWrite[]): void {
  const nearest = excerpt(awaited.at(-1)!.id, 40);
  const which = awaited.length === 1 ? nearest : `${nearest} and ${countOf(awaited.length - 1, "other")}`;
  preview.status = "stale";
  preview.cause = `${preview.cause} It depends on the staged write ${which}: approve that first.`;
  preview.headline += evictionNote(step);
  preview.files = step.files;
  preview.dependsOn = awaited.slice(-STAGED_LIMITS.relations).map(({ id }) => id);
}

function markRelations(trials: Trial[]): void {
  const suppliers = new Suppliers();
  const previews = new Map<QueuedWrite, Preview>();
  const admit = (step: QueuedWrite, preview: Preview): void => {
    suppliers.add(step);
    previews.set(step, preview);
  };
  for (const [place, { preview, write, result }] of trials.entries()) {
    if (!write || result instanceof Obstacle) continue;
    admit({ ...result, id: preview.id, place, write, parents: [] }, preview);
  }
  for (const [place, { preview, write, result }] of trials.entries()) {
    const resolved = write && result instanceof Obstacle && suppliers.resolve(write, place, result);
    if (!resolved) continue;
    const step = { ...resolved, id: preview.id, place, write };
    markWaiting(preview, step, suppliers.inOrder(lineageOf(step.parents)));
    admit(step, preview);
  }
  for (const [step, rivals] of findConflicts([...previews.keys()])) {
    previews.get(step)!.conflictsWith = [...rivals].sort((a, b) => a.place - b.place).map(({ id }) => id);
  }
}

/** What approving each record would do, and how they bear on one another. Oldest first. */
export function previewAll(records: readonly PendingFile[], files: ProfileFiles): Preview[] {
  const profile = new Draft(files);
  const trials = records.map((record) => tryAlone(record, profile)).sort(oldestFirst);
  markRelations(trials);
  return trials.map(({ preview }) => preview);
}

/** One record without its conflicts. Undefined if its status and files may depend on other records. */
export function previewAlone(record: PendingFile, files: ProfileFiles): Preview | undefined {
  const { preview, result } = tryAlone(record, new Draft(files));
  return result instanceof Obstacle && result.need ? undefined : preview;
}
