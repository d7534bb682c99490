import type { OAuthConfig } from "next-auth/providers/oauth";
import { claimAt, type Claims, withUserInfo } from "@/lib/core/people/sign-on";
import type { SignOnSettings } from "@/lib/services/sign-on-settings";

const PATIENCE_MS = 8000;

export function signOnProvider(settings: SignOnSettings): OAuthConfig<Claims> {
  const { issuer, clientId, clientSecret, label, scopes, groupsClaim } = settings;
  return {
    id: "oidc",
    type: "oauth",
    name: label,
    wellKnown: `${issuer}/.well-known/openid-configuration`,
    clientId,
    clientSecret,
    authorization: { params: { scope: scopes } },
    idToken: true,
    checks: ["pkce", "state", "nonce"],
    httpOptions: { timeout: PATIENCE_MS },
    userinfo: {
      // Some providers put these claims in the ID token, and others only in the UserInfo answer.
      async request({ client, tokens }) {
        const verified = tokens as Exclude<Parameters<typeof client.userinfo>[0], string>;
        const claims = verified.claims();
        const isWhole = claimAt(claims, groupsClaim) !== undefined && claims.email_verified !== undefined;
        if (isWhole || !client.issuer.metadata.userinfo_endpoint) return claims;
        return withUserInfo(claims, await client.userinfo(verified));
      },
    },
    profile: ({ sub }) => ({ id: String(sub) }),
  };
}
