import { nameSchema } from "../api/access";
import { loginSchema } from "./credentials";
import type { Role } from "./roles";

export type Claims = Record<string, unknown>;
export type GroupsByRole = Record<Role, string[]>;

const STRONGEST_FIRST: Role[] = ["admin", "security", "approver", "auditor"];

/** Some providers send a boolean claim as text. */
const YES: unknown[] = [true, "true", "1"];

const SIGN_ON_REFUSALS = {
  no_group:
    "You signed in, but none of your groups has a role in this console. Ask whoever manages your sign-on to add you to one.",
  deactivated: "This account is deactivated. Ask an admin.",
  email_taken: "Your email address belongs to someone else’s account here. Ask an admin.",
  groups_withheld:
    "The provider left out your groups, as it does when there are too many. Ask whoever manages it to send only this console’s.",
  wrong_issuer: "The answer came from another provider than the one this console is set to. Tell an admin.",
} as const;
export type SignOnRefusal = keyof typeof SIGN_ON_REFUSALS;

/** The words for the code that a failed sign-on leaves in the address. The code itself is never shown. */
export function signOnTrouble(code: string): string {
  if (Object.hasOwn(SIGN_ON_REFUSALS, code)) return SIGN_ON_REFUSALS[code as SignOnRefusal];
  if (code === "OAuthSignin")
    return "The sign-on provider cannot be reached. Try again, or sign in with a password.";
  return "The sign-on did not finish: it was cancelled, took too long, or failed. Try again. The console’s log has the cause.";
}

/** By its whole name, which may be a URL, or else by a path such as `realm_access.roles`. */
export function claimAt(claims: Claims, name: string): unknown {
  return claims[name] ?? name.split(".").reduce<unknown>((at, step) => (at as Claims | null)?.[step], claims);
}

export function normaliseGroups(names: unknown[]): string[] {
  const usable = names.filter(
    (name): name is string => typeof name === "string" && !/[\0\p{Cs}]/u.test(name),
  );
  return [...new Set(usable.map((name) => name.trim().toLowerCase()))].filter(Boolean).sort();
}

export function roleFromGroups(groups: string[], byRole: GroupsByRole): Role | undefined {
  return STRONGEST_FIRST.find((role) => byRole[role].some((group) => groups.includes(group)));
}

/** What the provider says of the address. Entra sends `xms_edov` in place of the standard claim. */
function verifications({ email_verified: standard, xms_edov: entra }: Claims): unknown[] {
  return [standard, entra].filter((answer) => answer !== undefined && answer !== null);
}

/** An address counts as verified only by its own source's word, though either source may deny it. */
export function withUserInfo(idToken: Claims, userInfo: Claims): Claims {
  const claims = { ...userInfo, ...idToken };
  if (verifications(idToken).length > 0) return { ...claims, email: idToken.email };
  const { email, email_verified, xms_edov } = userInfo.email ? userInfo : idToken;
  return { ...claims, email, email_verified, xms_edov };
}

/** Anyone may type any address into some providers, so one that is not verified names nobody. */
export function verifiedEmail(claims: Claims): string | undefined {
  const { email } = claims;
  const answers = verifications(claims);
  const isVerified = answers.length > 0 && answers.every((answer) => YES.includes(answer));
  const login = isVerified ? loginSchema.safeParse(email).data : undefined;
  // Normalising can turn a look-alike into someone else's address.
  return login && login === (email as string).trim().replace(/[A-Z]/g, (c) => c.toLowerCase())
    ? login
    : undefined;
}

export function displayName({ name, preferred_username: username, email }: Claims): string | undefined {
  return [name, username, email]
    .map((text) => nameSchema.safeParse(text).data)
    .find(Boolean)
    ?.toWellFormed();
}
