import { Refusal } from "@/lib/core/refusal";
import { DAY_SECONDS, secondsAfter } from "@/lib/core/time";
import type { EventFacts } from "@/lib/services/audit/events";
import { recordEvent } from "@/lib/services/audit/record";
import { personActor, type PersonActor } from "@/lib/services/auth/actor";
import { ACCESS_UNCONFIRMED, waitsForAdmin } from "@/lib/services/auth/restored";
import { newSecret, secretHash } from "@/lib/services/auth/tokens";
import { databaseNow, db, transaction, type Tx } from "@/lib/services/db/client";
import type { Person } from "@/lib/services/db/generated/client";
import { newId } from "@/lib/services/db/ids";
import { key } from "@/lib/services/keys";

const PASSWORD_SESSION_SECONDS = 30 * DAY_SECONDS;

/** All that a session cookie holds. The session, the role and the name are read afresh for each request. */
export interface SessionClaims {
  /** The person's. */
  id: string;
  secret: string;
}

/** What the cookie is encrypted with. */
export function sessionSecret(): string {
  return key("session").toString("base64url");
}

/** Use does not extend a session. The caller has checked who this is. */
export async function startSession(
  tx: Tx,
  person: Person,
  { seconds = PASSWORD_SESSION_SECONDS, facts }: { seconds?: number; facts?: EventFacts } = {},
): Promise<SessionClaims> {
  const [id, now, { secret, hash }] = [newId(), await databaseNow(tx), newSecret("css_")];
  await tx.session.deleteMany({ where: { personId: person.id, expiresAt: { lte: now } } });
  await tx.session.create({
    data: {
      id,
      hash,
      personId: person.id,
      epoch: person.sessionEpoch,
      expiresAt: secondsAfter(now, seconds),
    },
  });
  await recordEvent(tx, {
    type: "person.signed_in",
    actor: personActor(person),
    facts: { ...facts, signIn: id },
    quiet: true,
  });
  return { id: person.id, secret };
}

/** Whose live session this is, even if a restore keeps them out for now. */
export async function sessionOwner({ secret }: Partial<SessionClaims>): Promise<PersonActor | undefined> {
  if (!secret) return undefined;
  const [owner] = await db().$queryRaw<PersonActor[]>`
    SELECT p.id, p.name, p.role::text, s.id AS "sessionId" FROM "Session" s JOIN "Person" p ON p.id = s."personId"
    WHERE s.hash = ${secretHash(secret)} AND s."expiresAt" > now() AND p.active AND p."sessionEpoch" = s.epoch`;
  return owner && personActor(owner);
}

/** Nothing if the session has ended. Refuses a person who must wait after a restore. */
export async function personInSession(claims: Partial<SessionClaims>): Promise<PersonActor | undefined> {
  const person = await sessionOwner(claims);
  if (person && (await waitsForAdmin(person))) throw new Refusal("forbidden", ACCESS_UNCONFIRMED);
  return person;
}

/** The event wakes every open stream, and those of this session then close. */
export async function endSession(claims: Partial<SessionClaims>): Promise<void> {
  const actor = await sessionOwner(claims);
  if (!actor) return;
  await transaction(async (tx) => {
    const { count } = await tx.session.deleteMany({ where: { id: actor.sessionId! } });
    if (count > 0)
      await recordEvent(tx, { type: "person.signed_out", actor, facts: { signIn: actor.sessionId } });
  });
}
