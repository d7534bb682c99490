import { inertLine } from "@/lib/core/text/inert";
import { type Actor, requireAbility } from "@/lib/services/auth/actor";
import { db } from "@/lib/services/db/client";
import { isMirrorOn } from "./settings";

export interface MirrorState {
  /** The branch and address, once the remote has answered. */
  place: string | null;
  head: string | null;
  pushedAt: string | null;
  waiting: number;
  failing: { since: string; cause: string } | null;
}

/** Null when no mirror is set. */
export async function readMirror(actor: Actor): Promise<MirrorState | null> {
  requireAbility(actor, "read");
  if (!isMirrorOn()) return null;
  const { place, head, pushedAt, failingSince, cause } = (await db().mirror.findFirst()) ?? {};
  return {
    place: place ? inertLine(place) : null,
    head: head ?? null,
    pushedAt: pushedAt?.toISOString() ?? null,
    waiting: await db().mirrorChange.count(),
    failing: failingSince && cause ? { since: failingSince.toISOString(), cause } : null,
  };
}
