"use server";

import { asPerson, attempt, type Attempt } from "@/app/_server/attempt";
import { setKnownBrowserCookie } from "@/app/_server/cookies";
import type { EnrolmentCode, NewToken, OneTimeLink } from "@/lib/core/api/access";
import { issueEnrolmentCode } from "@/lib/features/agents/enrol";
import { confirmAccess, revokeAccess } from "@/lib/features/backup/access";
import { changePassword, endOtherSessions } from "@/lib/features/people/account";
import { changePerson, type PersonChange } from "@/lib/features/people/change";
import { joinByLink } from "@/lib/features/people/join";
import { invitePerson, issuePasswordLink, withdrawInvitation } from "@/lib/features/people/links";
import { createToken } from "@/lib/features/tokens/create";
import { revokeToken } from "@/lib/features/tokens/revoke";

type Fields = Record<string, string>;

export async function join(secret: string, fields: Fields): Promise<Attempt<{ login: string }>> {
  return attempt(async () => {
    const { id, login } = await joinByLink(String(secret), fields);
    // Before the sign-in that follows, so that a guesser cannot spoil a recovery.
    await setKnownBrowserCookie(id);
    return { login };
  });
}

export async function changeOwnPassword(fields: Fields): Promise<Attempt<void>> {
  return asPerson(async (person) => {
    await changePassword(person, fields);
    await setKnownBrowserCookie(person.id);
  });
}

export async function signOutElsewhere(pushAddress?: string): Promise<Attempt<void>> {
  return asPerson((person) => endOtherSessions(person, pushAddress));
}

export async function revokeListed(id: string): Promise<Attempt<void>> {
  return asPerson((person) => revokeAccess(person, id));
}

export async function confirmListed(digest: string): Promise<Attempt<{ frozen: boolean }>> {
  return asPerson((person) => confirmAccess(person, { digest }));
}

export async function invite(fields: Fields): Promise<Attempt<OneTimeLink>> {
  return asPerson((person) => invitePerson(person, fields));
}

export async function withdraw(id: string): Promise<Attempt<void>> {
  return asPerson((person) => withdrawInvitation(person, id));
}

export async function makePasswordLink(login: string): Promise<Attempt<OneTimeLink>> {
  return asPerson((person) => issuePasswordLink(person, { login }));
}

export async function change(id: string, changes: PersonChange): Promise<Attempt<void>> {
  return asPerson((person) => changePerson(person, id, changes));
}

export async function makeToken(fields: Fields): Promise<Attempt<NewToken>> {
  return asPerson((person) => createToken(person, fields));
}

export async function revoke(id: string): Promise<Attempt<void>> {
  return asPerson((person) => revokeToken(person, id));
}

export async function makeEnrolmentCode(allowsObserve = false): Promise<Attempt<EnrolmentCode>> {
  return asPerson((person) => issueEnrolmentCode(person, { allowsObserve }));
}
