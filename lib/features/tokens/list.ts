import type { TokenRole } from "@/lib/core/api/access";
import { requireAbility, type Actor } from "@/lib/services/auth/actor";
import { db } from "@/lib/services/db/client";
import type { Prisma } from "@/lib/services/db/generated/client";

export interface TokenRow {
  id: string;
  role: TokenRole;
  name: string;
  hint: string;
  createdAt: string;
  lastUsedAt: string | null;
}

export async function listTokens(actor: Actor, among?: Prisma.TokenWhereInput): Promise<TokenRow[]> {
  requireAbility(actor, "manage");
  const tokens = await db().token.findMany({
    where: { ...among, revokedAt: null, deviceName: null },
    include: { person: true, agent: true, host: true },
    orderBy: [{ createdAt: "asc" }, { id: "asc" }],
  });
  return tokens.map(({ id, hint, person, agent, host, createdAt, lastUsedAt }) => ({
    id,
    role: person?.role ?? (agent ? "agent" : "host"),
    name: (person ?? agent ?? host)!.name,
    hint,
    createdAt: createdAt.toISOString(),
    lastUsedAt: lastUsedAt?.toISOString() ?? null,
  }));
}
