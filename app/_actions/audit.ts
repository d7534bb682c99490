"use server";

import { personAction } from "@/app/_server/attempt";
import { verifyNow } from "@/lib/features/audit/check";
import { rotateKey } from "@/lib/features/audit/keys";
import { exportReceipt } from "@/lib/features/audit/receipt";
import { restartLog } from "@/lib/features/audit/restart";

export const verifyLog = personAction(verifyNow);

export const downloadReceipt = personAction(exportReceipt);

export const rotateLogKey = personAction(rotateKey);

export const startNewLog = personAction((person, reason: string) => restartLog(person, { reason }));
