import { z } from "zod";
import { nameSchema } from "@/lib/core/api/access";
import { loginSchema, passwordSchema } from "@/lib/core/people/credentials";
import type { Role } from "@/lib/core/people/roles";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { recordEvent } from "@/lib/services/audit/record";
import { personActor } from "@/lib/services/auth/actor";
import { findLiveCode, spendCode, withdrawCodes } from "@/lib/services/auth/codes";
import { hashPassword } from "@/lib/services/auth/passwords";
import { forgetAttempts } from "@/lib/services/auth/throttle";
import { transaction, type Tx } from "@/lib/services/db/client";
import type { CodePurpose, OneTimeCode, Person } from "@/lib/services/db/generated/client";
import { newId } from "@/lib/services/db/ids";
import { hasAdminWhoCanSignIn, lockPeople } from "./admins";
import { setPassword } from "./set-password";

const PURPOSES = ["setup", "invite", "reset"] satisfies CodePurpose[];

export interface JoinLink {
  purpose: (typeof PURPOSES)[number];
  role: Role;
  /** Fixed by the link, except for the first admin. */
  login: string | null;
}

function deadLink(): Refusal {
  return new Refusal("expired", "This link has been used, withdrawn or has expired. Ask for a new one.");
}

export async function describeLink(secret: string): Promise<JoinLink | undefined> {
  const code = await findLiveCode(PURPOSES, secret);
  if (!code) return undefined;
  const { role, login } = code.person ?? code;
  return { purpose: code.purpose as JoinLink["purpose"], role: role!, login };
}

/** Spends a setup, invitation or password link. A mistake in the form leaves the link usable. */
export async function joinByLink(secret: string, input: unknown): Promise<{ id: string; login: string }> {
  if (!(await describeLink(secret))) throw deadLink();
  const { password } = parseOrRefuse(z.object({ password: passwordSchema }), input);
  const passwordHash = await hashPassword(password);
  return transaction(async (tx) => {
    await lockPeople(tx);
    const code = await spendCode(tx, PURPOSES, secret);
    if (!code) throw deadLink();
    const person = code.personId
      ? await setPassword(tx, code.personId, passwordHash)
      : await createPerson(tx, code, passwordHash, input);
    await forgetAttempts(tx, "login", person.login);
    if (person.role === "admin") await withdrawCodes(tx, { purpose: "setup" });
    await recordEvent(tx, {
      type: code.personId ? "person.password_set" : "person.joined",
      actor: personActor(person),
      facts: { code: code.id, role: person.role },
      content: { login: person.login, name: person.name },
    });
    return { id: person.id, login: person.login };
  });
}

async function createPerson(
  tx: Tx,
  code: OneTimeCode,
  passwordHash: string,
  input: unknown,
): Promise<Person> {
  if (code.purpose === "setup" && (await hasAdminWhoCanSignIn(tx))) throw deadLink();
  const { name } = parseOrRefuse(z.object({ name: nameSchema }), input);
  const login = code.login ?? parseOrRefuse(z.object({ login: loginSchema }), input).login;
  if (await tx.person.findUnique({ where: { login } })) {
    throw new Refusal("conflict", `Someone already signs in as ${login}.`);
  }
  return tx.person.create({ data: { id: newId(), login, name, role: code.role!, passwordHash } });
}
