import type { Tx } from "@/lib/services/db/client";

/** What makes earlier calls no proof of the gate that is there now. Each completes "No call has come since". */
export const GATE_CHANGES = {
  mended: "the gate was put back",
  replaced: "its plugin was replaced",
  hooks: "its other hooks were taken out",
  token: "its tokens changed",
  connected: "it was connected",
};

/** A running agent reads none of these changes, so it is not protected until a later call comes. */
export async function awaitNextCall(
  tx: Tx,
  agentId: string,
  change: keyof typeof GATE_CHANGES,
): Promise<void> {
  await tx.$executeRaw`
    UPDATE "Agent" SET "gateChangedAt" = clock_timestamp(), "gateChange" = ${change} WHERE id = ${agentId}::uuid`;
}
