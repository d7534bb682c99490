import type { Device } from "@/lib/core/api/devices";
import { may, requireAbility, type Actor } from "@/lib/services/auth/actor";
import { isDevice } from "@/lib/services/auth/tokens";
import { db } from "@/lib/services/db/client";
import type { Prisma } from "@/lib/services/db/generated/client";

/** The devices that someone may see and unpair. A lost phone cannot unpair its owner's others. */
export function devicesOf(actor: Actor): Prisma.TokenWhereInput {
  requireAbility(actor, "read");
  const paired = { deviceName: { not: null } };
  if (actor.kind !== "person" || may(actor, "manage")) return paired;
  return { ...paired, personId: actor.id, ...(isDevice(actor) && { id: actor.tokenId }) };
}

export async function listDevices(actor: Actor): Promise<Device[]> {
  const tokens = await db().token.findMany({
    where: { ...devicesOf(actor), revokedAt: null },
    include: { person: true },
    orderBy: [{ createdAt: "asc" }, { id: "asc" }],
  });
  return tokens
    .filter(({ deviceEpoch, person }) => deviceEpoch === person!.sessionEpoch)
    .map(({ id, deviceName, person, createdAt, lastUsedAt }) => ({
      id,
      name: deviceName!,
      owner: person!.name,
      isOwn: person!.id === actor.id,
      createdAt: createdAt.toISOString(),
      lastUsedAt: lastUsedAt?.toISOString() ?? null,
    }));
}
