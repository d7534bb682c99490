import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import Provider from "oidc-provider";

const CLIENT = { client_id: "countersign", client_secret: "a secret for tests" };
const SCOPE = "openid profile email groups";
// The provider's own development pages load a web font.
const LOGIN_PAGE = `<!doctype html><form method="post"><label>Account <input name="account"></label><button>Continue</button></form>`;

/**
 * A real OpenID provider on loopback. It answers once `admit` has given it the console's address. An account in
 * `idTokenOf` is as Entra's are: it has no `email_verified`, and these claims are only in its ID token.
 */
export async function startProvider(
  groupsOf: Record<string, string[]>,
  idTokenOf: Record<string, object> = {},
) {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  function admit(consoleUrl: string) {
    const provider = new Provider(issuer, {
      clients: [{ ...CLIENT, redirect_uris: [`${consoleUrl}/api/auth/callback/oidc`] }],
      jwks: {
        keys: [generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" })],
      },
      cookies: { keys: ["a key for tests"] },
      ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
      pkce: { required: () => true },
      features: { devInteractions: { enabled: false } },
      claims: { email: ["email", "email_verified", "xms_edov"], profile: ["name"], groups: ["groups"] },
      conformIdTokenClaims: false,
      renderError: (context: { body: unknown }, error: object) => void (context.body = error),
      findAccount: (_: unknown, sub: string) => ({
        accountId: sub,
        claims(use: string) {
          const person = { sub, name: `The ${sub}`, email: `${sub}@example.com` };
          const groups = groupsOf[sub];
          if (idTokenOf[sub]) return use === "id_token" ? { ...person, groups, ...idTokenOf[sub] } : person;
          return use === "id_token" ? { sub } : { ...person, email_verified: true, groups };
        },
      }),
    });
    const answer = provider.callback();
    server.on("request", async (request, response) => {
      if (!request.url!.startsWith("/interaction/")) return answer(request, response);
      if (request.method === "GET") return response.setHeader("content-type", "text/html").end(LOGIN_PAGE);
      const accountId = new URLSearchParams(await text(request)).get("account");
      if (!accountId) return provider.interactionFinished(request, response, { error: "access_denied" });
      const grant = new provider.Grant({ accountId, clientId: CLIENT.client_id });
      grant.addOIDCScope(SCOPE);
      await provider.interactionFinished(request, response, {
        login: { accountId },
        consent: { grantId: await grant.save() },
      });
    });
  }

  return {
    admit,
    env: {
      COUNTERSIGN_OIDC_ISSUER: issuer,
      COUNTERSIGN_OIDC_CLIENT_ID: CLIENT.client_id,
      COUNTERSIGN_OIDC_CLIENT_SECRET: CLIENT.client_secret,
      COUNTERSIGN_OIDC_SCOPES: SCOPE,
    },
    stop: () => void server.close().closeAllConnections(),
  };
}
