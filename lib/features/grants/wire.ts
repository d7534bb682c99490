import type { WireGrant } from "@/lib/core/api/grants";
import { scopeInWords } from "@/lib/core/grants/scope";
import type { Grant } from "@/lib/services/db/generated/client";

export const WITH_AGENT = { agent: { select: { name: true } } } as const;

function statusOf({ revokedAt, uses, maxUses, expiresAt }: Grant, now: Date): WireGrant["status"] {
  if (revokedAt) return "revoked";
  if (maxUses !== null && uses >= maxUses) return "used_up";
  return expiresAt > now ? "live" : "expired";
}

export function toWireGrant(grant: Grant & { agent: { name: string } | null }, now: Date): WireGrant {
  const {
    digest: _digest,
    stateDigest: _state,
    reviewed: _reviewed,
    createdById: _maker,
    revokedAt: _revokedAt,
    ...shown
  } = grant;
  return {
    ...shown,
    status: statusOf(grant, now),
    scope: scopeInWords(grant),
    agent: grant.agent?.name ?? null,
    expiresAt: grant.expiresAt.toISOString(),
    lastUsedAt: grant.lastUsedAt?.toISOString() ?? null,
    createdAt: grant.createdAt.toISOString(),
  };
}
