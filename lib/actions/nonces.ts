import { checkNonce, mintNonce, nonceFingerprint, type NonceScope } from "@/lib/core/gate/nonce";
import { TIMES } from "@/lib/core/limits";
import { secondsAfter } from "@/lib/core/time";
import { UNDO_EXTENTS, type UndoExtent } from "@/lib/core/undo/types";
import type { Actor, PersonActor } from "@/lib/services/auth/actor";
import type { Action } from "@/lib/services/db/generated/client";
import { key } from "@/lib/services/keys";
import { whyNotTheirs } from "./routing";

export interface Nonce {
  nonce: string;
  fingerprint: string;
}

/** A call's undo label can change while it waits, so its nonce says which one it was read with. */
function scopeOf(person: PersonActor, { id, kind, digest }: Action, label: UndoExtent | null): NonceScope {
  return { actionId: id, digest: kind === "tool_call" ? `${digest} ${label}` : digest, personId: person.id };
}

/** From the start of the minute, so that a page which reads it again does not see its fingerprint flicker. */
function openEndedExpiry(now: Date): Date {
  return secondsAfter(new Date(now.getTime() - (now.getTime() % 60_000)), TIMES.nonce);
}

/** It ends with the hold, so one person gets the same nonce and fingerprint wherever they read the action. */
export function nonceFor(actor: Actor, action: Action, now: Date): Nonce | undefined {
  const expiresAt = action.expiresAt ?? openEndedExpiry(now);
  if (actor.kind !== "person" || whyNotTheirs(actor, action)) return undefined;
  if (action.state !== "held" || expiresAt <= now) return undefined;
  const nonce = mintNonce(key("nonce"), scopeOf(actor, action, action.undoExtent), expiresAt);
  return { nonce, fingerprint: nonceFingerprint(nonce) };
}

export function judgeNonce(
  person: PersonActor,
  action: Action,
  nonce: string,
  now: Date,
): { verdict: ReturnType<typeof checkNonce>; label?: UndoExtent } {
  for (const label of [action.undoExtent, ...UNDO_EXTENTS]) {
    const verdict = checkNonce(key("nonce"), scopeOf(person, action, label), nonce, now);
    if (verdict !== "wrong") return { verdict, label: label ?? undefined };
  }
  return { verdict: "wrong" };
}
