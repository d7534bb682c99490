import type { Chore } from "../settings/chore";

export const MIRROR_CHORES: Chore[] = [];
