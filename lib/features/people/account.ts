import { z } from "zod";
import { passwordSchema, SHORTEST_PASSWORD } from "@/lib/core/people/credentials";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { recordEvent } from "@/lib/services/audit/record";
import type { Actor, PersonActor } from "@/lib/services/auth/actor";
import { hashPassword, passwordMatches } from "@/lib/services/auth/passwords";
import { countOwnAttempt, forgetOwnAttempts, THROTTLE_MINUTES } from "@/lib/services/auth/throttle";
import { databaseNow, db, transaction, type Tx } from "@/lib/services/db/client";
import type { Prisma } from "@/lib/services/db/generated/client";
import { dropEndpoint, endpointKey } from "../channels/endpoints";
import { lockPeople } from "./admins";
import { setPassword } from "./set-password";

type SignedIn = PersonActor & { sessionId: string };

export interface Account {
  login: string;
  hasPassword: boolean;
  shortestPassword: number;
  otherSessions: number;
}

const changeSchema = z.object({ current: z.string().max(1024), password: passwordSchema });

function requireSignedIn(actor: Actor): asserts actor is SignedIn {
  if (actor.kind !== "person" || !actor.sessionId)
    throw new Refusal("forbidden", "This needs a person who has signed in, and not a token.");
}

async function otherSessionsOf(tx: Tx, { id, sessionId }: SignedIn): Promise<Prisma.SessionWhereInput> {
  const { sessionEpoch: epoch } = await tx.person.findUniqueOrThrow({ where: { id } });
  return { personId: id, epoch, id: { not: sessionId }, expiresAt: { gt: await databaseNow(tx) } };
}

export async function readAccount(actor: Actor): Promise<Account> {
  requireSignedIn(actor);
  const { login, passwordHash } = await db().person.findUniqueOrThrow({ where: { id: actor.id } });
  const otherSessions = await db().session.count({ where: await otherSessionsOf(db(), actor) });
  return { login, hasPassword: passwordHash !== null, shortestPassword: SHORTEST_PASSWORD, otherSessions };
}

/** As signing out there would, this stops the pushes to other browsers. `pushAddress` is this one's, if it has one. */
export async function endOtherSessions(actor: Actor, pushAddress: string = ""): Promise<void> {
  requireSignedIn(actor);
  await transaction(async (tx) => {
    const { count } = await tx.session.deleteMany({ where: await otherSessionsOf(tx, actor) });
    const elsewhere = await tx.endpoint.findMany({
      where: { personId: actor.id, channel: "push", liveKey: { not: endpointKey("push", pushAddress) } },
    });
    for (const endpoint of elsewhere) await dropEndpoint(tx, actor, endpoint, "Its session was ended.");
    await recordEvent(tx, { type: "person.sessions_ended", actor, facts: { count } });
  });
}

/** Only the session that asks goes on. Without a password there is none to give, so single sign-on cannot make one. */
export async function changePassword(actor: Actor, input: unknown): Promise<void> {
  requireSignedIn(actor);
  const { current, password } = parseOrRefuse(changeSchema, input);
  const refuse = (cause: string): Promise<void> =>
    recordEvent(db(), { type: "person.password_refused", actor, facts: { cause }, quiet: true });

  const allowance = { holder: `session ${actor.sessionId}`, group: `sessions ${actor.id}` };
  const standing = await countOwnAttempt(allowance);
  if (standing !== "allowed") {
    if (standing === "just_throttled") await refuse("throttled");
    throw new Refusal("throttled", `Too many attempts. Wait up to ${THROTTLE_MINUTES} minutes.`);
  }
  const before = await db().person.findUniqueOrThrow({ where: { id: actor.id } });
  if (!(await passwordMatches(current, before.passwordHash))) {
    await refuse("wrong_credentials");
    throw new Refusal("forbidden", "That is not your current password, so nothing was changed.");
  }
  const passwordHash = await hashPassword(password);
  await transaction(async (tx) => {
    await lockPeople(tx);
    const { sessionEpoch: epoch } = await setPassword(tx, actor.id, passwordHash);
    // Finds nothing if the session was ended, or another password set, while this one was being checked.
    const where = { id: actor.sessionId, epoch: epoch - 1 };
    const { count } = await tx.session.updateMany({ where, data: { epoch } });
    if (count === 0) throw new Refusal("unauthenticated", "You are signed out. Sign in and try again.");
    await forgetOwnAttempts(tx, allowance);
    await recordEvent(tx, { type: "person.password_changed", actor });
  });
}
