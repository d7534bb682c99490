import type { Chore } from "../settings/chore";

export const RETENTION_CHORES: Chore[] = [];
