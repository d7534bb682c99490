// What the companion wrote on request is kept at once, or its next report would show it as changed outside the console.
import type { JobAnswer } from "@/lib/core/api/companion-jobs";
import { isSettingsFile } from "@/lib/core/files/tracked";
import { JOBS_FILE } from "@/lib/core/hermes/cron";
import { inertLine } from "@/lib/core/text/inert";
import { addVersions } from "@/lib/profiles/add-version";
import { recordEvent } from "@/lib/services/audit/record";
import type { HostActor } from "@/lib/services/auth/actor";
import { byContentId, contentId, namedIn } from "@/lib/services/contents";
import { databaseNow, type Tx } from "@/lib/services/db/client";
import type { CompanionJob } from "@/lib/services/db/generated/client";
import { namedFiles } from "./record-changes";

/** An undo puts back what its call found, which may be an edit that the call overwrote before any report had it. */
export async function keepRestoredVersions(
  tx: Tx,
  host: HostActor,
  { id, profileId, takenAt }: CompanionJob,
  answer: JobAnswer<"restore">,
): Promise<void> {
  if (answer.status !== "done") return;
  const { actionId, reversesId } = await tx.undo.findUniqueOrThrow({ where: { id } });
  const versions = answer.tracked.map((change) => ({
    ...byContentId(change),
    // Taking an undo back makes the action's change again, at a person's word.
    source: reversesId ? ("console" as const) : ("undo" as const),
    actionId,
  }));
  const earlier = await tx.fileVersion.findMany({
    where: { profileId, contentId: { in: namedIn(versions) }, source: { not: "ledger" } },
    select: { path: true, contentId: true },
  });
  const seen = new Set(earlier.map((version) => `${version.contentId} ${version.path}`));
  const unseen = versions.filter(
    ({ path, after }) => after && !seen.has(`${after} ${path}`) && !isSettingsFile(path),
  );
  await addVersions(tx, profileId, versions, await databaseNow(tx), unseen.length > 0 ? null : takenAt);
  if (unseen.length === 0) return;
  const { agent } = await tx.profile.findUniqueOrThrow({ where: { id: profileId }, select: { agent: true } });
  await recordEvent(tx, {
    type: "files.changed",
    actor: host,
    facts: { profile: profileId, files: unseen.length, outside: 0 },
    content: { files: unseen.map((version) => ({ ...version, path: inertLine(version.path) })) },
    alert: {
      key: `unseen ${profileId}`,
      message: `An undo put back ${namedFiles(unseen)} of ${agent.name} as the console had never seen it. Read it under Versions.`,
    },
  });
}

/** The hash is of the whole file, so the next report's content shows whether the pause is all that changed. */
export async function keepJobsVersion(
  tx: Tx,
  profileId: string,
  answer: JobAnswer<"pause_job">,
): Promise<void> {
  if (answer.status !== "done" || !answer.jobsFile) return;
  const tracked = await tx.trackedFile.findUnique({
    where: { profileId_path: { profileId, path: JOBS_FILE } },
  });
  const change = { path: JOBS_FILE, before: tracked?.contentId ?? null, after: contentId(answer.jobsFile) };
  if (change.before === change.after) return;
  // Several jobs may be paused between two reports. Only the last content arrives, and it is compared for them all.
  await tx.fileVersion.updateMany({
    where: { profileId, path: JOBS_FILE, source: "console", comparison: "awaited" },
    data: { comparison: null },
  });
  await addVersions(
    tx,
    profileId,
    [{ ...change, source: "console", comparison: "awaited" }],
    await databaseNow(tx),
  );
}
