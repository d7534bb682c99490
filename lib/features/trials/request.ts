import { withAction } from "@/lib/actions/transition";
import { Refusal } from "@/lib/core/refusal";
import { recordEvent } from "@/lib/services/audit/record";
import { requireAbility, type Actor } from "@/lib/services/auth/actor";
import { newId } from "@/lib/services/db/ids";
import { privateTopic, signal } from "@/lib/services/db/signals";
import { laneOf, obstacleTo, writeOf } from "./triable";

/** Queues a trial of a staged write as it now is. Asking again while that one is unfinished adds none. */
export async function requestTrial(actor: Actor, actionId: string): Promise<{ id: string }> {
  requireAbility(actor, "secure");
  return withAction(actionId, async ({ tx, action: { digest }, now }) => {
    const write = await writeOf(tx, actionId);
    const obstacle = await obstacleTo(tx, write);
    if (obstacle) return obstacle;
    const lane = await laneOf(tx, write, now);
    if (!lane) {
      const cause = `The companion on ${write.profile.host.name} is offline, or was started without --canary-tasks.`;
      return new Refusal("unavailable", cause);
    }
    const unfinished = await tx.trial.findFirst({
      where: { actionId, digest, endedAt: null },
      select: { id: true },
    });
    if (unfinished) return unfinished;

    const id = newId();
    const { profileId, target } = write;
    await tx.trial.createMany({
      data: {
        id,
        actionId,
        profileId,
        digest,
        skills: target.split(", "),
        laneId: lane.id,
        state: "queued",
        requestedBy: actor.name,
        requestedAt: now,
      },
    });
    const facts = { trial: id, profile: profileId, digest };
    await recordEvent(tx, { type: "trial.requested", actor, actionId, facts });
    await signal(tx, privateTopic(lane.id));
    return { id };
  });
}
