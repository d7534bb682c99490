import type { Chore } from "../settings/chore";

export const CONDUCT_CHORES: Chore[] = [];
