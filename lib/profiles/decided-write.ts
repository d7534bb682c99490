import type { Locked } from "@/lib/actions/transition";
import { Refusal } from "@/lib/core/refusal";
import { queueJob } from "@/lib/jobs/companion-queue";
import { newId } from "@/lib/services/db/ids";

/**
 * A staged write's part in a decision: it queues the companion's job in the same transaction, and returns what was
 * shown, which the decision's record keeps. Only a ready one can be approved.
 */
export async function queueDecidedWrite(
  { tx, action }: Locked,
  decision: "approve" | "reject",
): Promise<object | Refusal> {
  const { status, cause, shown, profile } = await tx.stagedWrite.findUniqueOrThrow({
    where: { actionId: action.id },
    include: { profile: true },
  });
  if (decision === "approve" && status !== "ready") {
    return new Refusal("conflict", `This write cannot be applied as it is. ${cause ?? ""}`.trim(), {
      state: action.state,
    });
  }
  const body = { kind: decision === "approve" ? "apply" : "discard" } as const;
  await queueJob(
    tx,
    { hostId: profile.hostId, profileId: profile.id },
    { id: newId(), body, actionId: action.id },
  );
  return JSON.parse(shown) as object;
}
