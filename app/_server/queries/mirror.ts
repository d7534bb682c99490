import type { Queries } from "./query";

export const MIRROR_QUERIES = {} satisfies Queries;
