import { randomBytes } from "node:crypto";
import { afterAll, beforeAll } from "vitest";
import type { Role } from "@/lib/core/people/roles";
import { isRefusal } from "@/lib/core/refusal";
import { decideAction } from "@/lib/features/gate/decide";
import { proposeAction } from "@/lib/features/gate/propose";
import { readReceipt } from "@/lib/features/history/receipt";
import { readPolicy } from "@/lib/features/policy/read";
import { savePolicy } from "@/lib/features/policy/save";
import { prepareConsole } from "@/lib/features/startup/prepare-console";
import { createToken } from "@/lib/features/tokens/create";
import { bodyOf } from "@/lib/services/audit/content";
import { OPERATOR, type Actor } from "@/lib/services/auth/actor";
import { authenticate } from "@/lib/services/auth/tokens";
import { closeDb, db } from "@/lib/services/db/client";
import { shell } from "./calls";
import { createTestDatabase } from "./postgres";

/** Gives this test file a console's use cases on a real database of its own, with no web server. */
export function withGate() {
  beforeAll(async () => {
    Object.assign(process.env, {
      DATABASE_URL: await createTestDatabase(),
      COUNTERSIGN_SECRET: randomBytes(32).toString("hex"),
      COUNTERSIGN_PUBLIC_URL: "http://127.0.0.1:7411",
      COUNTERSIGN_DATA: "/srv/console-data",
    });
    await prepareConsole();
  });
  afterAll(closeDb);
}

let made = 0;

export async function newActor(role: Role | "agent" | "host", name = `${role}-${++made}`) {
  return authenticate((await createToken(OPERATOR, { role, name })).token);
}

export async function setPolicy(text: string) {
  return savePolicy(OPERATOR, { text, baseVersion: (await readPolicy(OPERATOR)).version });
}

export async function nonceOf(person: Actor, id: string) {
  return (await readReceipt(person, id)).card.nonce;
}

export async function decide(person: Actor, id: string, decision: "approve" | "reject", reason?: string) {
  return decideAction(person, id, { decision, nonce: await nonceOf(person, id), reason });
}

/** A new agent with one action waiting, and a new person who may decide it. */
export async function heldAction(call: object = shell("rm -r build")) {
  const [agent, person] = [await newActor("agent"), await newActor("approver")];
  const action = await proposeAction(agent, call);
  if (action.state !== "held") throw new Error(`Expected a hold, and it is ${action.state}.`);
  return { agent, person, call, action, id: action.id };
}

/** Moves an action into the past, as if that many seconds had gone by. */
export async function age(id: string, seconds: number) {
  await db().$executeRaw`
    UPDATE "Action" SET "createdAt" = "createdAt" - gone, "expiresAt" = "expiresAt" - gone, "dueAt" = "dueAt" - gone,
      "polledUntil" = "polledUntil" - gone, "undoUntil" = "undoUntil" - gone
    FROM make_interval(secs => ${seconds}::float8) AS gone WHERE id = ${id}::uuid`;
}

export async function stateOf(id: string) {
  return (await db().action.findUniqueOrThrow({ where: { id } })).state;
}

export async function eventsOf(actionId: string) {
  const events = await db().auditEvent.findMany({ where: { actionId }, orderBy: { serial: "asc" } });
  return events.map(({ type }) => type.replace("action.", ""));
}

/** The code of the refusal, or "ok". */
export function outcomeOf(work: Promise<unknown>) {
  return work.then(
    () => "ok",
    (error) => (isRefusal(error) ? error.code : Promise.reject(error)),
  );
}

/** Every row of every table, as text, with compressed content spelt out. */
export async function everythingStored() {
  const tables = await db().$queryRaw<
    { name: string }[]
  >`SELECT tablename::text AS name FROM pg_tables WHERE schemaname = 'public'`;
  const rows = await Promise.all(
    tables.map(({ name }) =>
      db().$queryRawUnsafe<{ row: string }[]>(`SELECT t::text AS row FROM "${name}" t`),
    ),
  );
  const deflated = await db().auditContent.findMany({ where: { body: null } });
  return [...rows.flat().map(({ row }) => row), ...deflated.map(bodyOf)].join("\n");
}
