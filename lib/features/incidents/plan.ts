import type { Settings } from "@/lib/core/hermes/config";
import { JOBS_FILE } from "@/lib/core/hermes/cron";
import { parseJobs, usesSkill } from "@/lib/core/incidents/jobs";
import { SUBSYSTEMS } from "@/lib/core/staged/types";
import { oneLine } from "@/lib/core/text/escape";
import { inertLine } from "@/lib/core/text/inert";
import { maskText } from "@/lib/core/text/mask";
import { currentFile } from "@/lib/profiles/current-file";
import type { Tx } from "@/lib/services/db/client";
import { entriesOf, isShared, type Mount } from "./mounts";
import type { PlannedStep } from "./steps/step";

/** Undefined while the file has not arrived, or if it does not read. */
export async function jobsOf(tx: Tx, profileId: string): Promise<Settings[] | undefined> {
  const file = await currentFile(profileId, JOBS_FILE, tx);
  return file === null ? [] : file && parseJobs(file.bytes)?.jobs;
}

/** PostgreSQL stores neither a NUL nor half a character, and a name may hold a secret. The mark makes its step manual. */
function storable(kind: PlannedStep["kind"], target: string): string {
  const isName = kind === "disable_skill" || kind === "block_loading";
  const text = isName && maskText(target) !== target ? `\uFFFD${maskText(target)}` : target;
  return text.slice(0, 1024).toWellFormed().replaceAll("\0", "\uFFFD");
}

function step(
  kind: PlannedStep["kind"],
  profileId: string | null,
  target: string,
  name = target,
): PlannedStep {
  return {
    kind,
    profileId,
    target: storable(kind, target),
    label: oneLine(inertLine(name), 200),
    lifts: false,
  };
}

export function searchesOf(mounts: Mount[]): PlannedStep[] {
  return mounts.map(({ profileId }) => step("find_loads", profileId, ""));
}

/** What a quarantine takes as things are now, and the agents whose jobs could not be read. */
export async function planQuarantine(
  tx: Tx,
  mounts: Mount[],
): Promise<{ steps: PlannedStep[]; unread: string[] }> {
  const entries = entriesOf(mounts);
  const steps = entries.map((entry) => step("block_loading", null, entry));
  const unread: string[] = [];
  for (const { profileId, agent, names, folders } of mounts) {
    const jobs = await jobsOf(tx, profileId);
    if (!jobs) unread.push(agent);
    steps.push(
      ...names.map((name) => step("disable_skill", profileId, name)),
      ...SUBSYSTEMS.map((subsystem) => step("write_gate", profileId, subsystem)),
      ...(jobs ?? [])
        .filter((job) => usesSkill(job, entries))
        .map(({ id, name }) => step("pause_job", profileId, String(id), String(name || id))),
      ...folders.filter(isShared).map((folder) => step("lock_folder", profileId, folder)),
    );
  }
  return { steps, unread };
}
