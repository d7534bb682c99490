import { WORDING } from "./wording";

/**
 * The log's record of who has access: logins, roles, sign-ins, tokens, codes, apps and numbers. Reading it takes the
 * ability `audit`. A refused request for a token is left out: it names only its sender, and an agent's raises an alert.
 */
export const ACCESS_EVENT_TYPES = Object.keys(WORDING).filter((type) =>
  /^(person\.|code\.|device\.|token\.(created|revoked)|channel\.(un)?linked|(channel|whatsapp)\.(code_issued|throttled)|backup\.(access|token)_)/.test(
    type,
  ),
);

/** What other events say of the same: the actor's role and token, and an export's filter, which can hold a login. */
const ACCESS_DETAILS = ["role", "token", "filter"];

export function withoutAccessDetails<Value>(details: Record<string, Value>): Record<string, Value> {
  return Object.fromEntries(Object.entries(details).filter(([name]) => !ACCESS_DETAILS.includes(name)));
}
