import { conclude, type Conclusion, type Report } from "@/lib/core/canary/report";
import { pick } from "@/lib/core/pick";
import { isOnline } from "@/lib/profiles/profile";
import { requireAbility, type Actor } from "@/lib/services/auth/actor";
import { databaseNow, db } from "@/lib/services/db/client";
import type { CanaryRun } from "@/lib/services/db/generated/client";
import { obstacleTo, tasksOffered, writeOf } from "./obstacle";

export interface CanaryRunView extends Pick<
  CanaryRun,
  "id" | "state" | "requestedBy" | "runsDone" | "reason" | "policyVersion"
> {
  requestedAt: string;
  /** The diff has changed since, so this is no run of what would now be written. */
  outdated: boolean;
  result: (Report & Conclusion) | null;
}

export interface CanaryStatus {
  underReview: boolean;
  obstacle: string | null;
  host: { name: string; online: boolean };
  /** Null unless the companion offers canary runs. */
  taskCount: number | null;
  latest: CanaryRunView | null;
  /** Earlier runs of the same diff that failed, which trying again must not hide. */
  failedBefore: number;
}

export function resultOf({ report }: Pick<CanaryRun, "report">): CanaryRunView["result"] {
  const stored = report as Report | null;
  return stored && { ...stored, ...conclude(stored) };
}

/** Null for a write that is not to a skill. */
export async function readCanaryStatus(actor: Actor, actionId: string): Promise<CanaryStatus | null> {
  requireAbility(actor, "read");
  const [write, now] = await Promise.all([writeOf(db(), actionId), databaseNow()]);
  if (write.subsystem !== "skills") return null;
  const [obstacle, [latest, ...earlier]] = await Promise.all([
    obstacleTo(db(), write),
    db().canaryRun.findMany({ where: { actionId }, orderBy: [{ requestedAt: "desc" }, { id: "desc" }] }),
  ]);
  const { action, profile } = write;
  const isCurrent = ({ digest }: CanaryRun): boolean => digest === action.digest;
  return {
    underReview: action.state === "held",
    obstacle: obstacle?.message ?? null,
    host: { name: profile.host.name, online: isOnline(profile.host, now) },
    taskCount: tasksOffered(write, now),
    latest: latest
      ? {
          ...pick(latest, "id", "state", "requestedBy", "runsDone", "reason", "policyVersion"),
          requestedAt: latest.requestedAt.toISOString(),
          outdated: !isCurrent(latest),
          result: resultOf(latest),
        }
      : null,
    failedBefore: earlier.filter((run) => isCurrent(run) && resultOf(run)?.passed === false).length,
  };
}
