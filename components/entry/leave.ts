import { signOut } from "next-auth/react";
import { stopPush } from "../channels/browser-push";

let leaving = false;

/** A read that is refused meanwhile must not reload the page, which would cancel the way out. */
export const isLeaving = (): boolean => leaving;

export async function leave(): Promise<void> {
  // First, while there is still a session. A fault here must not keep anyone signed in.
  await stopPush().catch(() => undefined);
  leaving = true;
  // next-auth would redirect to the public address, which may not be the one in use.
  const answer = await signOut({ redirect: false }).catch(() => undefined);
  if (answer?.url) return location.replace("/sign-in");
  leaving = false;
  alert("The console could not end your session, so you are still signed in. Try again.");
}
