import type { Wording } from "./wording";

export const TRIAL_WORDING = {} satisfies Record<string, Wording>;
