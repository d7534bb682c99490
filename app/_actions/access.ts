"use server";

import { attempt, type Attempt, personAction } from "@/app/_server/attempt";
import { setKnownBrowserCookie } from "@/app/_server/cookies";
import { issueEnrolmentCode } from "@/lib/features/agents/enrol";
import { confirmAccess, revokeAccess } from "@/lib/features/backup/access";
import { changePassword, endOtherSessions } from "@/lib/features/people/account";
import { changePerson, type PersonChange } from "@/lib/features/people/change";
import { joinByLink } from "@/lib/features/people/join";
import { invitePerson, issuePasswordLink, withdrawInvitation } from "@/lib/features/people/links";
import { createToken } from "@/lib/features/tokens/create";
import { revokeToken } from "@/lib/features/tokens/revoke";

export async function join(
  secret: string,
  fields: Record<string, string>,
): Promise<Attempt<{ login: string }>> {
  return attempt(async () => {
    const { id, login } = await joinByLink(String(secret), fields);
    // Before the sign-in that follows, so that a guesser cannot spoil a recovery.
    await setKnownBrowserCookie(id);
    return { login };
  });
}

export const changeOwnPassword = personAction(async (person, fields: Record<string, string>) => {
  await changePassword(person, fields);
  await setKnownBrowserCookie(person.id);
});

export const signOutElsewhere = personAction(endOtherSessions);

export const revokeListed = personAction(revokeAccess);

export const confirmListed = personAction((person, digest: string) => confirmAccess(person, { digest }));

export const invite = personAction(invitePerson);

export const withdraw = personAction(withdrawInvitation);

export const makePasswordLink = personAction((person, login: string) => issuePasswordLink(person, { login }));

export const change = personAction((person, id: string, changes: PersonChange) =>
  changePerson(person, id, changes),
);

export const makeToken = personAction(createToken);

export const revoke = personAction(revokeToken);

export const makeEnrolmentCode = personAction((person, allowsObserve = false) =>
  issueEnrolmentCode(person, { allowsObserve }),
);
