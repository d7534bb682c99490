import type { Operation } from "./operation";

export const INCIDENT_OPERATIONS: Operation[] = [];
