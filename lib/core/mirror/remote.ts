import { Refusal } from "../refusal";
import { isLoopback } from "../risk/commands/hosts";

export interface Remote {
  /** With no password or token, so it can be shown and put on a command line. */
  address: string;
  branch: string;
  /** `user:password` in base64, for HTTP. */
  credential?: string;
}

const BRANCH = /^(?!HEAD$|.*(?:\.\.|\.lock(?:\/|$)|\.$))\w[\w.-]*(?:\/\w[\w.-]*)*$/;
const SCP_LIKE = /^(?:\w[\w.-]*@)?\w[\w.-]*:[\w~./][\w~./-]*$/;

/** Never quotes the value, which may hold a credential. */
function unusable(why: string): Refusal {
  return new Refusal("invalid", `COUNTERSIGN_MIRROR_URL ${why}.`);
}

function credentialIn({ username, password }: URL): string | undefined {
  if (!username && !password) return undefined;
  try {
    return Buffer.from(decodeURIComponent(`${username}:${password}`)).toString("base64");
  } catch {
    throw unusable("has a % in its user or password. Write that as %25");
  }
}

export function parseRemote(text: string, branch: string): Remote {
  if (!BRANCH.test(branch))
    throw new Error("COUNTERSIGN_MIRROR_BRANCH must be a branch's name, such as main or agents/live.");
  if (text.startsWith("/") || (!text.includes("://") && SCP_LIKE.test(text)))
    return { address: text, branch };
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^(?:https?|ssh|file):$/.test(url.protocol))
    throw unusable("must be an https or ssh address, or an absolute path");
  if (url.search || url.hash || url.pathname.includes("@"))
    throw unusable("has a ?, # or stray @. Percent-encode such characters, and any / in a password");
  if (url.protocol === "http:" && !isLoopback(url.hostname.replace(/^\[|\]$/g, "")))
    throw unusable("must use https for another machine");
  if (url.protocol === "ssh:") {
    if (url.password) throw unusable("cannot give ssh a password. Use a key");
    return { address: url.href, branch };
  }
  const credential = credentialIn(url);
  url.username = url.password = "";
  return { address: url.href, branch, credential };
}

/** Whatever a server or git said, without the credential in any of its forms. */
export function withoutCredential(text: string, { credential }: Remote): string {
  if (!credential) return text;
  const pair = Buffer.from(credential, "base64").toString();
  // With no password, the user is the token.
  const secret = pair.slice(pair.indexOf(":") + 1) || pair.slice(0, -1);
  return [credential, secret, encodeURIComponent(secret)].reduce(
    (rest, form) => rest.replaceAll(form, "…"),
    text,
  );
}
