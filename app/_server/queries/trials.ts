import { readTrialStatus } from "@/lib/features/trials/read";
import type { Actor } from "@/lib/services/auth/actor";
import type { Queries, QueryParams } from "./query";

export const TRIALS_QUERIES = {
  trialStatus: (actor: Actor, { id = "" }: QueryParams) => readTrialStatus(actor, id),
} satisfies Queries;
