import { describe, expect, it } from "vitest";
import { ROLES } from "@/lib/core/people/roles";
import { OPERATOR, type Actor } from "@/lib/services/auth/actor";
import { authenticate } from "@/lib/services/auth/tokens";
import { db } from "@/lib/services/db/client";
import { everythingStored, newActor, outcomeOf, withGate } from "@/test/gate";
import { issueEnrolmentCode } from "../agents/enrol";
import { createToken } from "../tokens/create";
import { listTokens } from "../tokens/list";
import { revokeToken } from "../tokens/revoke";
import { changePerson } from "./change";
import { signInToDemo } from "./demo";
import { describeLink, joinByLink } from "./join";
import { invitePerson, issuePasswordLink, issueSetupLink, withdrawInvitation } from "./links";
import { listPeople } from "./list";
import { personInSession } from "./sessions";
import { signIn } from "./sign-in";

withGate();

const password = "correct horse battery";
const secretOf = (link?: { url: string }) => link!.url.split("/").at(-1)!;
const enter = (login: string, given = password) => signIn({ login, password: given, address: login });

async function joined(login: string, role = "approver") {
  await joinByLink(secretOf(await invitePerson(OPERATOR, { login, role })), { name: login, password });
  return enter(login);
}

describe("links", () => {
  it("create one first admin, however many race, and then stop being made", async () => {
    const links = [await issueSetupLink(), await issueSetupLink()];
    const tries = links.map((link, index) =>
      outcomeOf(joinByLink(secretOf(link), { name: "First", login: `first${index}@example.com`, password })),
    );
    expect((await Promise.all(tries)).sort()).toEqual(["expired", "ok"]);
    expect(await issueSetupLink()).toBeUndefined();
    const [admin] = (await listPeople(OPERATOR)).people;
    await expect(changePerson(OPERATOR, admin!.id, { active: false })).rejects.toThrow("no admin");
  });

  it("survive a look and a short password, fix the role and login, and work once", async () => {
    const secret = secretOf(await invitePerson(OPERATOR, { login: " Staff@Example.com ", role: "auditor" }));
    expect(await describeLink(secret)).toEqual({
      purpose: "invite",
      role: "auditor",
      login: "staff@example.com",
    });
    await expect(joinByLink(secret, { name: "Staff", password: "short" })).rejects.toThrow("at least 10");
    await expect(joinByLink(secret, { name: " ", password })).rejects.toThrow("name");
    await joinByLink(secret, { name: "Staff", password, role: "admin", login: "other@example.com" });
    expect(await personInSession(await enter("STAFF@example.com "))).toMatchObject({ role: "auditor" });
    expect(await outcomeOf(joinByLink(secret, { name: "Again", password }))).toBe("expired");
    expect(await everythingStored()).not.toMatch(new RegExp(`${secret}|${password}`));
  });

  it("end when they expire, are withdrawn, or their maker stops being an admin", async () => {
    const admin = await newActor("admin");
    const invite = async (login: string, by: Actor = OPERATOR) =>
      secretOf(await invitePerson(by, { login, role: "admin" }));
    const secrets = [
      await invite("late"),
      await invite("withdrawn"),
      await invite("orphan", admin),
      (await issueEnrolmentCode(OPERATOR)).code,
    ];
    await db().oneTimeCode.updateMany({ where: { login: "late" }, data: { expiresAt: new Date(0) } });
    await withdrawInvitation(
      OPERATOR,
      (await listPeople(OPERATOR)).invitations.find(({ login }) => login === "withdrawn")!.id,
    );
    await changePerson(OPERATOR, admin.id!, { role: "auditor" });
    for (const secret of secrets)
      expect(await outcomeOf(joinByLink(secret, { name: "Late", password }))).toBe("expired");
  });
});

describe("signing in", () => {
  it("is throttled even for parallel guesses, and a password link recovers and ends old sessions", async () => {
    const session = await joined("forgetful@example.com");
    const guesses = await Promise.all(
      Array.from({ length: 12 }, (_, index) => outcomeOf(enter("forgetful@example.com", `guess ${index}`))),
    );
    expect(guesses.filter((answer) => answer === "unauthenticated")).toHaveLength(8);
    expect(await outcomeOf(enter("forgetful@example.com"))).toBe("throttled");

    await joinByLink(secretOf(await issuePasswordLink(OPERATOR, { login: "Forgetful@example.com" })), {
      password: "a whole new password",
    });
    expect(await outcomeOf(enter("forgetful@example.com", "a whole new password"))).toBe("ok");
    expect(await personInSession(session)).toBeUndefined();
  });

  it("has no way in without a password, and none for the demo's people", async () => {
    await newActor("admin", "demo-admin");
    expect(await outcomeOf(enter("demo-admin", ""))).toBe("unauthenticated");
    expect(await outcomeOf(enter("nobody\0\ud800"))).toBe("unauthenticated");
    expect(await outcomeOf(signInToDemo("admin"))).toBe("unauthenticated");
  });

  it("stops for sessions and tokens on the request after a deactivation", async () => {
    const session = await joined("leaver@example.com");
    const { token } = await createToken(OPERATOR, { role: "approver", name: "leaver@example.com" });
    await changePerson(OPERATOR, session.id, { active: false });
    expect(await personInSession(session)).toBeUndefined();
    expect([await outcomeOf(authenticate(token)), await outcomeOf(enter("leaver@example.com"))]).toEqual([
      "unauthenticated",
      "unauthenticated",
    ]);
    await changePerson(OPERATOR, session.id, { active: true });
    expect(await personInSession(session)).toBeUndefined();
  });
});

describe("tokens", () => {
  it("find their owner by name, are kept only as a hash, and can be revoked one by one", async () => {
    const [first, second] = await Promise.all(
      [1, 2].map(() => createToken(OPERATOR, { role: "agent", name: "sales" })),
    );
    expect((await authenticate(first!.token)).id).toBe((await authenticate(second!.token)).id);
    expect((await everythingStored()) + JSON.stringify(await listTokens(OPERATOR))).not.toContain(
      first!.token,
    );
    await revokeToken(OPERATOR, first!.id);
    expect([
      await outcomeOf(authenticate(first!.token)),
      await outcomeOf(authenticate(second!.token)),
    ]).toEqual(["unauthenticated", "ok"]);
  });

  it("never change a person's role", async () => {
    await newActor("auditor", "Books");
    await expect(createToken(OPERATOR, { role: "admin", name: "books" })).rejects.toThrow(
      "has the role auditor",
    );
  });
});

it.each([...ROLES.filter((role) => role !== "admin"), "agent", "host"] as const)(
  "lets no %s manage anything",
  async (role) => {
    const actor = await newActor(role);
    const tries = [
      invitePerson(actor, { login: "new", role: "admin" }),
      withdrawInvitation(actor, "any"),
      issuePasswordLink(actor, { login: "any" }),
      changePerson(actor, "any", { role: "admin" }),
      listPeople(actor),
      createToken(actor, { role: "admin", name: "new" }),
      revokeToken(actor, "any"),
      listTokens(actor),
    ];
    expect(new Set(await Promise.all(tries.map(outcomeOf)))).toEqual(new Set(["forbidden"]));
  },
);
