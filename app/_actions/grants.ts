"use server";

import { personAction } from "@/app/_server/attempt";
import type { GrantRequest } from "@/lib/core/api/grants";
import { createGrant } from "@/lib/features/grants/create";
import { previewGrant } from "@/lib/features/grants/preview";
import { revokeGrant } from "@/lib/features/grants/revoke";
import { allowForSession } from "@/lib/features/grants/session";
import { stopObserving } from "@/lib/features/observe/mode";

export const preview = personAction((person, request: GrantRequest) => previewGrant(person, request));

export const makeGrant = personAction((person, request: GrantRequest) => createGrant(person, request));

export const allowAgain = personAction((person, actionId: string) => allowForSession(person, { actionId }));

export const endGrant = personAction(revokeGrant);

export const enforce = personAction(stopObserving);
