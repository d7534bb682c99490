import type { Wording } from "./wording";

export const INCIDENT_WORDING = {} satisfies Record<string, Wording>;
