import { randomUUID } from "node:crypto";
import { beforeAll, describe, expect, it } from "vitest";
import type { Actor } from "@/lib/services/auth/actor";
import { db } from "@/lib/services/db/client";
import { shell, tool } from "@/test/calls";
import {
  age,
  decide,
  everythingStored,
  heldAction,
  newActor,
  nonceOf,
  outcomeOf,
  setPolicy,
  stateOf,
  withGate,
} from "@/test/gate";
import { decideAction } from "../gate/decide";
import { proposeAction } from "../gate/propose";
import { readReceipt } from "../history/receipt";
import { createGrant } from "./create";
import { listGrants, readGrant } from "./list";
import { liveGrants } from "./live";
import { previewGrant } from "./preview";
import { revokeGrant } from "./revoke";
import { allowForSession, readSessionOffer } from "./session";
import { listSuggestions } from "./suggest";

withGate();

const POLICY = "mode: manual\ndeny: ['git push --force*']";

let lead: Actor;
let approver: Actor;
beforeAll(async () => {
  [lead, approver] = [await newActor("security"), await newActor("approver")];
  await setPolicy(POLICY);
});

const terms = (agent: Actor, more: object) => ({ agentId: agent.id, subagents: false, minutes: 30, ...more });
const ask = (agent: Actor, command: string, more: object = {}) =>
  proposeAction(agent, shell(command, { session: "s1", ...more }));
const stateAfter = async (...call: Parameters<typeof ask>) => (await ask(...call)).state;

async function agentWith(more: object) {
  const agent = await newActor("agent");
  return { agent, grant: await createGrant(lead, terms(agent, more)) };
}

async function approve(agent: Actor, command: string, more: object = {}) {
  const { id } = await ask(agent, command, more);
  await decide(approver, id, "approve");
  return id;
}

function passMinutes(grantId: string, minutes: number) {
  return db()
    .$executeRaw`UPDATE "Grant" SET "expiresAt" = "expiresAt" - make_interval(mins => ${minutes}::int) WHERE id = ${grantId}::uuid`;
}

async function grantEvents(grantId: string) {
  const where = { type: { startsWith: "grant." }, entry: { contains: grantId } };
  return (await db().auditEvent.findMany({ where, orderBy: { serial: "asc" } })).map(({ type }) => type);
}

describe("a grant", () => {
  it("approval-fatigue: lasts its minutes in its session, is named on the receipt, and warns about code", async () => {
    const asked = { name: "Weekly reports", pattern: "python3 reports/*.py", session: "s1" };
    const { agent, grant } = await agentWith(asked);
    expect((await previewGrant(lead, terms(agent, asked))).warnings.join()).toContain(
      "any code the agent writes there",
    );

    await passMinutes(grant.id, 5);
    const first = await ask(agent, "python3 reports/weekly.py");
    expect((await readReceipt(lead, first.id)).card).toMatchObject({
      state: "released",
      decidedBy: { kind: "grant", name: "Weekly reports" },
    });
    expect(await stateAfter(agent, "python3 reports/weekly.py", { session: "s2" })).toBe("held");
    expect(await readGrant(lead, grant.id)).toMatchObject({
      grant: { uses: 1 },
      released: [{ id: first.id }],
    });

    await passMinutes(grant.id, 26);
    expect(await stateAfter(agent, "python3 reports/weekly.py")).toBe("held");
    expect(await liveGrants(agent.id!)).toEqual([]);
    expect((await listGrants(lead, { show: "ended" })).items).toMatchObject([
      { id: grant.id, status: "expired" },
    ]);
  });

  it("reaches no other agent, context or subagent, and no second command", async () => {
    const { agent } = await agentWith({ pattern: "rm -r build", session: "s1" });
    expect([
      await stateAfter(agent, "rm -r build"),
      await stateAfter(agent, "rm -r build && rm -r x"),
      await stateAfter(await newActor("agent"), "rm -r build"),
      await stateAfter(agent, "rm -r build", { parentSession: "" }),
      await stateAfter(agent, "rm -r build", { session: "child", parentSession: "s1" }),
      await stateAfter(agent, "rm -r build", { context: undefined }),
      await stateAfter(agent, "rm -r build", { context: "cron" }),
    ]).toEqual(["released", "held", "held", "held", "held", "held", "blocked"]);
  });

  it("reaches its own session's subagents, and cron, only when it says so", async () => {
    const { agent } = await agentWith({
      pattern: "rm -r build",
      session: "s1",
      subagents: true,
      contexts: ["cron"],
    });
    const child = (parentSession: string) =>
      stateAfter(agent, "rm -r build", { session: "child", parentSession, context: "cron" });
    expect([await child("s1"), await child("s2"), await child("")]).toEqual([
      "released",
      "blocked",
      "blocked",
    ]);
  });

  it("beats neither a deny rule nor a rejection", async () => {
    const agent = await newActor("agent");
    await decide(approver, (await ask(agent, "git reset --hard")).id, "reject");
    await createGrant(lead, terms(agent, { pattern: "git *" }));
    expect([
      await stateAfter(agent, "git push --force origin main"),
      await stateAfter(agent, "git reset --hard"),
      await stateAfter(agent, "git reset --hard HEAD"),
    ]).toEqual(["blocked", "blocked", "held"]);
  });

  it("keeps to its use limit in a race, and records that it was used up", async () => {
    const { agent, grant } = await agentWith({ pattern: "rm -r build", maxUses: 3 });
    const states = await Promise.all(Array.from({ length: 10 }, () => stateAfter(agent, "rm -r build")));
    expect(states.filter((state) => state === "released")).toHaveLength(3);
    expect((await readGrant(lead, grant.id)).grant).toMatchObject({ uses: 3, status: "used_up" });
    expect(await grantEvents(grant.id)).toEqual(["grant.created", "grant.used_up"]);
  });

  it("is made and revoked only by a security lead, on the record", async () => {
    const { agent, grant } = await agentWith({ tool: "mcp_crm_set_*" });
    const call = tool("mcp_crm_set_stage", { deal: 7 });
    for (const actor of [approver, await newActor("auditor"), agent]) {
      const tries = [
        createGrant(actor, terms(agent, { pattern: "make" })),
        previewGrant(actor, {}),
        revokeGrant(actor, grant.id),
      ];
      expect(await Promise.all(tries.map(outcomeOf))).toEqual(["forbidden", "forbidden", "forbidden"]);
    }
    expect(await outcomeOf(createGrant(lead, terms(agent, { pattern: "make", agentId: randomUUID() })))).toBe(
      "invalid",
    );
    expect((await proposeAction(agent, call)).state).toBe("released");
    await Promise.all([revokeGrant(lead, grant.id), revokeGrant(lead, grant.id)]);
    expect((await proposeAction(agent, call)).state).toBe("held");
    expect(await grantEvents(grant.id)).toEqual(["grant.created", "grant.revoked"]);
  });

  it("secret-stored: holds no secret, while approving once still works", async () => {
    const command = "CRM_TOKEN=example-only-token ./sync.sh";
    const agent = await newActor("agent");
    await expect(createGrant(lead, terms(agent, { pattern: command }))).rejects.toThrow(
      "must not hold a secret",
    );
    const id = await approve(agent, command);
    await approve(agent, command);
    expect(await stateOf(id)).toBe("approved");
    expect(await readSessionOffer(approver, id)).toMatchObject({ possible: false, holdsSecret: true });
    await expect(allowForSession(approver, { actionId: id })).rejects.toThrow("must not hold a secret");
    expect(await liveGrants(agent.id!)).toEqual([]);
    expect((await listSuggestions(lead)).items).toEqual([]);
    expect(await everythingStored()).not.toContain("example-only-token");
  });
});

describe("allowlist-too-wide", () => {
  it("refuses “always”, and leaves the request waiting", async () => {
    const { agent, person, id } = await heldAction(shell("rm -r build", { session: "s1" }));
    const always = decideAction(person, id, { decision: "always", nonce: await nonceOf(person, id) });
    expect(await outcomeOf(always)).toBe("invalid");
    expect(await outcomeOf(allowForSession(person, { actionId: id }))).toBe("conflict");
    expect([await stateOf(id), await liveGrants(agent.id!)]).toEqual(["held", []]);
  });

  it("previews what `git *` would newly allow, and suggests `git log *`", async () => {
    const agent = await newActor("agent");
    for (const command of ["git log -5", "git log --stat", "git reset --hard", "git push origin main"])
      await ask(agent, command);
    const preview = await previewGrant(lead, terms(agent, { pattern: "git *" }));
    expect(preview).toMatchObject({
      examined: 4,
      alreadyAllowed: 2,
      examples: [{ display: "git reset --hard", destructive: true }, { display: "git push origin main" }],
    });
    expect(preview.narrower[0]).toBe("git log *");

    // In smart mode a plain push needs no person, and the preview still shows that the pattern takes it in.
    await setPolicy("mode: smart");
    const smart = await previewGrant(lead, terms(agent, { pattern: "git *" }));
    await setPolicy(POLICY);
    expect(smart).toMatchObject({
      examples: [{ display: "git reset --hard" }],
      alsoCovered: [{ display: "git push origin main" }],
    });
    expect(smart.narrower[0]).toBe("git log *");
    expect(await liveGrants(agent.id!)).toEqual([]);
  });

  it("allows only the identical call for the session in which `mkdir drafts` was approved", async () => {
    const agent = await newActor("agent");
    const actionId = await approve(agent, "mkdir drafts");
    const [grant, again] = await Promise.all([1, 2].map(() => allowForSession(approver, { actionId })));
    expect(again!.id).toBe(grant!.id);
    expect([
      await stateAfter(agent, "mkdir drafts"),
      await stateAfter(agent, "rm ../contracts/signed.pdf"),
      await stateAfter(agent, "mkdir drafts", { cwd: "/home/agent/other" }),
      await stateAfter(agent, "mkdir drafts", { session: "s2" }),
      await stateAfter(agent, "mkdir drafts", { parentSession: "s1" }),
    ]).toEqual(["released", "held", "held", "held", "held"]);

    expect(await outcomeOf(revokeGrant(await newActor("approver"), grant!.id))).toBe("forbidden");
    await revokeGrant(approver, grant!.id);
    expect(await outcomeOf(allowForSession(approver, { actionId }))).toBe("conflict");
    expect(await stateAfter(agent, "mkdir drafts")).toBe("held");
  });
});

it("suggests the narrowest fit for what people keep approving, and applies nothing", async () => {
  const agent = await newActor("agent");
  const twice = [
    "sudo systemctl restart web",
    "rm -r build",
    "rm notes.txt",
    "cd web && make site | tail -3",
    "make docs",
  ];
  for (const command of [
    ...twice,
    ...twice,
    "python3 reports/daily.py",
    "python3 reports/weekly.py",
    "make once",
    "make old",
  ])
    await approve(agent, command);
  await age(await approve(agent, "make old"), 91 * 86_400);
  for (const command of ["make unanswered", "make unanswered"]) await ask(agent, command);
  await decide(approver, (await ask(agent, "make docs")).id, "reject");

  const suggested = async () =>
    (await listSuggestions(lead)).items.filter(({ agentId }) => agentId === agent.id);
  const found = await suggested();
  expect(found.map(({ pattern, paths, calls }) => [pattern, paths, calls]).sort()).toEqual([
    ["make site", ["/home/agent/project/web"], 2],
    ["python3 reports/*.py", ["/home/agent/project"], 2],
    ["sudo systemctl restart web", ["/home/agent/project"], 2],
  ]);
  expect(await liveGrants(agent.id!)).toEqual([]);

  for (const { pattern, paths } of found) await createGrant(lead, terms(agent, { pattern, paths }));
  expect(await suggested()).toEqual([]);
});
