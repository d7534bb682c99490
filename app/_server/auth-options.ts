import { hash } from "node:crypto";
import type { CookieOption, NextAuthOptions } from "next-auth";
import Credentials from "next-auth/providers/credentials";
import { asRefusal } from "@/app/api/_http/respond";
import { signInToDemo } from "@/lib/features/people/demo";
import { sessionSecret, signIn, type SessionClaims } from "@/lib/features/people/sign-in";
import { config } from "@/lib/services/config";

type Authorize = (fields: Record<string, unknown>, address: string) => Promise<SessionClaims>;

const text = (value: unknown): string => (typeof value === "string" ? value : "");

function provider(id: string, authorize: Authorize): NextAuthOptions["providers"][number] {
  return Credentials({
    id,
    credentials: {},
    authorize(fields, { headers }) {
      // The last entry is the one that the nearest proxy wrote.
      const address = text(headers?.["x-forwarded-for"]).split(",").at(-1)!.trim();
      // next-auth hands the message of a thrown error to the sign-in form.
      return authorize(fields ?? {}, address).catch((error: unknown) => Promise.reject(asRefusal(error)));
    },
  });
}

export function authOptions(): NextAuthOptions {
  const secret = sessionSecret();
  const secure = config.publicUrl.startsWith("https:");
  // Cookies ignore ports, so a demo and a real console on one machine would sign each other out.
  const name = `${secure ? "__Host-" : ""}countersign.${hash("sha256", secret).slice(0, 8)}`;
  const cookie = (use: string): CookieOption => ({
    name: `${name}.${use}`,
    options: { httpOnly: true, sameSite: "lax", path: "/", secure },
  });
  return {
    secret,
    providers: [
      provider("password", ({ login, password }, address) =>
        signIn({ login: text(login), password: text(password), address }),
      ),
      ...(config.demo ? [provider("demo", ({ role }) => signInToDemo(text(role)))] : []),
    ],
    session: { strategy: "jwt" },
    cookies: { sessionToken: cookie("session"), callbackUrl: cookie("return"), csrfToken: cookie("csrf") },
    pages: { signIn: "/sign-in", error: "/sign-in" },
    callbacks: {
      jwt: ({ token, user }) => (user ? { claims: user } : token),
      session: ({ session, token }) => ({ expires: session.expires, claims: token.claims }),
    },
  };
}
