import { getServerSession } from "next-auth";
import { redirect } from "next/navigation";
import { cache } from "react";
import { Refusal } from "@/lib/core/refusal";
import { personInSession, sessionOwner, type SessionClaims } from "@/lib/features/people/sessions";
import type { PersonActor } from "@/lib/services/auth/actor";
import { waitsForAdmin } from "@/lib/services/auth/restored";
import { authOptions } from "./auth-options";

export async function currentClaims(): Promise<Partial<SessionClaims>> {
  const session = (await getServerSession(authOptions())) as { claims?: SessionClaims } | null;
  return session?.claims ?? {};
}

/** Nothing for someone who must wait after a restore either. The sign-in page tells them why. */
export const currentPerson = cache(async (): Promise<PersonActor | undefined> => {
  const person = await sessionOwner(await currentClaims());
  return person && !(await waitsForAdmin(person)) ? person : undefined;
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
  const person = await personInSession(await currentClaims());
  if (!person) throw new Refusal("unauthenticated", "You are signed out. Sign in and try again.");
  return person;
}
