import { normaliseLogin } from "@/lib/core/people/credentials";
import { Refusal } from "@/lib/core/refusal";
import { recordEvent } from "@/lib/services/audit/record";
import { STRANGER } from "@/lib/services/auth/actor";
import { passwordMatches } from "@/lib/services/auth/passwords";
import {
  countSignIn,
  countOwnAttempt,
  forgetSignIns,
  forgetOwnAttempts,
  THROTTLE_MINUTES,
} from "@/lib/services/auth/throttle";
import { db, transaction } from "@/lib/services/db/client";
import { allowanceOfBrowser } from "./known-browsers";
import { startSession, type SessionClaims } from "./sessions";

export async function signIn(attempt: {
  login: string;
  password: string;
  address: string;
  /** The cookie that `rememberBrowser` made. */
  browser?: string;
}): Promise<SessionClaims> {
  const login = normaliseLogin(attempt.login.slice(0, 256)).replaceAll("\0", "").toWellFormed();
  const person = await db().person.findUnique({ where: { login } });
  const own = person && allowanceOfBrowser(person, attempt.browser);
  const throttle = await (own ? countOwnAttempt(own) : countSignIn(login, attempt.address));
  const refuse = (cause: string): Promise<void> =>
    recordEvent(db(), {
      type: "person.sign_in_refused",
      actor: STRANGER,
      facts: { person: person?.id, cause },
      quiet: true,
    });

  if (throttle !== "allowed") {
    if (throttle === "just_throttled") await refuse("throttled");
    throw new Refusal(
      "throttled",
      `Too many attempts. Wait up to ${THROTTLE_MINUTES} minutes, use a browser that you have signed in with before, or ask an admin for a password link.`,
    );
  }
  const matches = await passwordMatches(attempt.password.slice(0, 1024), person?.passwordHash);
  if (!person?.active || !matches) {
    await refuse(matches ? "deactivated" : "wrong_credentials");
    throw new Refusal(
      "unauthenticated",
      matches ? "This account is deactivated. Ask an admin." : "That email and password do not match.",
    );
  }
  return transaction(async (tx) => {
    await (own ? forgetOwnAttempts(tx, own) : forgetSignIns(tx, login, attempt.address));
    return startSession(tx, person);
  });
}
