"use server";

import { personAction } from "@/app/_server/attempt";
import { issuePairingCode } from "@/lib/features/devices/code";
import { unpairDevice } from "@/lib/features/devices/unpair";

export const makePairingCode = personAction(issuePairingCode);

export const unpair = personAction(unpairDevice);
