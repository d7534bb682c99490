import { hash } from "node:crypto";
import type { CookieOption } from "next-auth";
import { cookies } from "next/headers";
import { DAY_SECONDS } from "@/lib/core/time";
import { rememberBrowser } from "@/lib/features/people/known-browsers";
import { sessionSecret } from "@/lib/features/people/sessions";
import { config } from "@/lib/services/config";

/** The longest that browsers keep a cookie. */
const KNOWN_SECONDS = 400 * DAY_SECONDS;

export function cookieFor(use: string): CookieOption {
  const secure = config.publicUrl.startsWith("https:");
  // Cookies ignore ports, so a demo and a real console on one machine would sign each other out.
  const name = `${secure ? "__Host-" : ""}countersign.${hash("sha256", sessionSecret()).slice(0, 8)}.${use}`;
  return { name, options: { httpOnly: true, sameSite: "lax", path: "/", secure } };
}

export async function knownBrowserCookie(): Promise<string | undefined> {
  return (await cookies()).get(cookieFor("browser").name)?.value;
}

/** Call once this person has shown who they are. Signing out leaves it. */
export async function setKnownBrowserCookie(personId: string): Promise<void> {
  const { name, options } = cookieFor("browser");
  const value = await rememberBrowser(personId, await knownBrowserCookie());
  (await cookies()).set(name, value, { ...options, maxAge: KNOWN_SECONDS });
}

export async function areStepsHidden(personId: string): Promise<boolean> {
  return (await cookies()).has(cookieFor(`steps.${personId}`).name);
}

export async function setStepsHiddenCookie(personId: string): Promise<void> {
  const { name, options } = cookieFor(`steps.${personId}`);
  (await cookies()).set(name, "hidden", { ...options, maxAge: KNOWN_SECONDS });
}
