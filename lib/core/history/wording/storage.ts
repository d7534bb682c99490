import type { Wording } from "./wording";

export const STORAGE_WORDING = {} satisfies Record<string, Wording>;
