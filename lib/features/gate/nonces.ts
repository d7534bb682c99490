import { checkNonce, mintNonce, nonceFingerprint } from "@/lib/core/gate/nonce";
import { TIMES } from "@/lib/core/limits";
import { secondsAfter } from "@/lib/core/time";
import { mayDecide, type Actor, type PersonActor } from "@/lib/services/auth/actor";
import type { Action } from "@/lib/services/db/generated/client";
import { key } from "@/lib/services/keys";

export interface Nonce {
  nonce: string;
  fingerprint: string;
}

/** It ends with the hold, so one person gets the same nonce and fingerprint wherever they read the action. */
export function nonceFor(actor: Actor, action: Action, now: Date): Nonce | undefined {
  const expiresAt = action.expiresAt ?? secondsAfter(now, TIMES.nonce);
  if (!mayDecide(actor) || action.state !== "held" || expiresAt <= now) return undefined;
  const nonce = mintNonce(
    key("nonce"),
    { actionId: action.id, digest: action.digest, personId: actor.id },
    expiresAt,
  );
  return { nonce, fingerprint: nonceFingerprint(nonce) };
}

export function judgeNonce(
  person: PersonActor,
  action: Action,
  nonce: string,
  now: Date,
): ReturnType<typeof checkNonce> {
  return checkNonce(
    key("nonce"),
    { actionId: action.id, digest: action.digest, personId: person.id },
    nonce,
    now,
  );
}
