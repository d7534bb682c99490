import { randomUUID } from "node:crypto";
import { beforeEach, describe, expect, it, vi } from "vitest";
import { OPERATOR } from "@/lib/services/auth/actor";
import { authenticate } from "@/lib/services/auth/tokens";
import { db, transaction } from "@/lib/services/db/client";
import { signOnSettings } from "@/lib/services/sign-on-settings";
import { newActor, outcomeOf, withGate } from "@/test/gate";
import { addEndpoint } from "../channels/endpoints";
import { prepareConsole } from "../startup/prepare-console";
import { createToken } from "../tokens/create";
import { changePerson } from "./change";
import { personInSession, type SessionClaims } from "./sessions";
import { signOn } from "./sign-on";

withGate();

const ISSUER = "https://id.example.com";
function configure(settings: Record<string, string>) {
  for (const [name, value] of Object.entries(settings)) vi.stubEnv(`COUNTERSIGN_OIDC_${name}`, value);
}
beforeEach(() => {
  vi.unstubAllEnvs();
  configure({
    ISSUER: `${ISSUER}/`,
    CLIENT_ID: "console",
    CLIENT_SECRET: "secret",
    ADMIN_GROUPS: "Owners",
    APPROVER_GROUPS: "brokers, Sales Desk",
    AUDITOR_GROUPS: "audit",
  });
});

const attempt = (sub: string, groups: unknown, more = {}) =>
  signOn(signOnSettings()!, {
    iss: ISSUER,
    sub,
    email: `${sub}@example.com`,
    email_verified: true,
    groups,
    ...more,
  });
const enter = async (...args: Parameters<typeof attempt>) =>
  ((await attempt(...args)) as { session: SessionClaims }).session;
const rowOf = ({ id }: { id: string | null }) => db().person.findUniqueOrThrow({ where: { id: id! } });
async function latestFacts(type: string) {
  return JSON.parse(
    (await db().auditEvent.findFirstOrThrow({ where: { type }, orderBy: { serial: "desc" } })).entry,
  ).facts;
}

it("gives the strongest role of the groups, and records each change", async () => {
  const session = await enter("a", ["Audit", "SALES DESK", 7, "other"]);
  expect(await rowOf(session)).toMatchObject({
    login: "a@example.com",
    role: "approver",
    groups: ["audit", "other", "sales desk"],
  });
  await enter("a", "audit", { email: "renamed@example.com" });
  expect(await personInSession(session)).toMatchObject({ role: "auditor" });
  expect(await latestFacts("person.changed")).toMatchObject({ roleBefore: "approver", role: "auditor" });
});

it.each(["realm.roles", "https://example.com/roles"])("reads groups from the claim %s", async (claim) => {
  configure({ GROUPS_CLAIM: claim });
  const claims = claim === "realm.roles" ? { realm: { roles: ["audit"] } } : { [claim]: ["audit"] };
  expect(await personInSession(await enter("b", ["owners"], claims))).toMatchObject({ role: "auditor" });
});

it("makes no account for someone in no mapped group, or from another issuer", async () => {
  const people = await db().person.count();
  for (const groups of [undefined, [], ["other"], { brokers: true }])
    expect(await attempt("stranger", groups)).toEqual({ refused: "no_group" });
  expect(await latestFacts("person.sign_in_refused")).toMatchObject({ cause: "no_group" });
  expect(await attempt("stranger", ["owners"], { iss: "https://example.org" })).toEqual({
    refused: "wrong_issuer",
  });
  expect(await db().person.count()).toBe(people);
});

it("attaches to a local account only by a verified email, and only once", async () => {
  const local = await newActor("approver", "kit@example.com");
  const lookAlike = { email: "\u212Ait@example.com" };
  for (const claims of [{ email_verified: false }, { email_verified: undefined }, lookAlike]) {
    const session = await enter("unverified", ["brokers"], { email: "kit@example.com", ...claims });
    expect((await rowOf(session)).login).toMatch(/^sso-/);
  }
  expect((await enter("kit", ["brokers"], { email: "Kit@Example.com" })).id).toBe(local.id);
  expect(await attempt("second", ["brokers"], { email: "kit@example.com" })).toEqual({
    refused: "email_taken",
  });
});

const entra = (verified: unknown) => ({ email_verified: undefined, xms_edov: verified });

it.each([
  [entra(true), true],
  [entra("1"), true],
  [entra("true"), true],
  [entra(false), false],
  [entra("0"), false],
  [entra("false"), false],
  [entra(null), false],
  [{ email_verified: false, xms_edov: true }, false],
  [{ email_verified: true, xms_edov: false }, false],
])("with %o, attaches to the local account: %s", async (claims, attaches) => {
  const sub = randomUUID();
  const local = await newActor("approver", `${sub}@example.com`);
  expect((await enter(sub, ["brokers"], claims)).id === local.id).toBe(attaches);
});

describe("someone who was admitted before their email was verified", () => {
  it("gets it as their login, once", async () => {
    const { id } = await enter("late", ["brokers"], entra(undefined));
    await enter("late", ["brokers"], entra(true));
    expect(await latestFacts("person.changed")).toMatchObject({ person: id, renamed: true });
    const again = await enter("late", ["brokers"], { ...entra(true), email: "other@example.com" });
    expect(await rowOf(again)).toMatchObject({ id, login: "late@example.com" });
  });

  it("moves to their local account, with their tokens and notifications", async () => {
    const local = await newActor("auditor", "twice@example.com");
    const duplicate = await enter("twice", ["brokers"], entra(undefined));
    const { token } = await createToken(OPERATOR, { role: "approver", name: (await rowOf(duplicate)).login });
    const phone = {
      channel: "whatsapp",
      identity: "1555",
      address: {},
      label: "phone",
      personId: duplicate.id,
    };
    const { id } = await transaction((tx) => addEndpoint(tx, OPERATOR, phone));

    const session = await enter("twice", ["brokers"], entra(true));
    expect(await personInSession(session)).toMatchObject({ id: local.id, role: "approver" });
    expect(await rowOf(duplicate)).toMatchObject({ active: false, signOnKey: null });
    expect(await personInSession(duplicate)).toBeUndefined();
    expect((await authenticate(token)).id).toBe(local.id);
    expect(await db().endpoint.findUnique({ where: { id } })).toMatchObject({ personId: local.id });
    expect((await enter("twice", ["brokers"], entra(undefined))).id).toBe(local.id);
  });

  it("takes no account that is a colleague's, or deactivated", async () => {
    await enter("colleague", ["brokers"]);
    await changePerson(OPERATOR, (await newActor("approver", "closed@example.com")).id!, { active: false });
    const { id } = await enter("mover", ["brokers"], entra(undefined));
    for (const email of ["colleague@example.com", "closed@example.com"]) {
      const session = await enter("mover", ["brokers"], { ...entra(true), email });
      expect(await rowOf(session)).toMatchObject({ id, login: expect.stringMatching(/^sso-/) });
    }
  });

  it("stays out if they were deactivated", async () => {
    const local = await newActor("approver", "barred@example.com");
    await changePerson(OPERATOR, (await enter("barred", ["brokers"], entra(undefined))).id, {
      active: false,
    });
    expect(await attempt("barred", ["brokers"], entra(true))).toEqual({ refused: "deactivated" });
    expect((await rowOf(local)).signOnKey).toBeNull();
  });

  it("stays the last admin in their local account", async () => {
    const local = await newActor("approver", "only@example.com");
    await enter("only", ["owners"], entra(undefined));
    const session = await enter("only", ["brokers"], entra(true));
    expect(await personInSession(session)).toMatchObject({ id: local.id, role: "admin" });
    await db().person.update({ where: { id: local.id! }, data: { role: "approver" } });
  });
});

it("ends the sessions and tokens of someone who has lost their groups", async () => {
  const session = await enter("leaver", ["brokers"]);
  const { token } = await createToken(OPERATOR, { role: "approver", name: "leaver@example.com" });
  expect(await attempt("leaver", undefined, { _claim_names: { groups: "far" } })).toEqual({
    refused: "groups_withheld",
  });
  expect((await authenticate(token)).id).toBe(session.id);

  expect(await attempt("leaver", [])).toEqual({ refused: "no_group" });
  expect(await personInSession(session)).toBeUndefined();
  expect(await outcomeOf(authenticate(token))).toBe("unauthenticated");
  expect(await attempt("leaver", ["brokers"])).toEqual({ refused: "deactivated" });
  await changePerson(OPERATOR, session.id, { active: true });
  expect(await personInSession(session)).toBeUndefined();
  expect(await personInSession(await enter("leaver", ["brokers"]))).toBeDefined();
});

it("keeps the last admin, until there is another", async () => {
  const session = await enter("first", ["owners"]);
  await enter("first", ["brokers"]);
  expect(await attempt("first", [])).toEqual({ refused: "no_group" });
  expect(await rowOf(session)).toMatchObject({ role: "admin", active: true });
  expect(await personInSession(session)).toBeUndefined();
  await enter("next", ["owners"]);
  expect(await personInSession(await enter("first", ["brokers"]))).toMatchObject({ role: "approver" });
});

it("ends a session after its hours", async () => {
  const session = await enter("c", ["brokers"]);
  const where = { personId: session.id };
  const { expiresAt } = await db().session.findFirstOrThrow({ where, orderBy: { id: "desc" } });
  expect((expiresAt.getTime() - Date.now()) / 3_600_000).toBeCloseTo(8, 1);
  await db().session.updateMany({ where, data: { expiresAt: new Date(Date.now() - 1000) } });
  expect(await personInSession(session)).toBeUndefined();
});

it.each([
  [{ CLIENT_SECRET: " " }, "CLIENT_SECRET must be set"],
  [{ ISSUER: "http://id.example.com" }, "ISSUER must be an https"],
  [{ ISSUER: "id.example.com" }, "ISSUER must be an https"],
  [{ ADMIN_GROUP: "owners" }, "ADMIN_GROUP is not a setting"],
  [{ SESSION_HOURS: "a day" }, "SESSION_HOURS must be a number"],
  [{ ADMIN_GROUPS: "", APPROVER_GROUPS: ",", AUDITOR_GROUPS: "" }, "must name a group"],
])("refuses to start with %o", async (settings, cause) => {
  configure(settings);
  await expect(prepareConsole()).rejects.toThrow(cause);
});
