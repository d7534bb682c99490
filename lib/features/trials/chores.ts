import type { Chore } from "../settings/chore";
import { stopAbandonedTrials } from "./end";

export const TRIALS_CHORES: Chore[] = [
  { doing: "Checking trials", everyMs: 10_000, work: stopAbandonedTrials },
];
