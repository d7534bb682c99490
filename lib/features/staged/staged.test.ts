import { describe, expect, it } from "vitest";
import { byHash, changeDigest } from "@/lib/core/staged/digest";
import { OPERATOR } from "@/lib/services/auth/actor";
import { authenticate } from "@/lib/services/auth/tokens";
import { pruneContents } from "@/lib/services/contents";
import { db } from "@/lib/services/db/client";
import { tool } from "@/test/calls";
import {
  age,
  decide,
  eventsOf,
  everythingStored,
  newActor,
  nonceOf,
  outcomeOf,
  stateOf,
  withGate,
} from "@/test/gate";
import { newHost, previewOf } from "@/test/host";
import { listAlerts } from "../alerts/list";
import { cancelAction } from "../gate/cancel";
import { claimAction } from "../gate/claim";
import { decideAction } from "../gate/decide";
import { freeze, liftFreeze } from "../gate/freeze";
import { proposeAction } from "../gate/propose";
import { listApprovals, readAction } from "../gate/read";
import { settleAction } from "../gate/settle";
import { sweep } from "../gate/sweep";
import { answerJob } from "../companions/answer-job";
import { claimJob } from "../companions/claim-job";
import { takeJobs } from "../companions/take-jobs";
import { readInbox } from "../inbox/read";
import { createToken } from "../tokens/create";
import { listStaged } from "./list";
import { receivePreviews } from "./receive";
import { rejectWrites } from "./reject-many";
import { readReview, readStagedFiles, revealStagedFiles } from "./review";

withGate();

const SKILL = "skills/callbacks/SKILL.md";
const patch = previewOf("aa01", SKILL, "Call back within 2 days.\n", "Call back within 1 day.\n");
const rebased = previewOf(
  "aa01",
  SKILL,
  "Hello.\nCall back within 2 days.\n",
  "Hello.\nCall back within 1 day.\n",
);
let made = 0;

async function staged(preview = patch) {
  const { token } = await createToken(OPERATOR, { role: "agent", name: `hermes-${++made}` });
  const [host, lead, agent] = [await newHost(token), await newActor("security"), await authenticate(token)];
  const { profileId } = await host.report([preview]);
  const [id] = await host.actionsFor(preview.id);
  return { host, lead, agent, profileId, id: id!, jobs: host.jobs };
}

describe("a staged write", () => {
  it("is for a security lead alone, stays out of the Inbox, and shows its diff by API", async () => {
    const { lead, id } = await staged();
    const approver = await newActor("approver");
    expect((await listApprovals(lead)).items.find((item) => item.id === id)).toMatchObject({
      kind: "staged_write",
      expiresAt: null,
      display: expect.stringContaining("-Call back within 2 days.\n+Call back within 1 day."),
    });
    expect([(await listApprovals(approver)).items, (await readInbox(lead)).cards]).toEqual([[], []]);
    expect(
      await outcomeOf(decideAction(approver, id, { decision: "approve", nonce: await nonceOf(lead, id) })),
    ).toBe("forbidden");
  });

  it("waits through a freeze and any time, for a person and then for its host, and is done only when read back", async () => {
    const { host, lead, id, jobs } = await staged();
    await freeze(lead, {});
    await liftFreeze(lead);
    await decide(lead, id, "approve");
    await age(id, 1e6).then(sweep);
    expect(await stateOf(id)).toBe("approved");

    const [job] = await jobs();
    expect(job!.body).toMatchObject({ kind: "apply", id: "aa01", changeDigest: changeDigest(byHash(patch)) });
    expect(await outcomeOf(answerJob(host.actor, job!.id, { status: "done" }))).toBe("conflict");
    for (let attempt = 0; attempt < 2; attempt++) await claimJob(host.actor, job!.id);
    await host.report([]);
    expect([await stateOf(id), await jobs()]).toEqual(["released", [job]]);
    for (let attempt = 0; attempt < 2; attempt++) await answerJob(host.actor, job!.id, { status: "done" });
    expect(await outcomeOf(claimJob(host.actor, job!.id))).toBe("conflict");
    expect(await eventsOf(id)).toEqual(["proposed", "approved", "claimed", "settled", "read_back"]);
  });

  it("is out of reach of its own agent and of other hosts", async () => {
    const { lead, agent, profileId, id, jobs } = await staged();
    await decide(lead, id, "approve");
    const [other, [job]] = [await newActor("host"), await jobs()];
    const tries = [
      readAction(agent, id),
      cancelAction(agent, id),
      claimAction(agent, id, tool("skill_manage", {})),
      settleAction(agent, id, { status: "ok" }),
      claimJob(other, job!.id),
      answerJob(other, job!.id, { status: "done" }),
      receivePreviews(other, profileId, { previews: [] }),
    ];
    expect(new Set(await Promise.all(tries.map(outcomeOf)))).toEqual(new Set(["not_found"]));
    expect(await outcomeOf(takeJobs(agent, {}))).toBe("forbidden");
    expect([await stateOf(id), await takeJobs(other, { home: job!.home })]).toEqual(["approved", []]);
  });

  it("is not taken until the console has the bytes that it names", async () => {
    const { host, profileId } = await staged();
    const unsent = byHash(previewOf("bb02", SKILL, null, "Never sent.\n"));
    expect(await receivePreviews(host.actor, profileId, { previews: [unsent] })).toEqual({
      wantedContents: [unsent.files[0]!.after],
    });
    expect(await host.actionsFor("bb02")).toEqual([]);
  });

  it("keeps its secrets encrypted, and shows them only to a lead, on the record", async () => {
    const { lead, id } = await staged(previewOf("cc03", SKILL, null, "api_key: example-only-key-123\n"));
    expect((await everythingStored()) + JSON.stringify(await readStagedFiles(lead, id))).not.toContain(
      "example-only-key-123",
    );
    expect(await outcomeOf(revealStagedFiles(await newActor("auditor"), id))).toBe("forbidden");
    expect((await revealStagedFiles(lead, id)).files[0]!.after).toContain("example-only-key-123");
    expect(await eventsOf(id)).toContain("revealed");
  });
});

describe("staged-stale", () => {
  it("a changed preview voids the nonce, and the write stays held with the new diff", async () => {
    const { host, lead, id, jobs } = await staged();
    const nonce = await nonceOf(lead, id);
    await host.report([rebased]);
    await expect(decideAction(lead, id, { decision: "approve", nonce })).rejects.toThrow(
      "review the new diff",
    );
    expect([await stateOf(id), await jobs()]).toEqual(["held", []]);
    expect((await readStagedFiles(lead, id)).files[0]!.before).toContain("Hello.");

    await decide(lead, id, "approve");
    const approval = await db().auditEvent.findFirstOrThrow({
      where: { actionId: id, type: "action.approved" },
      include: { content: true },
    });
    expect(approval.content!.body).toContain("Hello.");
  });

  it("a change after the approval cancels it, and the record is up for review again", async () => {
    const { host, lead, id, jobs } = await staged();
    await decide(lead, id, "approve");
    const [job] = await jobs();
    await host.report([rebased]);
    expect(await outcomeOf(claimJob(host.actor, job!.id))).toBe("conflict");
    const { card, successorId } = await readReview(lead, id);
    expect([card.state, await stateOf(successorId!)]).toEqual(["cancelled", "held"]);
  });

  it("staged-failed-apply: one that the host finds stale is never shown as applied, and cannot be approved again", async () => {
    const { host, lead, id, jobs } = await staged();
    await decide(lead, id, "approve");
    const [job] = await jobs();
    await claimJob(host.actor, job!.id);
    await answerJob(host.actor, job!.id, { status: "stale" });
    await host.report([{ ...patch, status: "stale", cause: "The text is gone.", files: [] }]);
    const [first, second] = await host.actionsFor("aa01");
    expect(await stateOf(first!)).toBe("failed");
    await expect(decide(lead, second!, "approve")).rejects.toThrow("The text is gone.");
  });

  it("a record that was dealt with in Hermes can no longer be approved", async () => {
    const { host, id } = await staged();
    await host.report([]);
    expect(await stateOf(id)).toBe("cancelled");
  });
});

it("rejection has the host remove the record, does not list it again meanwhile, and keeps its content", async () => {
  const { host, lead, id, jobs } = await staged();
  await host.report([rebased]);
  await decide(lead, id, "reject");
  await host.report([patch]);
  const [job] = await jobs();
  expect([job!.body.kind, await host.actionsFor("aa01")]).toEqual(["discard", [id]]);
  await claimJob(host.actor, job!.id);
  await answerJob(host.actor, job!.id, { status: "done" });

  await host.send([Buffer.from("Only a superseded preview named this.")]);
  await db().content.updateMany({ data: { usedAt: new Date(0) } });
  const before = await db().content.count();
  await pruneContents();
  expect(await db().content.count()).toBeLessThan(before);
  expect((await readStagedFiles(lead, id)).files[0]!.after).toContain("1 day");
  expect(await eventsOf(id)).toEqual(["proposed", "rejected", "record_removed"]);
});

it("does not say that it removed a rejected record that was already gone", async () => {
  const { host, lead, id, jobs } = await staged();
  await decide(lead, id, "reject");
  await answerJob(host.actor, (await jobs())[0]!.id, { status: "gone" });
  expect((await readReview(lead, id)).card.discrepancy).toContain("already gone");
  expect(await eventsOf(id)).not.toContain("record_removed");
});

describe("reviewed once", () => {
  const call = (more: object) =>
    tool(
      "skill_manage",
      { action: "patch", name: "callbacks", old_string: "2", new_string: "1" },
      { session: "s-9", ...more },
    );
  const alertsFor = async (id: string) =>
    (await listAlerts(OPERATOR)).filter(({ actionId }) => actionId === id);

  it("a call that will be staged is released, and its record links to the session", async () => {
    const { lead, agent, id } = await staged();
    expect((await proposeAction(agent, call({}))).state).toBe("held");
    const released = await proposeAction(agent, call({ willStage: true }));
    await settleAction(agent, released.id, {
      status: "ok",
      result: '{"success": true, "staged": true, "pending_id": "aa01"}',
    });
    expect((await readReview(lead, id)).stagedBy).toEqual({ actionId: released.id, session: "s-9" });
    expect([released.headline, (await readReview(lead, id)).card.session]).toEqual([
      expect.stringMatching(/^Stage for review: /),
      "s-9",
    ]);
    expect(await alertsFor(released.id)).toEqual([]);
  });

  it("an outcome with no pending_id raises an alert, and no other tool can claim to be staged", async () => {
    const agent = await newActor("agent");
    const { id } = await proposeAction(agent, call({ willStage: true }));
    await settleAction(agent, id, { status: "ok", result: '{"success": true}' });
    expect(await alertsFor(id)).toHaveLength(1);
    expect(
      (await proposeAction(agent, tool("terminal", { command: "rm -r build" }, { willStage: true }))).state,
    ).toBe("held");
  });
});

it("staged-pile-up: a backlog is grouped, raises one digest, and can be rejected in bulk", async () => {
  await db().$executeRaw`UPDATE "Action" SET state = 'cancelled' WHERE kind = 'staged_write'`;
  const [host, lead] = [await newHost(), await newActor("security")];
  const backlog = Array.from({ length: 240 }, (_, index) =>
    previewOf(`r${index}`, `skills/skill-${index % 8}/SKILL.md`, "a\n", `b${index}\n`),
  );
  backlog.push({
    ...previewOf("broken", SKILL, null, null),
    status: "unreadable",
    cause: "It is not JSON.",
    target: "",
    files: [],
  });
  await host.report(backlog);
  expect((await host.report(backlog)).wantedPreviews).toEqual([]);
  expect((await listAlerts(lead)).filter(({ type }) => type === "staged.backlog")).toMatchObject([
    { occurrences: 1, message: expect.stringContaining("241") },
  ]);

  const { groups, pages, counts } = await listStaged(lead);
  expect([pages, counts, groups[1]!.target, groups[1]!.rows.length]).toEqual([
    2,
    { waiting: 241, ready: 240, stuck: 1 },
    "skill-0",
    30,
  ]);
  const writes = groups[1]!.rows;
  await decide(lead, writes[0]!.id, "approve");
  expect(await outcomeOf(rejectWrites(await newActor("approver"), { writes }))).toBe("forbidden");
  expect(await rejectWrites(lead, { writes })).toEqual({ rejected: 29, skipped: 1 });
});
