import type { Job } from "@/lib/jobs/scheduler";
import { LASTING_JOB_ANSWERED } from "../companions/answer-job";
import { keepEvidence } from "./evidence";
import { inEachOpen } from "./incident";
import { findMounts } from "./mounts";
import { advanceIncident } from "./steps/advance";
import { recordLapses } from "./steps/lapses";

export const INCIDENTS_JOBS: Job[] = [
  {
    doing: "Carrying out incidents' steps",
    everyMs: 5000,
    wakeOn: LASTING_JOB_ANSWERED,
    work: () => advanceIncident(),
  },
  { doing: "Checking quarantines", everyMs: 10_000, work: () => inEachOpen(recordLapses) },
  {
    doing: "Keeping incidents' evidence",
    everyMs: 5 * 60_000,
    work: () =>
      inEachOpen(async (tx, incident) => keepEvidence(tx, incident, await findMounts(tx, incident))),
  },
];
