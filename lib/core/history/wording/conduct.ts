import type { Wording } from "./wording";

export const CONDUCT_WORDING = {} satisfies Record<string, Wording>;
