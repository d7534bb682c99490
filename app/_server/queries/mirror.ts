import { readMirror } from "@/lib/features/mirror/status";
import type { Queries } from "./query";

export const MIRROR_QUERIES = { mirror: readMirror } satisfies Queries;
