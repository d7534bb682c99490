import { signOut } from "next-auth/react";
import { stopPush } from "../channels/browser-push";

export async function leave(): Promise<void> {
  // First, while there is still a session. A fault here must not keep anyone signed in.
  await stopPush().catch(() => undefined);
  // next-auth would redirect to the public address, which may not be the one in use.
  await signOut({ redirect: false });
  location.replace("/sign-in");
}
