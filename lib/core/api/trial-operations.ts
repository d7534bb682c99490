import type { Operation } from "./operation";

export const TRIAL_OPERATIONS: Operation[] = [];
