"use server";

import { personAction } from "@/app/_server/attempt";
import { setStepsHiddenCookie } from "@/app/_server/cookies";

export const hideFirstSteps = personAction((person) => setStepsHiddenCookie(person.id));
