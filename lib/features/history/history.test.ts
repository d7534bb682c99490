import { hash } from "node:crypto";
import { beforeAll, describe, expect, it } from "vitest";
import type { HistoryRow } from "@/lib/core/api/history";
import { describeDecision } from "@/lib/core/history/decision";
import type { Branch } from "@/lib/core/history/timeline";
import { OPERATOR, type Actor } from "@/lib/services/auth/actor";
import { authenticate } from "@/lib/services/auth/tokens";
import { db } from "@/lib/services/db/client";
import { Prisma } from "@/lib/services/db/generated/client";
import { shell, tool } from "@/test/calls";
import { age, decide, heldAction, newActor, outcomeOf, setPolicy, withGate } from "@/test/gate";
import { newHost, previewOf } from "@/test/host";
import { findGaps } from "../gaps/jobs";
import { cancelAction } from "../gate/cancel";
import { decideAction } from "../gate/decide";
import { freeze, liftFreeze } from "../gate/freeze";
import { proposeAction } from "../gate/propose";
import { revealArguments } from "../gate/reveal";
import { sweep } from "../gate/sweep";
import { createGrant } from "../grants/create";
import { revokeGrant } from "../grants/revoke";
import { changePerson } from "../people/change";
import { joinByLink } from "../people/join";
import { issuePasswordLink } from "../people/links";
import { signIn } from "../people/sign-in";
import { createToken } from "../tokens/create";
import { revokeToken } from "../tokens/revoke";
import { listEvents } from "./events";
import { exportHistory } from "./export";
import { listHistory } from "./list";
import { listRollbacks } from "./rollbacks";
import { readTimeline } from "./session";
import { TRAITS_SQL } from "./traits";
import { readUnattended } from "./unattended";
import { readWorkload } from "./workload";

withGate();

const SECRET = "example-only-pass";
let auditor: Actor;
beforeAll(async () => {
  auditor = await newActor("auditor");
});

async function exported(filter: object) {
  let text = "";
  for await (const chunk of (await exportHistory(auditor, filter)).chunks) text += chunk;
  return text;
}

describe("a day's work", () => {
  let agent: Actor, lead: Actor, grantId: string;
  const ids: Record<string, string> = {};
  const found = async (filter: object) =>
    (await listHistory(auditor, { agent: agent.name, ...filter })).items
      .map(({ id }) => Object.keys(ids).find((name) => ids[name] === id))
      .sort();

  beforeAll(async () => {
    [agent, lead] = [await newActor("agent"), await newActor("security")];
    const terms = {
      name: "Caches",
      agentId: agent.id,
      pattern: "rm -r cache",
      subagents: false,
      minutes: 30,
    };
    grantId = (await createGrant(lead, terms)).id;
    for (const [name, call] of Object.entries({
      read: tool("read_file", { path: "L-204.txt" }, { session: "morning" }),
      granted: shell("rm -r cache"),
      byModel: shell("make report"),
      approved: shell("rm -r build"),
      rejected: shell(`PGPASSWORD=${SECRET} psql -c 'DROP TABLE leads'`),
      missed: shell("rm -r dist"),
      unused: shell("rm -r out"),
    }))
      ids[name] = (await proposeAction(agent, call)).id;
    const byModel = { deciderKind: "model", deciderModel: "small-reviewer", rule: "model_review" } as const;
    await db().action.update({ where: { id: ids.byModel }, data: byModel });
    await decide(lead, ids.approved!, "approve");
    await decide(lead, ids.rejected!, "reject", `Wrong database, and PGPASSWORD=${SECRET} is old`);
    await decide(lead, ids.unused!, "approve");
    await age(ids.missed!, 301);
    await age(ids.unused!, 61);
    await sweep();
    await db().action.update({
      where: { id: ids.read },
      data: { createdAt: new Date("2020-03-31T23:59:59.999Z") },
    });
  });

  it("is found by each filter", async () => {
    expect(await found({ from: "2020-03-31", to: "2020-03-31" })).toEqual(["read"]);
    expect(await found({ to: "2020-03-30" })).toEqual([]);
    expect(await found({ session: " morning ", tool: "read_file", outcome: "" })).toEqual(["read"]);
    expect(await found({ person: lead.name })).toEqual(["approved", "rejected", "unused"]);
    expect(await found({ outcome: "rejected" })).toEqual(["rejected"]);
    expect(await found({ outcome: "expired" })).toEqual(["missed", "unused"]);
    expect(await found({ decider: "model" })).toEqual(["byModel"]);
    expect(await found({ grant: grantId })).toEqual(["granted"]);
    expect(await found({ show: "unattended" })).toEqual(["byModel", "granted", "read"]);
    expect(await found({ q: "drop LEADS" })).toEqual(["rejected"]);
    expect(await found({ q: "wrong database" })).toEqual(["rejected"]);
    expect(await found({ q: SECRET })).toEqual([]);
  });

  it("never reads expired as rejected, nor a model as a person", async () => {
    const { items } = await listHistory(auditor, { agent: agent.name });
    const told = (name: string) => describeDecision(items.find(({ id }) => id === ids[name])!);
    expect(["missed", "unused", "byModel", "granted", "rejected"].map(told)).toEqual([
      "nobody answered",
      `approved by ${lead.name}, but never ran`,
      "released by the model small-reviewer",
      "released by the grant “Caches”",
      `rejected by ${lead.name}`,
    ]);
  });

  it("says on whose authority each thing ran with no person", async () => {
    expect((await readUnattended(auditor)).authorities).toMatchObject([
      { deciderKind: "grant", deciderName: "Caches", authorisedBy: lead.name, actions: 1, risky: 1 },
      { deciderKind: "model", deciderName: "small-reviewer", policyVersion: 1, risky: 0 },
    ]);
  });

  it("is summed up for the people who decide", async () => {
    const workload = await readWorkload(auditor);
    expect(workload).toMatchObject({ calls: 6, prompts: 4, approved: 2, rejected: 1, expired: 1 });
    expect(workload.rules[0]).toMatchObject({ prompts: 3, approved: 2 });
    expect(await found({ show: "held", q: workload.rules[0]!.rule })).toEqual([
      "approved",
      "missed",
      "unused",
    ]);

    // Each waited a minute, but the second approval came one second after the decision before it.
    for (const [name, seconds] of Object.entries({ approved: 60, rejected: 90, unused: 91 })) {
      await db().$executeRaw`UPDATE "Action" SET "createdAt" = date_trunc('hour', now()) - interval '1 hour',
        "holdEndedAt" = date_trunc('hour', now()) - interval '1 hour' + make_interval(secs => ${seconds}::float8)
        WHERE id = ${ids[name]}::uuid`;
      await db().$executeRaw`UPDATE "Decision" SET at = "holdEndedAt" FROM "Action" WHERE id = "actionId"`;
    }
    expect(await readWorkload(auditor)).toMatchObject({
      medianSeconds: 90,
      quick: 1,
      latestQuick: [{ action: { id: ids.unused }, seconds: 1 }],
    });
  });

  it("is exported with no secret", async () => {
    for (const of of ["actions", "events"]) {
      for (const format of ["csv", "jsonl"]) {
        const text = await exported({ of, format });
        expect(text).toContain("Wrong database");
        expect(text).not.toContain(SECRET);
      }
    }
  });

  it("is no longer found by text that was pruned", async () => {
    const { id } = await proposeAction(agent, shell("ls; ls; ls quarterly"));
    const search = async () => (await listHistory(auditor, { q: "quarterly" })).items.length;
    await db().action.update({ where: { id }, data: { headline: "List files" } });
    expect(await search()).toBe(1);
    await db().auditContent.delete({ where: { eventId: id } });
    expect(await search()).toBe(0);
  });
});

it.each([
  [{ from: "31/03/2026" }, "from: must be a day such as"],
  [{ to: "2026-02-30" }, "to: must be a day such as"],
  [{ from: "2026-04-01", to: "2026-03-31" }, "“from” is later than “to”"],
  [{ outcome: "denied" }, "outcome: must be one of released, held"],
  [{ outcom: "failed" }, "There is no filter “outcom”"],
  [{ agent: "nobody" }, "no agent is named “nobody”"],
  [{ person: "nobody" }, "nobody has the login or id"],
  [{ q: "%" }, "q: needs a letter or a digit"],
  [{ session: "a\0b" }, "NUL"],
  [{ cursor: "page-2" }, "cursor: is not one that this console gave out"],
])("refuses the filter %j, and says why", async (filter, cause) => {
  await expect(listHistory(auditor, filter)).rejects.toThrow(cause);
  if (!("cursor" in filter)) await expect(exportHistory(auditor, filter)).rejects.toThrow(cause);
});

it("shows nothing to an agent", async () => {
  const agent = await newActor("agent");
  for (const read of [
    listHistory,
    listEvents,
    listRollbacks,
    readTimeline,
    readUnattended,
    readWorkload,
    exportHistory,
  ])
    expect(await outcomeOf(read(agent, {}))).toBe("forbidden");
});

describe("more rows than a page holds, all of one moment", () => {
  const COUNT = 1100;
  let agent: Actor;
  beforeAll(async () => {
    agent = await newActor("agent");
    const { id } = await proposeAction(agent, tool("=SUM(A1)", {}));
    await db().$executeRaw`
      WITH copies AS (
        INSERT INTO "Action" SELECT (jsonb_populate_record(a, jsonb_build_object('id', gen_random_uuid(), 'state', 'settled'))).*
        FROM "Action" a, generate_series(2, ${COUNT}) n WHERE id = ${id}::uuid RETURNING *
      ) INSERT INTO "ActionIndex" ("actionId", "createdAt", traits, words) SELECT id, "createdAt", ${Prisma.raw(TRAITS_SQL)}, CASE WHEN row_number() OVER () <= 7 THEN '{rare}'::text[] ELSE '{usual}' END FROM copies a`;
  });

  it("are all exported, with no live formula, and the export is on the record with its hash", async () => {
    const csv = await exported({ agent: agent.name });
    const lines = csv.trimEnd().split("\r\n").slice(1);
    expect(new Set(lines.map((line) => line.slice(0, 36))).size).toBe(COUNT);
    expect(lines).toHaveLength(COUNT);
    expect(csv).toContain(",'=SUM(A1),");
    expect(csv).not.toMatch(/,"?=/);
    expect(
      (await listEvents(auditor, { type: "history", person: auditor.id })).items.slice(0, 2),
    ).toMatchObject([
      { details: { rows: String(COUNT), sha256: hash("sha256", csv) } },
      { type: "history.exported", details: { filter: JSON.stringify({ agent: agent.name }) } },
    ]);
  });

  it("are searched to the end, for a rare word and for a common one", async () => {
    const first = await listHistory(auditor, { q: "rare" }, 5);
    const rest = await listHistory(auditor, { q: "rare", cursor: first.next });
    expect(new Set([...first.items, ...rest.items].map(({ id }) => id)).size).toBe(7);
    expect((await exported({ q: "usual", format: "jsonl" })).trimEnd().split("\n")).toHaveLength(COUNT - 8);
  });

  it("do not hide an older action from a mix of filters, as its state changes", async () => {
    const { agent: other, person, id } = await heldAction(shell("rm -r old"));
    await age(id, 60);
    const found = async (filter: object) =>
      (await listHistory(auditor, { agent: other.name, ...filter })).items.map((row) => row.id);
    expect(await found({ outcome: "held", tool: "terminal", show: "held", kind: "tool_call" })).toEqual([id]);
    await decide(person, id, "approve");
    expect(await found({ outcome: "approved", person: person.id, decider: "person", q: "old" })).toEqual([
      id,
    ]);
    await cancelAction(other, id);
    expect(await found({ outcome: "cancelled" })).toEqual([id]);
    expect(await found({ outcome: "approved" })).toEqual([]);
  });

  it("are exported only by the roles that may export the log", async () => {
    const asked = ["approver", "security"] as const;
    const outcomes = asked.map(async (role) => outcomeOf(exportHistory(await newActor(role), {})));
    expect((await Promise.all(outcomes)).map((outcome) => outcome === "forbidden")).toEqual([true, false]);
  });
});

it("puts subagents under their parent, and keeps agents' sessions apart", async () => {
  const [agent, other] = [await newActor("agent"), await newActor("agent")];
  for (const [path, session, parentSession] of [
    ["first", "main", undefined],
    ["child-1", "child", "main"],
    ["second", "main", "grandchild"],
    ["deep", "grandchild", "child"],
    ["child-2", "child", "grandchild"],
    ["orphan", "stray", ""],
  ])
    await proposeAction(agent, tool("read_file", { path }, { session, parentSession }));
  await proposeAction(other, tool("read_file", { path: "other" }, { session: "main" }));

  const shape = ({ steps }: Branch<HistoryRow>): unknown[] =>
    steps.map((step) => ("steps" in step ? shape(step) : step.headline.split(/[ /]/).at(-1)));
  const { tree } = await readTimeline(auditor, { id: "main", agent: agent.name });
  expect(shape(tree)).toEqual(["first", ["child-1", ["deep"], "child-2"], "second"]);
  expect(await readTimeline(auditor, { id: "stray" })).toMatchObject({ parent: "", actions: 1 });
  expect(await readTimeline(auditor, { id: "main" })).toMatchObject({ agents: { length: 2 }, actions: 0 });
});

it("takes a staged write that no call explains as the sign of a silent gate", async () => {
  const { token } = await createToken(OPERATOR, { role: "agent", name: "quiet-agent" });
  const { id } = await proposeAction(await authenticate(token), shell("ls"));
  const staged = previewOf("0000aaaa", "skills/a/SKILL.md", null, "Text", {
    stagedAt: new Date().toISOString(),
  });
  await (await newHost(token)).report([staged]);
  const gaps = async () => findGaps().then(() => listEvents(auditor, { type: "gaps", agent: "quiet-agent" }));
  expect((await gaps()).items).toEqual([]);
  await age(id, 1800);
  expect((await gaps()).items).toMatchObject([
    { type: "gap.gate_silent", details: { evidence: "staged_write" } },
  ]);
});

it("has every refusal, sign-in, token, role, policy, grant, freeze and revealed secret on the record, in words", async () => {
  const from = new Date().toISOString();
  const admin = await newActor("admin", "root-admin");
  const { agent, person, id } = await heldAction(shell(`PGPASSWORD=${SECRET} psql -c 'DROP TABLE x'`));
  await outcomeOf(decideAction(auditor, id, { decision: "approve", nonce: "" }));
  await revealArguments(person, id);
  await outcomeOf(signIn({ login: "root-admin", password: "wrong", address: "" }));
  const { url } = await issuePasswordLink(OPERATOR, { login: "root-admin" });
  await joinByLink(url.split("/").at(-1)!, { password: "correct horse battery" });
  await signIn({ login: "root-admin", password: "correct horse battery", address: "" });
  await revokeToken(admin, (await createToken(admin, { role: "agent", name: "brief" })).id);
  await changePerson(admin, person.id!, { role: "auditor" });
  await setPolicy("mode: manual");
  const grant = await createGrant(admin, {
    name: "Builds",
    agentId: agent.id,
    pattern: "make",
    subagents: false,
    minutes: 5,
  });
  await revokeGrant(admin, grant.id);
  await freeze(admin, {});
  await liftFreeze(admin);

  const record = (await listEvents(auditor, { from })).items.map(({ summary }) => summary).join("\n");
  for (const line of [
    `An attempt to decide by ${auditor.name} was refused`,
    `${person.name} looked at masked text`,
    "A sign-in as root-admin was refused",
    "root-admin signed in",
    "root-admin made a token for brief",
    "root-admin revoked the token of brief",
    `root-admin changed the role of ${person.name} from approver to auditor`,
    "The operator saved version 2 of the policy",
    "root-admin made the grant “Builds”",
    "root-admin revoked the grant “Builds”",
    "root-admin froze every agent",
    "root-admin lifted the freeze",
  ])
    expect(record).toContain(line);
});
