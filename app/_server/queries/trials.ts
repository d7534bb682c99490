import type { Queries } from "./query";

export const TRIALS_QUERIES = {} satisfies Queries;
