// OWASP's device cookies: a browser that has signed in before gets attempts that nobody else can use up.
// The cookie signs nobody in. It has one entry for each person, written `nonce.passwordMark.signature`.
import { randomBytes, timingSafeEqual } from "node:crypto";
import type { OwnAllowance } from "@/lib/services/auth/throttle";
import { db } from "@/lib/services/db/client";
import type { Person } from "@/lib/services/db/generated/client";
import { keyedHash } from "@/lib/services/keys";

const MOST_PEOPLE = 10;
const ENTRY = /[\w-]{16}\.[\w-]{8}\.[\w-]{43}/g;

/** Changes with the password, and tells nothing about it. */
function passwordMark({ id, passwordHash }: Person): string {
  return keyedHash("check", `password ${id} ${passwordHash}`).slice(0, 8);
}

function signedEntry({ id }: Person, nonce: string, mark: string): string {
  return [nonce, mark, keyedHash("token", `browser ${id} ${nonce} ${mark}`)].join(".");
}

function entriesIn(cookie: string = ""): string[] {
  return cookie.match(ENTRY)?.slice(0, MOST_PEOPLE) ?? [];
}

function isFor(person: Person, entry: string): boolean {
  const [nonce, mark] = entry.split(".");
  return timingSafeEqual(Buffer.from(entry), Buffer.from(signedEntry(person, nonce!, mark!)));
}

/** The cookie to set once this person has shown who they are. */
export async function rememberBrowser(personId: string, cookie?: string): Promise<string> {
  const person = await db().person.findUniqueOrThrow({ where: { id: personId } });
  const own = signedEntry(person, randomBytes(12).toString("base64url"), passwordMark(person));
  return [own, ...entriesIn(cookie).filter((entry) => !isFor(person, entry))].slice(0, MOST_PEOPLE).join("~");
}

/**
 * Nothing, unless this person has signed in with this browser. A new password starts the counts afresh. Browsers
 * from before it are a group of their own, since whoever knew the old one could have gathered any number of cookies.
 */
export function allowanceOfBrowser(person: Person, cookie: string | undefined): OwnAllowance | undefined {
  const [nonce, markThen] =
    entriesIn(cookie)
      .find((entry) => isFor(person, entry))
      ?.split(".") ?? [];
  if (!nonce) return undefined;
  const mark = passwordMark(person);
  const age = markThen === mark ? "current" : "earlier";
  return { holder: `browser ${nonce} ${mark}`, group: `${age} browsers ${person.id} ${mark}` };
}
