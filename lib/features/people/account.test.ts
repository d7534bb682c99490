import { describe, expect, it } from "vitest";
import { OPERATOR } from "@/lib/services/auth/actor";
import { countAttempt, countOwnAttempt, countSignIn } from "@/lib/services/auth/throttle";
import { authenticate } from "@/lib/services/auth/tokens";
import { db, transaction } from "@/lib/services/db/client";
import { everythingStored, newActor, outcomeOf, withGate } from "@/test/gate";
import { addEndpoint } from "../channels/endpoints";
import { listChannels } from "../channels/list";
import { issuePairingCode } from "../devices/code";
import { pairDevice } from "../devices/pair";
import { changePassword, endOtherSessions, readAccount } from "./account";
import { describeLink, joinByLink } from "./join";
import { allowanceOfBrowser, rememberBrowser } from "./known-browsers";
import { issuePasswordLink } from "./links";
import { endSession, personInSession } from "./sessions";
import { signIn } from "./sign-in";

withGate();

const password = "correct horse battery";
const newPassword = "a whole new password";
const enter = (login: string, more = {}) => signIn({ login, password, address: login, ...more });
const linkFor = async (login: string) =>
  (await issuePasswordLink(OPERATOR, { login })).url.split("/").at(-1)!;
const recorded = (type: string) => db().auditEvent.count({ where: { type } });

async function signedIn(login: string, role: "approver" | "auditor" = "approver") {
  await newActor(role, login);
  await joinByLink(await linkFor(login), { password });
  const session = await enter(login);
  return { session, me: (await personInSession(session))!, browser: await rememberBrowser(session.id) };
}

/** Uses attempts up without the cost of checking passwords. */
async function use(times: number, ...attempt: Parameters<typeof countSignIn>) {
  const standings = [];
  while (standings.length < times) standings.push(await countSignIn(...attempt));
  return standings.filter((standing) => standing === "allowed").length;
}

describe("a session", () => {
  it("is stored only as a hash, and ends once, on the record", async () => {
    const { session } = await signedIn("ana");
    expect(await everythingStored()).not.toContain(session.secret);
    const { hash } = await db().session.findFirstOrThrow();
    expect(await personInSession({ ...session, secret: hash })).toBeUndefined();
    expect(await personInSession({ id: session.id })).toBeUndefined();
    await Promise.all([endSession(session), endSession(session), endSession({})]);
    expect(await personInSession(session)).toBeUndefined();
    expect(await recorded("person.signed_out")).toBe(1);
  });

  it("ends its owner's others, with the pushes to their browsers, and nobody else's", async () => {
    const [{ session, me }, colleague] = [await signedIn("ben"), await signedIn("cleo")];
    const other = await enter("ben");
    for (const label of ["https://here.example/", "https://lost.example/"])
      await transaction((tx) =>
        addEndpoint(tx, me, { channel: "push", personId: me.id, identity: label, label, address: {} }),
      );
    expect(await readAccount(me)).toMatchObject({ login: "ben", hasPassword: true, otherSessions: 1 });
    await endOtherSessions(me, "https://here.example/");
    const left = await Promise.all([session, other, colleague.session].map(personInSession));
    expect(left.map((person) => person?.name)).toEqual(["ben", undefined, "cleo"]);
    expect((await listChannels(me)).endpoints).toMatchObject([{ label: "https://here.example/" }]);
    expect(await recorded("person.sessions_ended")).toBe(1);
  });
});

describe("changing one's password", () => {
  it("needs the current one, keeps this session, and ends all else that the old one could have made", async () => {
    const { session, me } = await signedIn("dev");
    const [other, link] = [await enter("dev"), await linkFor("dev")];
    const device = await pairDevice({ ...(await issuePairingCode(me)), name: "Phone" }, "");
    const change = (fields: object, by = me) =>
      changePassword(by, { current: password, password: newPassword, ...fields });
    await expect(change({ current: "wrong" })).rejects.toThrow("not your current password");
    await expect(change({ password: "short" })).rejects.toThrow("at least 10");
    expect(await outcomeOf(change({}, { ...me, sessionId: undefined }))).toBe("forbidden");
    await change({});

    expect(await personInSession(session)).toEqual(me);
    expect([await personInSession(other), await describeLink(link)]).toEqual([undefined, undefined]);
    const tries = [authenticate(device.token), enter("dev"), enter("dev", { password: newPassword })];
    expect(await Promise.all(tries.map(outcomeOf))).toEqual(["unauthenticated", "unauthenticated", "ok"]);
    expect([await recorded("person.password_changed"), await recorded("person.password_refused")]).toEqual([
      1, 1,
    ]);
  });

  it("limits a session's guesses, which leaves the owner's other sessions theirs", async () => {
    const { me } = await signedIn("eve", "auditor");
    const change = (current: string, by = me) =>
      outcomeOf(changePassword(by, { current, password: newPassword }));
    const guesses = await Promise.all(Array.from({ length: 10 }, () => change("wrong")));
    expect(guesses.filter((answer) => answer === "throttled")).toHaveLength(2);
    expect(await change(password)).toBe("throttled");
    expect(await change(password, (await personInSession(await enter("eve")))!)).toBe("ok");
  });
});

describe("a browser that has signed in before", () => {
  it("gets in when its login and its address are used up, which gives a guesser nothing back", async () => {
    const [{ browser }, colleague] = [await signedIn("fay"), await signedIn("gus")];
    await use(61, "fay", "fay");
    expect(await outcomeOf(enter("fay", { browser }))).toBe("ok");
    const others = [
      undefined,
      colleague.browser,
      `${"x".repeat(16)}${browser.slice(16)}`,
      browser.slice(0, -1),
      "~.~..",
    ];
    for (const cookie of others)
      expect(await outcomeOf(enter("fay", { browser: cookie, address: "elsewhere" }))).toBe("throttled");
  });

  it("has 8 failures, outlasts a new password, and starts afresh with it", async () => {
    const { browser } = await signedIn("hal");
    const guesses = Array.from({ length: 10 }, () => outcomeOf(enter("hal", { browser, password: "wrong" })));
    expect((await Promise.all(guesses)).filter((answer) => answer === "throttled")).toHaveLength(2);
    await joinByLink(await linkFor("hal"), { password: newPassword });
    await use(9, "hal", "hal");
    expect(await outcomeOf(enter("hal", { browser, password: newPassword }))).toBe("ok");
  });

  it("shares a limit with the others, so that cookies gathered under an old password lock nobody out", async () => {
    const { session } = await signedIn("ida");
    const gathered = await Promise.all(Array.from({ length: 4 }, () => rememberBrowser(session.id)));
    await joinByLink(await linkFor("ida"), { password: newPassword });
    const ida = await db().person.findUniqueOrThrow({ where: { id: session.id } });
    const guesses = gathered.flatMap((browser) =>
      Array.from({ length: 7 }, () => countOwnAttempt(allowanceOfBrowser(ida, browser)!)),
    );
    expect((await Promise.all(guesses)).filter((standing) => standing === "allowed")).toHaveLength(24);
    expect(await outcomeOf(enter("ida", { browser: gathered[0] }))).toBe("throttled");
    const browser = await rememberBrowser(session.id);
    expect(await outcomeOf(enter("ida", { browser, password: newPassword }))).toBe("ok");
  });
});

it("keeps sign-ins from using up a number's attempts to link", async () => {
  await use(9, "linking 15550100", "anywhere");
  expect(await countAttempt("linking", "15550100")).toBe("allowed");
});

it.each([
  ["sign-ins", () => countSignIn("late", "late")],
  ["pairing", () => countAttempt("pairing", "late")],
  ["linking a number", () => countAttempt("linking", "late")],
  ["recorded refusals", () => countAttempt("refusal", "late")],
])("does not prolong the limit on %s when the clock is set back", async (_what, count) => {
  while ((await count()) === "allowed");
  await db().$executeRaw`UPDATE "SignInThrottle" SET "windowEnd" = "windowEnd" + interval '1 hour'`;
  expect(await count()).toBe("allowed");
});
