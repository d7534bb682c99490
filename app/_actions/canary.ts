"use server";

import { personAction } from "@/app/_server/attempt";
import { requestCanaryRun } from "@/lib/features/canary/request";

export const tryStaged = personAction(requestCanaryRun);
