import { recordEvent } from "@/lib/services/audit/record";
import type { OwnCheckpoint } from "@/lib/services/audit/signer";
import { requireAbility, type Actor } from "@/lib/services/auth/actor";
import { databaseNow, db } from "@/lib/services/db/client";
import { singleton } from "@/lib/services/singleton";
import { checkGuards } from "./check-guards";
import { BEFORE_ALL_IDS, requeueAfter, requeueNewest } from "./check-queue";
import { checkRecords } from "./check-records";
import { reportFindings } from "./findings";
import { readHead } from "./head";
import { onSoundHead, sealBatch } from "./seal";

/** A replica checks for as long as it runs, so a step that nobody asked for is small. */
const SLICE = { steady: 400, hurried: 2000 };
/** New records are checked in order. If they come faster for long, the oldest are left to the pass. */
const FURTHEST_BEHIND = 20_000;
const REST_MS = 5000;
const HURRY_MS = 2000;

/** In memory, where the database's superuser cannot move it. Each replica checks for itself. */
export interface CheckProgress {
  log: number;
  /** The next record and the next event of the pass under way. */
  record: number;
  event: string | null;
  /** Records below this were checked when they were new. */
  followed: number;
  /** Someone asked for this pass, so it does not rest. */
  hurried: boolean;
  steppedAt: number;
  lastPass?: { at: string; records: number };
}

const NEW_PASS = { record: 0, event: BEFORE_ALL_IDS };

function checker(): { progress: CheckProgress; turn: Promise<unknown> } {
  return singleton("audit.check", () => ({
    progress: { ...NEW_PASS, log: 0, followed: 0, hurried: false, steppedAt: 0 },
    turn: Promise.resolve(),
  }));
}

export function checkProgress(): Readonly<CheckProgress> {
  return checker().progress;
}

/** The background work and a person's request share one progress, so they take turns. */
function inTurn(work: (progress: CheckProgress) => Promise<void>): Promise<void> {
  const state = checker();
  const done = state.turn.then(() => work(state.progress));
  state.turn = done.catch(() => undefined);
  return done;
}

async function advancePass(progress: CheckProgress, head: OwnCheckpoint): Promise<void> {
  const { log, size } = head;
  const slice = progress.hurried ? SLICE.hurried : SLICE.steady;
  const end = Math.min(size, progress.record + slice);
  await reportFindings(log, await checkRecords(head, [progress.record, end]));
  progress.record = end;
  if (progress.event !== null) progress.event = await requeueAfter(log, progress.event, slice);
  const unseen = Math.max(end, progress.followed, size - FURTHEST_BEHIND);
  const followed = Math.min(size, unseen + slice);
  if (unseen < followed) await reportFindings(log, await checkRecords(head, [unseen, followed]));
  progress.followed = followed;
  if (end < size || progress.event !== null) return;
  const lastPass = { at: (await databaseNow()).toISOString(), records: size };
  Object.assign(progress, NEW_PASS, { hurried: false, lastPass });
}

/** A bounded amount of work: the head, the guards, what is new, and the next slice of a pass over everything. */
async function step(progress: CheckProgress): Promise<void> {
  progress.steppedAt = Date.now();
  const head = await readHead();
  if (head.kind !== "sound") {
    progress.hurried = false;
    if (head.kind === "broken") await reportFindings(head.log, [head]);
    return;
  }
  const { log, size } = head.checkpoint;
  if (progress.log !== log)
    Object.assign(progress, NEW_PASS, { log, followed: size - SLICE.steady, lastPass: undefined });
  await reportFindings(log, await checkGuards());
  await advancePass(progress, head.checkpoint);
  await requeueNewest(log);
}

async function hurry(progress: CheckProgress): Promise<void> {
  const until = Date.now() + HURRY_MS;
  while (progress.hurried && Date.now() < until) await step(progress);
}

/** The background work. */
export function checkSome(): Promise<void> {
  return inTurn(async (progress) => {
    if (progress.hurried) await hurry(progress);
    else if (Date.now() - progress.steppedAt >= REST_MS) await step(progress);
  });
}

/** Checks every record from the first. A long log is finished in the background. */
export async function verifyNow(actor: Actor): Promise<void> {
  requireAbility(actor, "read");
  await recordEvent(db(), { type: "audit.check_requested", actor });
  await onSoundHead(sealBatch);
  await inTurn(async (progress) => {
    if (!progress.hurried) Object.assign(progress, NEW_PASS, { hurried: true });
    await hurry(progress);
  });
}
