import type { Job } from "@/lib/jobs/scheduler";
import { db } from "@/lib/services/db/client";
import { pruneCompanionJobs } from "@/lib/jobs/companion-queue";
import { finishReadBacks } from "./read-back-later";
import { relabelHeldCalls } from "./relabel";
import { resumeUndos } from "./run";

/** Raw values are kept only while an undo could need them. */
export async function closeWindows(): Promise<void> {
  await db().$executeRaw`
    UPDATE "Action" SET "sealedUndo" = NULL, "dueAt" = NULL
    WHERE state IN ('settled', 'failed', 'unknown', 'undone') AND "dueAt" <= now()`;
  await pruneCompanionJobs();
}

export const UNDO_JOBS: Job[] = [
  { doing: "Taking up undos", everyMs: 2000, work: resumeUndos },
  { doing: "Checking the undo labels of held calls", everyMs: 1000, work: relabelHeldCalls },
  { doing: "Finishing slow read-backs", everyMs: 2000, work: finishReadBacks },
  { doing: "Closing undo windows", everyMs: 30_000, work: closeWindows },
];
