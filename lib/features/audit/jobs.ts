import type { Job } from "@/lib/jobs/scheduler";
import { checkSome } from "./check";
import { sealQueued } from "./seal";
import { tellWitness } from "./witness";

export const AUDIT_JOBS: Job[] = [
  { doing: "Sealing the audit log", everyMs: 500, work: sealQueued },
  { doing: "Checking the audit log", everyMs: 1000, work: checkSome },
  // Apart, so that one witness never waits for the other.
  { doing: "Writing to the witness file", everyMs: 5000, work: () => tellWitness("file") },
  { doing: "Calling the witness webhook", everyMs: 5000, work: () => tellWitness("webhook") },
];
