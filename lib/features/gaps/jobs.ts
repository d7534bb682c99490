import type { Job } from "@/lib/jobs/scheduler";
import { indexNewEvents } from "../history/catch-up";
import { findMissingOutcomes } from "./no-outcome";
import { findResumedGates, findSilentWriters } from "./silence";
import { findUndecidedCalls } from "./undecided";

export async function findGaps(): Promise<void> {
  await findResumedGates();
  await findUndecidedCalls();
  await findSilentWriters();
  await findMissingOutcomes();
}

export const GAPS_JOBS: Job[] = [
  { doing: "Indexing History", everyMs: 2000, work: indexNewEvents },
  { doing: "Looking for gaps in the record", everyMs: 10_000, work: findGaps },
];
