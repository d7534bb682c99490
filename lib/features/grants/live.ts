import { db } from "@/lib/services/db/client";
import type { Grant } from "@/lib/services/db/generated/client";

/** Grants in force, for one agent or for any. The narrowest audience comes first, then the soonest to end. */
export function liveGrants(agentId: string | null): Promise<Grant[]> {
  return db().$queryRaw<Grant[]>`
    SELECT * FROM "Grant"
    WHERE "expiresAt" > now() AND "revokedAt" IS NULL AND ("maxUses" IS NULL OR uses < "maxUses")
      AND (${agentId}::uuid IS NULL OR "agentId" IS NULL OR "agentId" = ${agentId}::uuid)
    ORDER BY digest IS NULL, session IS NULL, "agentId" IS NULL, "expiresAt", id`;
}
