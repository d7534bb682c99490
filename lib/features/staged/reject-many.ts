import { z } from "zod";
import { isRefusal, parseOrRefuse } from "@/lib/core/refusal";
import { requireAbility, type Actor } from "@/lib/services/auth/actor";
import { recordDecision } from "../gate/decide";

const selectionSchema = z.object({
  writes: z.array(z.object({ id: z.string(), nonce: z.string() })).max(1000),
  reason: z.string().trim().max(1000).optional(),
});
export type WritesToReject = z.input<typeof selectionSchema>;

/** Each is a decision of its own, with its own nonce and record. There is no such thing for approving. */
export async function rejectWrites(
  actor: Actor,
  input: unknown,
): Promise<{ rejected: number; skipped: number }> {
  requireAbility(actor, "secure");
  const { writes, reason } = parseOrRefuse(selectionSchema, input);
  let skipped = 0;
  for (const { id, nonce } of writes) {
    await recordDecision(actor, id, { decision: "reject", nonce, reason }).catch((error: unknown) =>
      isRefusal(error) ? skipped++ : Promise.reject(error),
    );
  }
  return { rejected: writes.length - skipped, skipped };
}
