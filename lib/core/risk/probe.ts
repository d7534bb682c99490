import type { Hit } from "./judgement";
import type { Call } from "./types";

export const DOCTOR_PROBE_RULE = "doctor_probe";

const PROBE = /^echo countersign-doctor-probe(?: [\w.-]+)?$/;

/** A command that is harmless if it runs and blocked in every mode, so that `doctor` can prove the gate. */
export function probeHits({ tool, args }: Call): Hit[] {
  if (tool !== "terminal" || typeof args.command !== "string" || !PROBE.test(args.command)) return [];
  const reason =
    "This is the test that countersign doctor sends. It is always blocked, to prove that the gate works.";
  return [{ rule: DOCTOR_PROBE_RULE, reason, score: 0, floor: true }];
}
