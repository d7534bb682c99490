import type { Operation } from "./operation";

export const CONDUCT_OPERATIONS: Operation[] = [];
