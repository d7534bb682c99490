import { beforeAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { wireAction } from "@/lib/actions/wire";
import type { JobKind } from "@/lib/core/api/companion-jobs";
import { UNDO_LIMITS } from "@/lib/core/undo/types";
import { OPERATOR, type Actor } from "@/lib/services/auth/actor";
import { authenticate } from "@/lib/services/auth/tokens";
import { db } from "@/lib/services/db/client";
import { keepListening } from "@/lib/services/db/signals";
import { shell, tool } from "@/test/calls";
import { decide, everythingStored, newActor, outcomeOf, stateOf, withGate } from "@/test/gate";
import { newHost } from "@/test/host";
import { claimAction } from "../gate/claim";
import { proposeAction } from "../gate/propose";
import { settleAction } from "../gate/settle";
import { answerJob } from "../companions/answer-job";
import { takeJobs } from "../companions/take-jobs";
import { createToken } from "../tokens/create";
import { listVersions } from "../versions/read";
import { previewRestore, restoreVersion } from "../versions/restore";
import { readUndoAttempt } from "./read";
import { finishReadBacks } from "./read-back-later";
import { startUndo } from "./start";

withGate();
let person: Actor;
beforeAll(async () => {
  person = await newActor("security");
  const listening = new AbortController();
  void keepListening(listening.signal);
  return () => listening.abort();
});

const HOME = "/home/agent/.hermes";
const COVERED = { status: "done", files: 214 };
const FULL_DISK = { status: "refused", reason: "The disk is full." };
const changed = (item: object) => ({
  status: "done",
  differences: { items: [item], total: 1, conflicts: 0 },
});
const NOTES = { name: "/home/agent/project/notes.txt", before: { summary: "File" }, after: null };
let made = 0;

/** An agent whose host this test answers for, so that it can give each of a companion's answers at will. */
async function agentWithHost(files: Record<string, string> = {}) {
  const { token } = await createToken(OPERATOR, { role: "agent", name: `hosted-${++made}` });
  const host = await newHost(token);
  await host.report([], files);
  async function answer(kind: JobKind, reply: object) {
    const job = await host.answerNext(reply);
    expect(job.body.kind).toBe(kind);
    return job;
  }
  const meanwhile = async <T>(work: Promise<T>, kind: JobKind, reply: object) =>
    (await Promise.all([work, answer(kind, reply)]))[0];
  return { agent: await authenticate(token), host, answer, meanwhile };
}

describe("the label on a card", () => {
  const call = shell("rm -r build");

  it("counts the files, and is whole only if the companion could take a snapshot", async () => {
    const { agent, meanwhile } = await agentWithHost();
    const survey = (reply: object) => meanwhile(proposeAction(agent, call), "survey", reply);
    expect(await survey(COVERED)).toMatchObject({
      undo: { extent: "full" },
      headline: expect.stringContaining("(214 files)"),
    });
    expect((await survey({ ...COVERED, leftOut: "/etc is outside." })).undo).toEqual({
      extent: "partial",
      why: "/etc is outside.",
    });
    expect((await survey(FULL_DISK)).undo).toEqual({ extent: "none", why: "The disk is full." });
  });

  it("says when there is no companion, or it is offline, without waiting for one", async () => {
    expect((await proposeAction(await newActor("agent"), call)).undo?.why).toContain("No host companion");
    const { agent, host } = await agentWithHost();
    await db().host.update({ where: { id: host.actor.id! }, data: { lastSeenAt: new Date(0) } });
    expect((await proposeAction(agent, call)).undo?.why).toContain("offline");
    expect(await db().companionJob.count()).toBe(0);
  });

  it("is kept: an approval shown as undoable is cancelled if the snapshot then fails", async () => {
    const { agent, meanwhile } = await agentWithHost();
    const { id } = await meanwhile(proposeAction(agent, call), "survey", COVERED);
    await decide(person, id, "approve");
    expect(await meanwhile(outcomeOf(claimAction(agent, id, call)), "snapshot", FULL_DISK)).toBe("conflict");
    expect(await stateOf(id)).toBe("cancelled");
  });
});

describe("a call released at once", () => {
  const call = tool("write_file", { path: "notes.txt", content: "new" });

  it("goes on, marked, when the companion stays silent", async () => {
    const { agent } = await agentWithHost();
    const action = await proposeAction(agent, call);
    expect(action).toMatchObject({
      state: "released",
      undo: { extent: "none", why: expect.stringContaining("did not answer") },
    });
  });

  it("has no undo without a read-back", async () => {
    const { agent, meanwhile } = await agentWithHost();
    const { id } = await meanwhile(proposeAction(agent, call), "snapshot", COVERED);
    const settled = await meanwhile(settleAction(agent, id, { status: "ok" }), "read_back", FULL_DISK);
    expect(settled).toMatchObject({ state: "settled", undoUntil: null, undo: { extent: "none" } });
  });

  it("gets its undo when a read-back that the agent could not wait for has ended", async () => {
    const { agent, answer, meanwhile } = await agentWithHost();
    const { id } = await meanwhile(proposeAction(agent, call), "snapshot", COVERED);
    const { waitSeconds } = UNDO_LIMITS;
    onTestFinished(() => void Object.assign(UNDO_LIMITS, { waitSeconds }));
    Object.assign(UNDO_LIMITS, { waitSeconds: 0.1 });
    const ran = { from: "2026-01-02T03:04:05.000+00:00", to: "2026-01-02T03:04:06.000+00:00" };
    expect(await settleAction(agent, id, { status: "ok", ran })).toMatchObject({
      state: "settled",
      undoUntil: null,
      undo: { extent: "none", why: expect.stringContaining("asked again") },
    });
    expect(await outcomeOf(startUndo(person, id))).toBe("conflict");

    await finishReadBacks();
    expect((await answer("read_back", changed(NOTES))).body.endedAt).toBe(ran.to);
    await vi.waitUntil(async () => (await wireAction(id)).undoUntil, { timeout: 10_000 });
    expect((await wireAction(id)).undo).toEqual({ extent: "full" });
    await meanwhile(startUndo(person, id), "restore", { ...changed(NOTES), tracked: [] });
    await vi.waitUntil(async () => (await stateOf(id)) === "undone", { timeout: 10_000 });
  });

  it("tells the host when the call ended, and says what the host leaves alone", async () => {
    const { agent, answer, meanwhile } = await agentWithHost();
    const { id } = await meanwhile(proposeAction(agent, call), "snapshot", COVERED);
    const ran = { from: "2026-01-02T03:04:05.000+00:00", to: "2026-01-02T03:04:06.000+00:00" };
    const [settled, { body }] = await Promise.all([
      settleAction(agent, id, { status: "ok", ran }),
      answer("read_back", { ...changed(NOTES), leftOut: "An undo leaves b." }),
    ]);
    expect([body.endedAt, settled.undo]).toEqual([ran.to, { extent: "partial", why: "An undo leaves b." }]);
  });

  it("raises an alert when its undo stops half way, and does not call that not undone", async () => {
    const { agent, answer, meanwhile } = await agentWithHost();
    const { id } = await meanwhile(proposeAction(agent, call), "snapshot", COVERED);
    await meanwhile(settleAction(agent, id, { status: "ok" }), "read_back", changed(NOTES));
    const undoId = await startUndo(person, id);
    await answer("restore", { status: "unknown", reason: "It had already changed notes.txt." });
    await vi.waitUntil(async () => (await stateOf(id)) === "settled", { timeout: 20_000 });
    expect((await readUndoAttempt(person, undoId)).reason).toMatch(
      /^The undo may have stopped half way.*notes/,
    );
    expect(await db().alert.count({ where: { message: { contains: "half way" } } })).toBe(1);
  });

  it("is restored by its own host only, whose account is masked", async () => {
    const { agent, host, answer, meanwhile } = await agentWithHost();
    const { id } = await meanwhile(proposeAction(agent, call), "snapshot", COVERED);
    await meanwhile(settleAction(agent, id, { status: "ok" }), "read_back", changed(NOTES));
    const undoId = await startUndo(person, id);
    await host.jobs(20);
    const stranger = await newActor("host");
    expect(await takeJobs(stranger, { home: HOME })).toEqual([]);
    const secret = `ghp_${"a1B2".repeat(9)}`;
    const restored = {
      ...changed({ ...NOTES, before: { summary: "File", text: `token: ${secret}` } }),
      tracked: [],
      setAside: { folder: `${HOME}/countersign-host/undone/${undoId}`, days: 7 },
    };
    expect(await outcomeOf(answerJob(stranger, undoId, restored))).toBe("not_found");

    await answer("restore", restored);
    await vi.waitUntil(async () => (await stateOf(id)) === "undone", { timeout: 20_000 });
    expect((await readUndoAttempt(person, undoId)).differences?.items[0]?.before?.text).toMatch(/^token: /);
    expect((await readUndoAttempt(person, undoId)).reason).toContain(
      `7 days on the agent's machine, in ${restored.setAside.folder}`,
    );
    expect(await everythingStored()).not.toContain(secret);
  });
});

describe("an older version", () => {
  const SKILL = "skills/fees/SKILL.md";

  it("is restored by a security lead, only over the file that was shown, as a change of its own", async () => {
    const { host, answer } = await agentWithHost({ [SKILL]: "2%\n" });
    await host.report([], { [SKILL]: "3%\n" });
    const choice = {
      versionId: (await listVersions(person, { search: SKILL })).items[0]!.id,
      side: "before",
    };
    const shown = await previewRestore(person, choice);
    expect(shown.files[0]).toMatchObject({ before: "3%\n", after: "2%\n" });
    expect(await outcomeOf(restoreVersion(await newActor("approver"), { ...choice, ...shown }))).toBe(
      "forbidden",
    );

    await host.report([], { [SKILL]: "4%\n" });
    await expect(restoreVersion(person, { ...choice, ...shown })).rejects.toThrow(
      "changed after it was shown",
    );
    const again = { ...choice, ...(await previewRestore(person, choice)) };
    const id = await restoreVersion(person, again);
    await expect(restoreVersion(person, again)).rejects.toThrow("still waiting for the host");
    expect(await stateOf(id)).toBe("approved");

    const { body } = await answer("write", { status: "done", kept: changed(NOTES) });
    expect(body).toMatchObject({ files: [{ path: SKILL, content: btoa("2%\n") }] });
    await host.report([], { [SKILL]: "2%\n" });
    expect((await listVersions(person, { search: SKILL })).items[0]).toMatchObject({
      source: "console",
      actionId: id,
    });
    expect(await db().action.findUnique({ where: { id } })).toMatchObject({
      kind: "console_change",
      state: "settled",
      undoUntil: expect.any(Date),
    });
    expect(await outcomeOf(startUndo(await newActor("approver"), id))).toBe("forbidden");
  });
});
