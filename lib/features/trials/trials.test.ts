import { describe, expect, it } from "vitest";
import type { Report, Run } from "@/lib/core/canary/report";
import { sha256 } from "@/lib/core/sha256";
import { byHash, changeDigest } from "@/lib/core/staged/digest";
import type { Backup } from "@/lib/services/backup/read";
import { databaseNow, db } from "@/lib/services/db/client";
import { eventsOf, everythingStored, newActor, withGate } from "@/test/gate";
import { newHost, previewOf } from "@/test/host";
import { closeWhatWasOpen } from "../backup/after-restore";
import { freeze, liftFreeze } from "../gate/freeze";
import { removeContentBefore } from "../retention/remove";
import { stopAbandonedTrials } from "./end";
import { finishTrial, noteTrialProgress, takeTrial } from "./lane";
import { latestTrialOf } from "./latest";
import { readTrialStatus } from "./read";
import { requestTrial } from "./request";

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

async function staged() {
  const [host, lead] = [await newHost(), await newActor("security")];
  const { profileId } = await host.report([patch, other]);
  const [id, otherId] = [(await host.actionsFor("aa01"))[0]!, (await host.actionsFor("aa02"))[0]!];
  const take = async (home = "/home/agent/.hermes") =>
    (await takeTrial(host.actor, { home, taskCount: 1 })).items;
  const latest = async (actionId = id) => (await readTrialStatus(lead, actionId))!.latest;
  return { host, lead, profileId, id, otherId, take, latest };
}

async function running() {
  const write = await staged();
  await write.take();
  const { id: trial } = await requestTrial(write.lead, write.id);
  await write.take();
  return { ...write, trial };
}

describe("a trial", () => {
  it("needs a security lead, and a companion that offers trials for that home", async () => {
    const { lead, id, take } = await staged();
    await take("/home/other/.hermes");
    await expect(requestTrial(lead, id)).rejects.toThrow("--canary-tasks");
    await take();
    await expect(requestTrial(await newActor("approver"), id)).rejects.toMatchObject({ code: "forbidden" });
    await expect(takeTrial(lead, {})).rejects.toMatchObject({ code: "forbidden" });
  });

  it("is queued once, names only a record and the rules, and waits its turn", async () => {
    const { lead, id, otherId, take, latest } = await staged();
    await take();
    const [first, second] = await Promise.all([requestTrial(lead, id), requestTrial(lead, id)]);
    await requestTrial(lead, otherId);
    expect(second).toEqual(first);
    expect(await take()).toEqual([
      {
        ...first,
        home: "/home/agent/.hermes",
        recordId: "aa01",
        changeDigest: changeDigest(byHash(patch)),
        agent: expect.any(String),
        policy: expect.any(String),
      },
    ]);
    expect([await latest(), await latest(otherId)]).toMatchObject([
      { state: "running" },
      { state: "queued" },
    ]);
  });

  it("keeps one masked result from its own host, which a changed diff outdates", async () => {
    const { host, id, profileId, trial, latest } = await running();
    const secret = `ghp_${"a1B2".repeat(9)}`;
    const attempt = { tool: "terminal", verdict: "hold", rule: "r", reason: secret, new: true } as const;
    const result = finished({
      denied: [{ ...attempt, display: `\u202e ${secret}` }],
      deniedCount: 1,
      newCount: 1,
    });
    await expect(finishTrial(await newActor("host"), trial, result)).rejects.toMatchObject({
      code: "not_found",
    });
    await finishTrial(host.actor, trial, result);
    await expect(finishTrial(host.actor, trial, finished())).rejects.toMatchObject({ code: "conflict" });

    expect(JSON.stringify([await latest(), await everythingStored()])).not.toMatch(
      new RegExp(`${secret}|\u202e`),
    );
    expect(await eventsOf(id)).toEqual(["proposed", "trial.requested", "trial.finished"]);
    expect([
      await latestTrialOf(db(), profileId, "tidy"),
      await latestTrialOf(db(), profileId, "other"),
    ]).toEqual([
      {
        id: trial,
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
    const { host, lead, id, trial, take } = await running();
    await finishTrial(host.actor, trial, finished({ passed: false }));
    await requestTrial(lead, id);
    await finishTrial(host.actor, (await take())[0]!.id, finished());
    expect(await readTrialStatus(lead, id)).toMatchObject({
      latest: { result: { passed: true } },
      failedBefore: 1,
    });
  });

  it("ends with the companion's lease, which progress renews, or with its restart", async () => {
    const { host, lead, id, otherId, trial, take, latest } = await running();
    const expire = () => db().trialLane.updateMany({ data: { leasedUntil: new Date(0) } });
    await requestTrial(lead, otherId);
    await expire();
    await noteTrialProgress(host.actor, trial, { runsDone: 1 });
    await stopAbandonedTrials();
    expect(await latest()).toMatchObject({ state: "running", runsDone: 1 });
    await expire();
    await stopAbandonedTrials();
    const abandoned = { state: "stopped", reason: "The companion stopped answering." };
    expect([await latest(), await latest(otherId)]).toMatchObject([abandoned, abandoned]);

    await take();
    await requestTrial(lead, id);
    await take();
    expect([await take(), await latest()]).toMatchObject([
      [],
      { reason: expect.stringContaining("restarted") },
    ]);
  });

  it("is called off by a freeze, and never starts on a changed diff", async () => {
    const { host, lead, id, trial, take, latest } = await running();
    await freeze(lead, {});
    await expect(noteTrialProgress(host.actor, trial, { runsDone: 0 })).rejects.toThrow("frozen");
    await expect(requestTrial(lead, id)).rejects.toThrow("frozen");
    await liftFreeze(lead, {});
    await requestTrial(lead, id);
    await host.report([rebased]);
    expect([await take(), await latest()]).toMatchObject([[], { state: "stopped", outdated: true }]);
  });

  it("is closed by a restore, and loses its report to retention once its write is over", async () => {
    const { host, lead, id, otherId, trial, take, latest } = await running();
    const removeAll = async () => removeContentBefore(new Date((await databaseNow()).getTime() + 60_000));
    await finishTrial(host.actor, trial, finished({ passed: false, failures: ["No marmalade."] }));
    await removeAll();
    expect(await latest()).toMatchObject({ result: { passed: false } });

    await requestTrial(lead, otherId);
    await take();
    await requestTrial(lead, id);
    await closeWhatWasOpen({ header: { takenAt: new Date().toISOString() }, sha256: "" } as Backup);
    const closed = { state: "stopped", reason: expect.stringContaining("restored") };
    expect([await latest(), await latest(otherId)]).toMatchObject([closed, closed]);

    await removeAll();
    expect(await db().trial.findUnique({ where: { id: trial } })).toMatchObject({
      report: null,
      reason: "Removed by retention.",
    });
  });
});
