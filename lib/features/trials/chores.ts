import type { Chore } from "../settings/chore";

export const TRIALS_CHORES: Chore[] = [];
