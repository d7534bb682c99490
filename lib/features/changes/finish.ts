import { move, type Locked } from "@/lib/actions/transition";
import type { JobAnswer, JobBody } from "@/lib/core/api/companion-jobs";
import { sha256 } from "@/lib/core/sha256";
import { inertLine } from "@/lib/core/text/inert";
import { addVersions } from "@/lib/profiles/add-version";
import type { HostActor } from "@/lib/services/auth/actor";
import { byContentId } from "@/lib/services/contents";
import type { CompanionJob } from "@/lib/services/db/generated/client";
import { unsealJson } from "@/lib/services/keys";
import { keptByHost, openWindow } from "../undo/window";

type Write = Extract<JobBody, { kind: "write" }>;

/** Call with the profile locked. */
export async function finishChange(
  host: HostActor,
  locked: Locked,
  { id, profileId, sealedBody, takenAt }: CompanionJob,
  answer: JobAnswer<"write">,
): Promise<void> {
  const { tx, action, now } = locked;
  await tx.companionJob.delete({ where: { id } });
  if (answer.status === "refused")
    return move(locked, "failed", { actor: host, reason: inertLine(answer.reason) });
  if (answer.status === "unknown") {
    if (action.state === "unknown") return;
    return move(locked, "lost", {
      actor: host,
      reason: `The host could neither finish this change nor take it back. ${inertLine(answer.reason)}`,
      alert: {
        key: `unfinished ${action.id}`,
        message: `“${action.headline}” may be partly applied. Check its files.`,
      },
    });
  }

  const { files, snapshotId } = unsealJson<Write>(sealedBody!, id);
  const versions = files.map(({ path, before, content }) => ({
    ...byContentId({ path, before, after: content === null ? null : sha256(Buffer.from(content, "base64")) }),
    source: "console" as const,
    actionId: action.id,
  }));
  await move(locked, "settled", { actor: host });
  await addVersions(tx, profileId, versions, now, takenAt);
  await openWindow(locked, await keptByHost(tx, { hostId: host.id, profileId, snapshotId }, answer.kept));
}
