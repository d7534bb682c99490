import type { NextAuthOptions } from "next-auth";
import Credentials from "next-auth/providers/credentials";
import { asRefusal } from "@/app/api/_http/respond";
import type { Claims } from "@/lib/core/people/sign-on";
import { signInToDemo } from "@/lib/features/people/demo";
import { sessionSecret, type SessionClaims } from "@/lib/features/people/sessions";
import { signIn } from "@/lib/features/people/sign-in";
import { signOn } from "@/lib/features/people/sign-on";
import { config } from "@/lib/services/config";
import { logFault } from "@/lib/services/log";
import { signOnSettings, type SignOnSettings } from "@/lib/services/sign-on-settings";
import { cookieFor, knownBrowserCookie, setKnownBrowserCookie } from "./cookies";
import { signOnProvider } from "./sign-on-provider";

type Authorize = (fields: Record<string, unknown>, address: string) => Promise<SessionClaims>;

const text = (value: unknown): string => (typeof value === "string" ? value : "");

function provider(id: string, authorize: Authorize): NextAuthOptions["providers"][number] {
  return Credentials({
    id,
    credentials: {},
    authorize(fields, { headers }) {
      // The launcher's front door has cut this down to the one address that can be believed.
      const address = text(headers?.["x-forwarded-for"]);
      // next-auth hands the message of a thrown error to the sign-in form.
      return authorize(fields ?? {}, address).catch((error: unknown) => Promise.reject(asRefusal(error)));
    },
  });
}

/** Puts the session's claims on `user`, or gives the address that explains why not and keeps the way back. */
async function finishSignOn(settings: SignOnSettings, claims: Claims, user: object): Promise<true | string> {
  const result = await signOn(settings, claims).catch((error: unknown) => {
    logFault("A single sign-on failed", error);
    return { refused: "Callback" };
  });
  if ("refused" in result) return `${config.publicUrl}/api/auth/signin?error=${result.refused}`;
  Object.assign(user, result.session);
  return true;
}

export function authOptions(onSignOut?: (claims: Partial<SessionClaims>) => Promise<void>): NextAuthOptions {
  const settings = signOnSettings();
  return {
    secret: sessionSecret(),
    providers: [
      provider("password", async ({ login, password }, address) =>
        signIn({
          login: text(login),
          password: text(password),
          address,
          browser: await knownBrowserCookie(),
        }),
      ),
      ...(config.demo ? [provider("demo", ({ role }) => signInToDemo(text(role)))] : []),
      ...(settings ? [signOnProvider(settings)] : []),
    ],
    session: { strategy: "jwt" },
    cookies: {
      sessionToken: cookieFor("session"),
      callbackUrl: cookieFor("return"),
      csrfToken: cookieFor("csrf"),
      state: cookieFor("state"),
      nonce: cookieFor("nonce"),
      pkceCodeVerifier: cookieFor("pkce"),
    },
    pages: { signIn: "/sign-in", error: "/sign-in" },
    events: {
      signIn: ({ user }) => setKnownBrowserCookie(user.id),
      signOut: ({ token }) => onSignOut?.(token.claims ?? {}),
    },
    callbacks: {
      signIn: ({ account, profile, user }) =>
        account?.type !== "oauth" || finishSignOn(settings!, profile as Claims, user),
      jwt: ({ token, user }) => (user ? { claims: user } : token),
      session: ({ session, token }) => ({ expires: session.expires, claims: token.claims }),
    },
  };
}
