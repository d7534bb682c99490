import { getServerSession } from "next-auth";
import { redirect } from "next/navigation";
import { cache } from "react";
import { Refusal } from "@/lib/core/refusal";
import { personInSession, type SessionClaims } from "@/lib/features/people/sign-in";
import type { PersonActor } from "@/lib/services/auth/actor";
import { authOptions } from "./auth-options";

export const currentPerson = cache(async (): Promise<PersonActor | undefined> => {
  const session = (await getServerSession(authOptions())) as { claims?: SessionClaims } | null;
  return session?.claims && personInSession(session.claims);
});

/** For pages. Signing in returns to `path`. */
export async function personOrSignIn(path: string): Promise<PersonActor> {
  return (
    (await currentPerson()) ??
    redirect(path === "/" ? "/sign-in" : `/sign-in?next=${encodeURIComponent(path)}`)
  );
}

/** For server actions and route handlers. */
export async function personOrRefuse(): Promise<PersonActor> {
  const person = await currentPerson();
  if (!person) throw new Refusal("unauthenticated", "You are signed out. Sign in and try again.");
  return person;
}
