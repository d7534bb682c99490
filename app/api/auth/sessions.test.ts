import { afterAll, beforeAll, expect, it } from "vitest";
import type { OneTimeLink } from "@/lib/core/api/access";
import { joinByLink } from "@/lib/features/people/join";
import { startConsole, type TestConsole } from "@/test/console";
import { withGate } from "@/test/gate";
import { query } from "@/test/postgres";

withGate();

const password = "correct horse battery";
let site: TestConsole;

beforeAll(async () => {
  site = await startConsole({
    databaseUrl: process.env.DATABASE_URL,
    secret: process.env.COUNTERSIGN_SECRET,
  });
}, 600_000);
afterAll(() => site.stop());

async function person(login: string) {
  await site.token("approver", login);
  const { url } = await site.operator().request<OneTimeLink>("POST", "/password-resets", { login });
  await joinByLink(url.split("/").at(-1)!, { password });
  return { login, password };
}

function browser(jar = new Map<string, string>()) {
  async function visit(path: string, init: RequestInit = {}) {
    const cookie = [...jar].map((pair) => pair.join("=")).join("; ");
    const response = await fetch(site.url + path, { ...init, headers: { cookie, origin: site.url } });
    for (const line of response.headers.getSetCookie()) {
      const [, name, value] = /^([^=]+)=([^;]*)/.exec(line)!;
      jar.set(name!, value!);
    }
    return response;
  }
  async function post(path: string, fields = {}) {
    const { csrfToken } = await (await visit("/api/auth/csrf")).json();
    return visit(path, { method: "POST", body: new URLSearchParams({ ...fields, csrfToken, json: "true" }) });
  }
  return {
    visit,
    copy: () => browser(new Map(jar)),
    signIn: async (fields: object) =>
      new URL((await (await post("/api/auth/callback/password", fields)).json()).url).searchParams.get(
        "error",
      ) ?? "ok",
    signOut: async () => (await post("/api/auth/signout")).status,
    status: async () => (await visit("/api/ui/status")).status,
  };
}

it("ends the session that signs out, with its copies and its open stream, and no other", async () => {
  const [ana, laptop, phone] = [await person("ana"), browser(), browser()];
  for (const each of [laptop, phone]) await each.signIn(ana);
  const copy = laptop.copy();
  const stream = await copy.visit("/api/live", { signal: AbortSignal.timeout(30_000) });
  expect([stream.status, await copy.status()]).toEqual([200, 200]);

  await laptop.signOut();
  expect([await copy.status(), await phone.status()]).toEqual([401, 200]);
  expect(await stream.text()).not.toContain("changed");
});

it("does not say that a session has ended when the database would not end it", async () => {
  const laptop = browser();
  await laptop.signIn(await person("ben"));
  const url = process.env.DATABASE_URL!;
  await query(
    url,
    `ALTER TABLE "AuditEvent" ADD CONSTRAINT full_up CHECK (type <> 'person.signed_out') NOT VALID`,
  );
  expect(await laptop.signOut()).toBeGreaterThanOrEqual(500);
  await query(url, `ALTER TABLE "AuditEvent" DROP CONSTRAINT full_up`);
  const copy = laptop.copy();
  expect([await laptop.signOut(), await copy.status()]).toEqual([200, 401]);
});

it("lets in a browser that has signed in and out, while another uses up the login's attempts", async () => {
  const [cleo, dev, shared, other] = [await person("cleo"), await person("dev"), browser(), browser()];
  for (const each of [cleo, dev]) {
    await shared.signIn(each);
    await shared.signOut();
  }
  for (let guess = 0; guess < 8; guess++) await other.signIn({ ...cleo, password: "wrong" });
  expect(await other.signIn(cleo)).toContain("Too many attempts");
  expect([await shared.signIn(cleo), await shared.status()]).toEqual(["ok", 200]);
});
