import type { UseQueryResult } from "@tanstack/react-query";
import { Hourglass, ShieldAlert, ShieldCheck, ShieldQuestion, ShieldX } from "lucide-react";
import type { LogCondition, LogStatus } from "@/lib/features/audit/status";
import { useRead } from "../live/queries";
import type { Look } from "../ui/badge";

export const CONDITIONS: Record<LogCondition, Look & { meaning: string }> = {
  verified: {
    label: "Log verified",
    tone: "good",
    icon: ShieldCheck,
    meaning: "Every record matched the signed checkpoint when this console last checked it.",
  },
  checking: {
    label: "Checking the log",
    tone: "neutral",
    icon: ShieldQuestion,
    meaning: "Nothing is wrong so far. The check goes on in the background.",
  },
  behind: {
    label: "Sealing is behind",
    tone: "warn",
    icon: Hourglass,
    meaning:
      "Some events have waited more than ten seconds to be sealed. If this lasts, read the console’s output.",
  },
  tampered: {
    label: "Log tampered with",
    tone: "danger",
    icon: ShieldAlert,
    meaning: "The database was changed behind the console’s back. New events are still sealed.",
  },
  stopped: {
    label: "Sealing has stopped",
    tone: "danger",
    icon: ShieldX,
    meaning:
      "The database no longer agrees with what was signed. Events are still recorded, and wait unsealed.",
  },
};

/** Sealing and checking send no signal, so this asks again by itself. */
export function useLogStatus(initialData?: LogStatus): UseQueryResult<LogStatus> {
  return useRead(
    "auditLog",
    {},
    { initialData, refetchInterval: ({ state }) => (state.data?.condition === "checking" ? 1000 : 5000) },
  );
}
