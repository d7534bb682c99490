import { readConduct } from "@/lib/features/conduct/overview";
import { readConductSession } from "@/lib/features/conduct/session";
import type { Queries } from "./query";

export const CONDUCT_QUERIES = {
  conduct: readConduct,
  conductSession: (actor, { id = "" }) => readConductSession(actor, id),
} satisfies Queries;
