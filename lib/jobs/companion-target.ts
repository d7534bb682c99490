import type { JobAnswer } from "@/lib/core/api/companion-jobs";
import { TIMES } from "@/lib/core/limits";
import { countOf } from "@/lib/core/text/words";
import type { ChangedPlace } from "@/lib/core/undo/places";
import { UNDO_LIMITS } from "@/lib/core/undo/types";
import { db, transaction } from "@/lib/services/db/client";
import { newId } from "@/lib/services/db/ids";
import { askCompanion, awaitAnswer, queueJob, type HostAddress } from "./companion-queue";
import type { Restoration, Target } from "@/lib/services/targets/target";

export interface HostHandle extends HostAddress {
  /** Until the snapshot is taken. */
  places?: ChangedPlace[];
  snapshotId?: string;
}

/** An undo that starts much later than its click would surprise, so the companion has this long to take it. */
const TAKE_SECONDS = 15;
const SILENT = `The host companion did not answer within ${UNDO_LIMITS.waitSeconds} seconds.`;

function refusal(answer: { reason: string } | undefined): { ok: false; why: string } {
  return { ok: false, why: answer?.reason ?? SILENT };
}

function restoration(
  { hostId, profileId }: HostAddress,
  id: string,
  answer: JobAnswer<"restore">,
): Restoration {
  switch (answer.status) {
    case "done": {
      const { differences, setAside, kept } = answer;
      const whyFinal = kept && "whyNot" in kept && `This undo cannot be taken back. ${kept.whyNot}`;
      const whereKept =
        setAside &&
        `The files that the undo removed or overwrote are kept for ${countOf(setAside.days, "day")} on the agent's machine, in ${setAside.folder}`;
      const note = [whyFinal, whereKept].filter(Boolean).join(" ") || undefined;
      const reverse = kept && !whyFinal ? { hostId, profileId, snapshotId: id } : undefined;
      return { status: "done", differences, note, reverse };
    }
    case "conflict":
      return { status: answer.status, differences: answer.differences };
    case "refused":
      return { status: "failed", reason: answer.reason };
    case "unknown":
      return { status: "failed", halfWay: true, reason: answer.reason };
  }
}

async function follow(
  address: HostAddress,
  id: string,
  secondsSinceSent: number,
  { queued = false } = {},
): Promise<Restoration> {
  const seconds = Math.max(1, TAKE_SECONDS + 1 - secondsSinceSent);
  const answer = await awaitAnswer<"restore">(id, seconds);
  if (answer) return restoration(address, id, answer);
  await db().$executeRaw`
    DELETE FROM "CompanionJob" WHERE id = ${id}::uuid AND "takenAt" IS NULL AND "expiresAt" <= now()`;
  const isGone = (await db().companionJob.count({ where: { id } })) === 0;
  // A job that is not there yet may still be on its way from another replica.
  if (isGone && (queued || secondsSinceSent > TAKE_SECONDS))
    return {
      status: "failed",
      reason: "The host companion did not take the request, so nothing was changed.",
    };
  return { status: "unknown", reason: "The host companion has not said how the restore ended." };
}

/** Files on an agent's machine. The snapshots stay there. */
export const companionTarget: Target<HostHandle> = {
  async survey({ places = [], ...address }) {
    const answer = await askCompanion(address, { kind: "survey", places });
    return answer?.status === "done" ? { ok: true, ...answer } : refusal(answer);
  },

  async snapshot({ places = [], ...address }) {
    if (places.some((place) => ("path" in place || "skill" in place) && !place.does))
      return {
        ok: false,
        why: "It was planned before an upgrade, so its changes could not be told from other people's.",
      };
    // New for each attempt, so that a slower attempt cannot replace the snapshot that was kept.
    const snapshotId = newId();
    const answer = await askCompanion(address, {
      kind: "snapshot",
      snapshotId,
      places,
      keepSeconds: TIMES.outcome,
    });
    if (answer?.status !== "done") return refusal(answer);
    return { ok: true, handle: { ...address, snapshotId }, leftOut: answer.leftOut };
  },

  async readBack(handle, { keepSeconds, endedAt, sessionSeconds, waitSeconds }) {
    const answer = await askCompanion(
      handle,
      {
        kind: "read_back",
        snapshotId: handle.snapshotId!,
        keepSeconds,
        endedAt,
        sessionSeconds,
      },
      waitSeconds,
    );
    if (answer?.status === "done") return { ok: true, handle, ...answer };
    return {
      ok: false,
      why: `What it changed could not be read back. ${refusal(answer).why}`,
      isSilent: !answer,
    };
  },

  async compare(handle, restored) {
    const answer = await askCompanion(handle, { kind: "compare", snapshotId: handle.snapshotId!, restored });
    return answer?.status === "done" ? { ok: true, differences: answer.differences } : refusal(answer);
  },

  async restore(handle, { id, maySend, ...what }) {
    if (!(await maySend())) return { status: "unknown", reason: "Another replica has sent it." };
    const body = { kind: "restore", snapshotId: handle.snapshotId!, ...what } as const;
    await transaction((tx) => queueJob(tx, handle, { id, body, withinSeconds: TAKE_SECONDS }));
    return follow(handle, id, 0, { queued: true });
  },

  follow: (handle, { id, secondsSinceSent }) => follow(handle, id, secondsSinceSent),
};
