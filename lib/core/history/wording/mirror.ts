import type { Wording } from "./wording";

export const MIRROR_WORDING = {} satisfies Record<string, Wording>;
