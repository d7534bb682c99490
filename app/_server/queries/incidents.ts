import type { Queries } from "./query";

export const INCIDENTS_QUERIES = {} satisfies Queries;
