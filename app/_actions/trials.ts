"use server";

import { personAction } from "@/app/_server/attempt";
import { requestTrial } from "@/lib/features/trials/request";

export const tryStaged = personAction(requestTrial);
