import { Refusal } from "@/lib/core/refusal";
import { isOnline } from "@/lib/profiles/profile";
import type { Tx } from "@/lib/services/db/client";
import type { Prisma } from "@/lib/services/db/generated/client";
import { findById } from "@/lib/services/db/ids";

const INCLUDE = { action: true, profile: { include: { host: true, agent: true } } } as const;
export type Write = Prisma.StagedWriteGetPayload<{ include: typeof INCLUDE }>;

export function writeOf(tx: Tx, actionId: string): Promise<Write> {
  return findById("action", actionId, () =>
    tx.stagedWrite.findUnique({ where: { actionId }, include: INCLUDE }),
  );
}

/** Null unless the profile's companion offers canary runs now. */
export function tasksOffered({ profile }: Write, now: Date): number | null {
  return isOnline(profile.host, now) ? profile.canaryTasks : null;
}

/** Why it cannot be tried as things stand. */
export async function obstacleTo(tx: Tx, write: Write): Promise<Refusal | undefined> {
  const conflict = (cause: string): Refusal => new Refusal("conflict", cause);
  if (write.subsystem !== "skills") return conflict("Only a write to a skill can be tried.");
  if (write.action.state !== "held") return conflict("This write is no longer up for review.");
  if (write.status !== "ready") return conflict("Only a write that is ready to apply can be tried.");
  const { frozenAt } = await tx.instance.findFirstOrThrow({ select: { frozenAt: true } });
  if (frozenAt || write.profile.agent.frozenAt) return conflict("A canary runs the agent, which is frozen.");
  return undefined;
}
