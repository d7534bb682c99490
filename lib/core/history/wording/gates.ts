import type { Wording } from "./wording";

export const GATES_WORDING = {} satisfies Record<string, Wording>;
