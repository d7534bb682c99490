import type { Queries } from "./query";

export const CONDUCT_QUERIES = {} satisfies Queries;
