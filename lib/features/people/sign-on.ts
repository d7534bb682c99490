import { hash } from "node:crypto";
import type { Role } from "@/lib/core/people/roles";
import {
  claimAt,
  displayName,
  normaliseGroups,
  roleFromGroups,
  verifiedEmail,
  type Claims,
  type SignOnRefusal,
} from "@/lib/core/people/sign-on";
import { inertLine } from "@/lib/core/text/inert";
import { recordEvent } from "@/lib/services/audit/record";
import { personActor, STRANGER, SYSTEM } from "@/lib/services/auth/actor";
import { withdrawCodes } from "@/lib/services/auth/codes";
import { transaction, type Tx } from "@/lib/services/db/client";
import type { Person } from "@/lib/services/db/generated/client";
import { newId } from "@/lib/services/db/ids";
import type { SignOnSettings } from "@/lib/services/sign-on-settings";
import { isLastAdmin, lockPeople } from "./admins";
import { noteChange } from "./change";
import { startSession, type SessionClaims } from "./sessions";

export type SignOn = { session: SessionClaims } | { refused: SignOnRefusal };

interface Member {
  signOnKey: string;
  email: string | undefined;
  name: string | undefined;
  groups: string[];
  role: Role;
}

const BY_SIGN_ON = { by: "sign_on" };

/** For someone with no verified email. The policy routes by login, so it must be nothing that a person could choose. */
function madeUpLogin(signOnKey: string): string {
  return `sso-${hash("sha256", signOnKey).slice(0, 12)}`;
}

function signsOnAt({ signOnKey }: Person, issuer: string): boolean {
  return signOnKey?.startsWith(`${issuer} `) ?? false;
}

/** Takes the claims of an ID token that has been verified. The provider's word sets the role each time. */
export function signOn(settings: SignOnSettings, claims: Claims): Promise<SignOn> {
  const { issuer, groupsClaim, groupsByRole, sessionHours } = settings;
  const signOnKey = `${issuer} ${encodeURIComponent(String(claims.sub))}`;
  const [email, name] = [verifiedEmail(claims), displayName(claims)];
  const groups = normaliseGroups([claimAt(claims, groupsClaim)].flat());
  const role = roleFromGroups(groups, groupsByRole);

  return transaction<SignOn>(async (tx) => {
    const refuse = async (cause: SignOnRefusal, person?: Person | null): Promise<SignOn> => {
      await recordEvent(tx, {
        type: "person.sign_in_refused",
        actor: STRANGER,
        facts: { person: person?.id, cause, ...BY_SIGN_ON },
        content: { login: inertLine(email ?? signOnKey), groups: groups.slice(0, 50).map(inertLine) },
        quiet: true,
      });
      return { refused: cause };
    };
    if (String(claims.iss).replace(/\/$/, "") !== issuer) return refuse("wrong_issuer");
    await lockPeople(tx);
    const known = await tx.person.findUnique({ where: { signOnKey } });
    if (!role) {
      // OpenID Connect's way of saying that a claim is kept elsewhere, which is not to have lost it.
      if ((claims._claim_names as Claims | undefined)?.[groupsClaim]) return refuse("groups_withheld", known);
      if (known?.active) await shutOut(tx, known, groups);
      return refuse("no_group", known);
    }
    const before = known ?? (email ? await tx.person.findUnique({ where: { login: email } }) : null);
    if (!known && before && signsOnAt(before, issuer)) return refuse("email_taken", before);
    if (before && !before.active) return refuse("deactivated", before);

    const member = { signOnKey, email, name, groups, role };
    const account = await (before ? refresh(tx, before, member) : admit(tx, member));
    const person = await moveToEmail(tx, account, member, issuer);
    return { session: await startSession(tx, person, { seconds: sessionHours * 3600, facts: BY_SIGN_ON }) };
  });
}

async function admit(tx: Tx, { email, name, ...member }: Member): Promise<Person> {
  const login = email ?? madeUpLogin(member.signOnKey);
  const person = await tx.person.create({ data: { id: newId(), login, name: name ?? login, ...member } });
  await withdrawCodes(tx, { purpose: "invite", login });
  await recordEvent(tx, {
    type: "person.joined",
    actor: personActor(person),
    facts: { person: person.id, role: person.role, ...BY_SIGN_ON },
    content: { login, name: person.name, groups: person.groups.map(inertLine) },
  });
  return person;
}

async function refresh(tx: Tx, before: Person, { signOnKey, name, groups, role }: Member): Promise<Person> {
  const staysAdmin = role !== "admin" && (await isLastAdmin(tx, before));
  const person = await tx.person.update({
    where: { id: before.id },
    data: { signOnKey, name, groups, role: staysAdmin ? "admin" : role },
  });
  const linked = before.signOnKey !== signOnKey;
  if (linked || staysAdmin || person.role !== before.role || groups.join("\n") !== before.groups.join("\n"))
    await noteSignOnChange(tx, before, person, { linked, staysAdmin });
  return person;
}

/** Someone who was admitted before their email was verified ends up where they would have been with it. */
async function moveToEmail(tx: Tx, account: Person, member: Member, issuer: string): Promise<Person> {
  const { email: login, signOnKey } = member;
  if (!login || account.login !== madeUpLogin(signOnKey)) return account;
  const owner = await tx.person.findUnique({ where: { login } });
  if (!owner) return rename(tx, account, login);
  if (!owner.active || signsOnAt(owner, issuer)) return account;
  await retire(tx, account, owner);
  // The account's role differs from the groups' only for the last admin, who must stay one.
  return refresh(tx, owner, { ...member, role: account.role });
}

async function rename(tx: Tx, before: Person, login: string): Promise<Person> {
  const person = await tx.person.update({ where: { id: before.id }, data: { login } });
  await withdrawCodes(tx, { purpose: "invite", login });
  const content = { login, loginBefore: before.login };
  await noteChange(tx, before, person, { actor: SYSTEM, facts: { renamed: true, ...BY_SIGN_ON }, content });
  return person;
}

/** One person must not be two approvers. Their programs and notifications go on working, and History stays as it is. */
async function retire(tx: Tx, duplicate: Person, heir: Person): Promise<void> {
  const [from, data] = [{ personId: duplicate.id }, { personId: heir.id }];
  // A paired app ends with its owner's sessions, so it stays behind.
  const tokens = await tx.token.updateMany({ where: { ...from, revokedAt: null, deviceName: null }, data });
  const endpoints = await tx.endpoint.updateMany({ where: { ...from, liveKey: { not: null } }, data });
  const person = await tx.person.update({
    where: { id: duplicate.id },
    data: { signOnKey: null, active: false, sessionEpoch: { increment: 1 } },
  });
  const facts = { mergedInto: heir.id, tokens: tokens.count, endpoints: endpoints.count, ...BY_SIGN_ON };
  await noteChange(tx, duplicate, person, { actor: SYSTEM, facts });
}

/** Deactivating ends sessions, tokens and notifications at once. The last admin loses only their sessions. */
async function shutOut(tx: Tx, before: Person, groups: string[]): Promise<void> {
  const staysAdmin = await isLastAdmin(tx, before);
  const person = await tx.person.update({
    where: { id: before.id },
    data: { groups, active: staysAdmin, sessionEpoch: { increment: 1 } },
  });
  await noteSignOnChange(tx, before, person, { staysAdmin });
}

function noteSignOnChange(
  tx: Tx,
  before: Person,
  person: Person,
  facts: { linked?: boolean; staysAdmin: boolean },
): Promise<void> {
  const message = `${inertLine(person.name)} is in no admin group, and stays an admin only because there is no other.`;
  return noteChange(tx, before, person, {
    actor: SYSTEM,
    facts: { ...facts, ...BY_SIGN_ON },
    content: { groups: person.groups.map(inertLine) },
    alert: facts.staysAdmin ? { key: "last admin", message } : undefined,
  });
}
