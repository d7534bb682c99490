import { canRun, JOB_HAS_ENDED } from "@/lib/core/incidents/jobs";
import { isSet } from "@/lib/core/incidents/settings";
import { inertLine } from "@/lib/core/text/inert";
import { secondsAfter } from "@/lib/core/time";
import { below } from "@/lib/profiles/current-file";
import { SYSTEM } from "@/lib/services/auth/actor";
import { databaseNow, type Tx } from "@/lib/services/db/client";
import type { Incident, IncidentStep } from "@/lib/services/db/generated/client";
import { currentPolicy } from "@/lib/services/policies";
import { hostFactsOf } from "../../posture/facts";
import { findProfile, readSetup } from "../../posture/profile";
import { recordFor } from "../incident";
import { jobsOf } from "../plan";
import { aboutStep, liftOf, updateStep } from "./step";

/** The companion looks at a folder's modes only every few seconds. */
const FACTS_SECONDS = 10;

export interface Lapse {
  note: string;
  /** Someone has set it otherwise, so its value is no longer this incident's to put back. */
  overruled?: boolean;
}

/** Why a step that was done no longer holds, by what the console knows now. */
export async function lapseOf(tx: Tx, step: IncidentStep): Promise<Lapse | undefined> {
  const { kind, target, profileId, at } = step;
  if (!profileId) {
    const { version, policy } = await currentPolicy(tx);
    if (policy.quarantinedSkills.includes(target)) return undefined;
    return { note: `Version ${version} of the policy no longer lists it.`, overruled: true };
  }
  const profile = await findProfile(profileId, tx);
  const isReportedAfter = (seconds: number): boolean =>
    profile.listedAt !== null && profile.listedAt > secondsAfter(at, seconds);
  switch (kind) {
    case "disable_skill":
    case "write_gate": {
      const { read } = await readSetup(profile, tx);
      if (!read) return undefined;
      if ("problem" in read) return { note: `Hermes now takes its defaults. ${read.problem}` };
      return isSet(read.config.settings, step)
        ? undefined
        : { note: "config.yaml no longer says so.", overruled: true };
    }
    case "pause_job": {
      const job = isReportedAfter(0)
        ? (await jobsOf(tx, profileId))?.find(({ id }) => String(id) === target)
        : undefined;
      return job && canRun(job) && step.note !== JOB_HAS_ENDED
        ? { note: "The job has been resumed." }
        : undefined;
    }
    case "lock_folder": {
      const writable = isReportedAfter(FACTS_SECONDS)
        ? hostFactsOf(profile.posture).writableSkillFolders
        : [];
      return writable?.some((root) => target.startsWith(`${root}/`))
        ? { note: "The folder can be written again." }
        : undefined;
    }
    case "roll_back": {
      const changed = await tx.trackedFile.findFirst({
        where: {
          profileId,
          path: below(target),
          changedAt: { gt: at },
          source: { notIn: ["approved", "console"] },
        },
      });
      return changed ? { note: `${inertLine(changed.path)} has changed again, with no review.` } : undefined;
    }
    default:
      return undefined;
  }
}

/** The steps that are recorded as done, have not been taken back, and no longer hold. */
export async function lapsesAmong(tx: Tx, steps: IncidentStep[]): Promise<Map<string, Lapse>> {
  const lapses = new Map<string, Lapse>();
  for (const step of steps.filter((each) => each.status === "done" && !liftOf(each, steps))) {
    const lapse = await lapseOf(tx, step);
    if (lapse) lapses.set(step.id, lapse);
  }
  return lapses;
}

export async function recordLapses(tx: Tx, incident: Incident): Promise<void> {
  const steps = await tx.incidentStep.findMany({ where: { incidentId: incident.id } });
  for (const [id, { note, overruled }] of await lapsesAmong(tx, steps)) {
    const step = steps.find((each) => each.id === id)!;
    await updateStep(tx, step, {
      status: "failed",
      note,
      at: await databaseNow(tx),
      ...(overruled && { sealedUndo: null }),
    });
    const { facts, content } = aboutStep(step);
    await recordFor(tx, incident, {
      type: "incident.step_lapsed",
      actor: SYSTEM,
      facts,
      content: { ...content, note },
      alert: {
        key: `incident ${incident.id}`,
        message: `“${content.title}” no longer holds. ${note}`,
      },
    });
  }
}
