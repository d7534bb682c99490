import type { Chore } from "../settings/chore";

export const INCIDENTS_CHORES: Chore[] = [];
