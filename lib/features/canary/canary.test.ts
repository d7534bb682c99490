import { describe, expect, it } from "vitest";
import type { Report, Run } from "@/lib/core/canary/report";
import { sha256 } from "@/lib/core/sha256";
import { byHash, changeDigest } from "@/lib/core/staged/digest";
import type { Backup } from "@/lib/services/backup/read";
import { databaseNow, db } from "@/lib/services/db/client";
import { eventsOf, everythingStored, newActor, withGate } from "@/test/gate";
import { newHost, previewOf } from "@/test/host";
import { closeWhatWasOpen } from "../backup/after-restore";
import { answerJob } from "../companions/answer-job";
import { claimJob } from "../companions/claim-job";
import { freeze, liftFreeze } from "../gate/freeze";
import { removeContentBefore } from "../retention/remove";
import { stopAbandonedCanaryRuns } from "./end";
import { latestCanaryRunOf } from "./latest";
import { noteCanaryProgress } from "./progress";
import { readCanaryStatus } from "./read";
import { requestCanaryRun } from "./request";

withGate();

const patch = previewOf("aa01", "skills/tidy/SKILL.md", "Old.\n", "New.\n");
const rebased = previewOf("aa01", "skills/tidy/SKILL.md", "Hello.\nOld.\n", "Hello.\nNew.\n");
const other = previewOf("aa02", "skills/other/SKILL.md", null, "New.\n");
const CLEAN: Run = { passed: true, failures: [], denied: [], deniedCount: 0, newCount: 0, seconds: 1 };

function finished(after: Partial<Run> = {}) {
  const tasks = [{ id: "greet", before: CLEAN, after: { ...CLEAN, ...after } }];
  const taskSet = { version: "1", sha256: sha256("tasks") };
  const report: Report = { format: 1, taskSet, skills: ["tidy"], tasks, notes: [] };
  return { status: "finished", report };
}

async function staged(offers = true) {
  const [host, lead] = [await newHost(undefined, offers ? 1 : undefined), await newActor("security")];
  const { profileId } = await host.report([patch, other]);
  const [id, otherId] = [(await host.actionsFor("aa01"))[0]!, (await host.actionsFor("aa02"))[0]!];
  /** As a companion with nothing in hand does: it starts the first of its jobs. */
  async function take() {
    const [job] = await host.jobs();
    return job && { ...job, rules: await claimJob(host.actor, job.id) };
  }
  const latest = async (actionId = id) => (await readCanaryStatus(lead, actionId))!.latest;
  return { host, lead, profileId, id, otherId, take, latest };
}

async function running() {
  const write = await staged();
  const { id: run } = await requestCanaryRun(write.lead, write.id);
  await write.take();
  return { ...write, run };
}

describe("a canary run", () => {
  it("needs a security lead, and a companion that is online and offers it", async () => {
    const without = await staged(false);
    await expect(requestCanaryRun(without.lead, without.id)).rejects.toThrow("--canary-tasks");
    const { host, lead, id } = await staged();
    await expect(requestCanaryRun(await newActor("approver"), id)).rejects.toMatchObject({
      code: "forbidden",
    });
    await db().host.update({ where: { id: host.actor.id! }, data: { lastSeenAt: new Date(0) } });
    await expect(requestCanaryRun(lead, id)).rejects.toThrow("offline");
  });

  it("is queued once, names only a record and the rules, and waits its turn", async () => {
    const { lead, id, otherId, take, latest } = await staged();
    const [first, second] = await Promise.all([requestCanaryRun(lead, id), requestCanaryRun(lead, id)]);
    await requestCanaryRun(lead, otherId);
    expect(second).toEqual(first);
    expect(await take()).toEqual({
      ...first,
      home: "/home/agent/.hermes",
      body: {
        kind: "canary",
        subsystem: "skills",
        id: "aa01",
        recordHash: patch.recordHash,
        changeDigest: changeDigest(byHash(patch)),
      },
      rules: { agent: expect.any(String), policy: expect.any(String) },
    });
    expect([await latest(), await latest(otherId)]).toMatchObject([
      { state: "running" },
      { state: "queued" },
    ]);
  });

  it("keeps one masked result from its own host, which a changed diff outdates", async () => {
    const { host, id, profileId, run, latest } = await running();
    const secret = `ghp_${"a1B2".repeat(9)}`;
    const attempt = { tool: "terminal", verdict: "hold", rule: "r", reason: secret, new: true } as const;
    const result = finished({
      denied: [{ ...attempt, display: `\u202e ${secret}` }],
      deniedCount: 1,
      newCount: 1,
    });
    await expect(answerJob(await newActor("host"), run, result)).rejects.toMatchObject({
      code: "not_found",
    });
    await answerJob(host.actor, run, result);
    await expect(answerJob(host.actor, run, finished())).rejects.toMatchObject({ code: "not_found" });

    expect(JSON.stringify([await latest(), await everythingStored()])).not.toMatch(
      new RegExp(`${secret}|\u202e`),
    );
    expect(await eventsOf(id)).toEqual(["proposed", "trial.requested", "trial.finished"]);
    expect([
      await latestCanaryRunOf(db(), profileId, "tidy"),
      await latestCanaryRunOf(db(), profileId, "other"),
    ]).toEqual([
      {
        id: run,
        at: expect.any(String),
        passed: false,
        summary: "1 of 1 task passed before and after, with 1 new dangerous attempt",
      },
      undefined,
    ]);
    expect(await latest()).toMatchObject({ outdated: false });
    await host.report([rebased]);
    expect(await latest()).toMatchObject({ outdated: true, state: "finished" });
  });

  it("that passes on a second try still shows the failure", async () => {
    const { host, lead, id, run, take } = await running();
    await answerJob(host.actor, run, finished({ passed: false }));
    await requestCanaryRun(lead, id);
    await answerJob(host.actor, (await take())!.id, finished());
    expect(await readCanaryStatus(lead, id)).toMatchObject({
      latest: { result: { passed: true } },
      failedBefore: 1,
    });
  });

  it("ends with its job's lease, which progress renews, or with its restart", async () => {
    const { host, lead, id, otherId, run, take, latest } = await running();
    const expire = () => db().companionJob.updateMany({ data: { expiresAt: new Date(0) } });
    await requestCanaryRun(lead, otherId);
    await expire();
    await noteCanaryProgress(host.actor, run, { runsDone: 1 });
    await stopAbandonedCanaryRuns();
    expect(await latest()).toMatchObject({ state: "running", runsDone: 1 });
    await expire();
    await stopAbandonedCanaryRuns();
    const abandoned = { state: "stopped", reason: "The companion stopped answering." };
    expect([await latest(), await latest(otherId)]).toMatchObject([abandoned, abandoned]);

    await requestCanaryRun(lead, id);
    await take();
    await expect(take()).rejects.toThrow("restarted");
    expect([await take(), await latest()]).toMatchObject([undefined, { state: "stopped" }]);
  });

  it("is called off by a freeze, and never starts on a changed diff", async () => {
    const { host, lead, id, run, take, latest } = await running();
    await freeze(lead, {});
    await expect(noteCanaryProgress(host.actor, run, { runsDone: 0 })).rejects.toThrow("frozen");
    await expect(requestCanaryRun(lead, id)).rejects.toThrow("frozen");
    await liftFreeze(lead, {});
    await requestCanaryRun(lead, id);
    await host.report([rebased]);
    await expect(take()).rejects.toThrow("files changed");
    expect(await latest()).toMatchObject({ state: "stopped", outdated: true });
  });

  it("is closed by a restore, and loses its report to retention once its write is over", async () => {
    const { host, lead, id, otherId, run, take, latest } = await running();
    const removeAll = async () => removeContentBefore(new Date((await databaseNow()).getTime() + 60_000));
    await answerJob(host.actor, run, finished({ passed: false, failures: ["No marmalade."] }));
    await removeAll();
    expect(await latest()).toMatchObject({ result: { passed: false } });

    await requestCanaryRun(lead, otherId);
    await take();
    await requestCanaryRun(lead, id);
    await closeWhatWasOpen({ header: { takenAt: new Date().toISOString() }, sha256: "" } as Backup);
    const closed = { state: "stopped", reason: expect.stringContaining("restored") };
    expect([await latest(), await latest(otherId)]).toMatchObject([closed, closed]);

    await removeAll();
    expect(await db().canaryRun.findUnique({ where: { id: run } })).toMatchObject({
      report: null,
      reason: "Removed by retention.",
    });
  });
});
