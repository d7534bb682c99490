import { withAction } from "@/lib/actions/transition";
import { CANARY_LEASE_SECONDS } from "@/lib/core/api/canary";
import { Refusal } from "@/lib/core/refusal";
import { queueJob } from "@/lib/jobs/companion-queue";
import { recordEvent } from "@/lib/services/audit/record";
import { requireAbility, type Actor } from "@/lib/services/auth/actor";
import { newId } from "@/lib/services/db/ids";
import { openJobDetails } from "../staged/record-key";
import { obstacleTo, tasksOffered, writeOf } from "./obstacle";

/** Queues a canary run of a staged write as it now is. Asking again while that one is unfinished adds none. */
export async function requestCanaryRun(actor: Actor, actionId: string): Promise<{ id: string }> {
  requireAbility(actor, "secure");
  return withAction(actionId, async ({ tx, action: { digest }, now }) => {
    const write = await writeOf(tx, actionId);
    const obstacle = await obstacleTo(tx, write);
    if (obstacle) return obstacle;
    if (!tasksOffered(write, now)) {
      const cause = `The companion on ${write.profile.host.name} is offline, or was started without --canary-tasks.`;
      return new Refusal("unavailable", cause);
    }
    const unfinished = await tx.canaryRun.findFirst({
      where: { actionId, digest, endedAt: null },
      select: { id: true },
    });
    if (unfinished) return unfinished;

    const id = newId();
    const { profileId, target } = write;
    await tx.canaryRun.createMany({
      data: {
        id,
        actionId,
        profileId,
        digest,
        skills: target.split(", "),
        state: "queued",
        requestedBy: actor.name,
        requestedAt: now,
      },
    });
    const facts = { trial: id, profile: profileId, digest };
    await recordEvent(tx, { type: "trial.requested", actor, actionId, facts });
    const body = { kind: "canary", ...openJobDetails(write) } as const;
    const address = { hostId: write.profile.hostId, profileId };
    await queueJob(tx, address, { id, body, withinSeconds: CANARY_LEASE_SECONDS });
    return { id };
  });
}
