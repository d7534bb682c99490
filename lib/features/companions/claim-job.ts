import { lockAction, move } from "@/lib/actions/transition";
import { Refusal } from "@/lib/core/refusal";
import { takenJob } from "@/lib/jobs/companion-queue";
import { lockProfile } from "@/lib/profiles/profile";
import { requireHost, type Actor } from "@/lib/services/auth/actor";
import { transaction } from "@/lib/services/db/client";
import { startCanaryRun } from "../canary/progress";

/** A companion asks just before it changes or runs anything. That spends an approval, and a refusal stops it. */
export async function claimJob(host: Actor, id: string): Promise<object> {
  requireHost(host);
  const { kind, profileId, actionId } = await takenJob(host.id, id);
  if (kind === "canary") return startCanaryRun(id);
  return transaction(async (tx) => {
    await lockProfile(tx, profileId);
    const locked = actionId ? await lockAction(tx, actionId) : undefined;
    if ((await tx.companionJob.count({ where: { id, finishedAt: null } })) === 0)
      return new Refusal("conflict", "This job is finished or was withdrawn.");
    if (locked?.action.state === "approved")
      await move(locked, "claimed", { actor: host, facts: { digest: locked.action.digest } });
    return {};
  });
}
