import { conclude, type Conclusion, type Report } from "@/lib/core/canary/report";
import { isOnline } from "@/lib/profiles/profile";
import { requireAbility, type Actor } from "@/lib/services/auth/actor";
import { databaseNow, db } from "@/lib/services/db/client";
import type { Trial } from "@/lib/services/db/generated/client";
import { laneOf, obstacleTo, writeOf } from "./triable";

export interface TrialView extends Pick<Trial, "id" | "state" | "requestedBy" | "runsDone" | "reason"> {
  requestedAt: string;
  policyVersion: number | null;
  /** The diff has changed since, so this is no trial of what would now be written. */
  outdated: boolean;
  result: (Report & Conclusion) | null;
}

export interface TrialStatus {
  underReview: boolean;
  obstacle: string | null;
  host: { name: string; online: boolean };
  /** Null unless the companion offers trials. */
  taskCount: number | null;
  latest: TrialView | null;
  /** Earlier trials of the same diff that failed, which trying again must not hide. */
  failedBefore: number;
}

export function resultOf({ report }: Pick<Trial, "report">): TrialView["result"] {
  const stored = report as Report | null;
  return stored && { ...stored, ...conclude(stored) };
}

/** Null for a write that is not to a skill. */
export async function readTrialStatus(actor: Actor, actionId: string): Promise<TrialStatus | null> {
  requireAbility(actor, "read");
  const [write, now] = await Promise.all([writeOf(db(), actionId), databaseNow()]);
  if (write.subsystem !== "skills") return null;
  const [obstacle, lane, [latest, ...earlier]] = await Promise.all([
    obstacleTo(db(), write),
    laneOf(db(), write, now),
    db().trial.findMany({ where: { actionId }, orderBy: [{ requestedAt: "desc" }, { id: "desc" }] }),
  ]);
  const { action, profile } = write;
  const isCurrent = ({ digest }: Trial): boolean => digest === action.digest;
  return {
    underReview: action.state === "held",
    obstacle: obstacle?.message ?? null,
    host: { name: profile.host.name, online: isOnline(profile.host, now) },
    taskCount: lane?.taskCount ?? null,
    latest: latest
      ? {
          id: latest.id,
          state: latest.state,
          requestedBy: latest.requestedBy,
          requestedAt: latest.requestedAt.toISOString(),
          runsDone: latest.runsDone,
          reason: latest.reason,
          policyVersion: latest.policyVersion,
          outdated: !isCurrent(latest),
          result: resultOf(latest),
        }
      : null,
    failedBefore: earlier.filter((trial) => isCurrent(trial) && resultOf(trial)?.passed === false).length,
  };
}
