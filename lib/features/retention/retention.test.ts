import { afterEach, beforeAll, expect, it, vi } from "vitest";
import { verifyReceipt } from "@/lib/core/merkle/receipt";
import { OPERATOR } from "@/lib/services/auth/actor";
import { databaseNow, db } from "@/lib/services/db/client";
import { verifiedEntries, verifierKeys } from "@/test/audit-log";
import { startBrokerage } from "@/test/brokerage";
import { shell } from "@/test/calls";
import { age, everythingStored, withGate } from "@/test/gate";
import { SKILL, workInConsole, writeManyEvents } from "@/test/used-console";
import { verifyNow } from "../audit/check";
import { exportReceipt } from "../audit/receipt";
import { readLogStatus } from "../audit/status";
import { proposeAction } from "../gate/propose";
import { listEvents } from "../history/events";
import { listHistory } from "../history/list";
import { readReceipt } from "../history/receipt";
import { readRollback } from "../history/rollbacks";
import { readReview, readStagedFiles } from "../staged/review";
import { closeWindows } from "../undo/jobs";
import { listVersions, readVersion } from "../versions/read";
import { previewRestore } from "../versions/restore";
import { applyRetention } from "./jobs";
import { removeContentBefore } from "./remove";
import { retentionDays } from "./setting";

withGate();
let used: Awaited<ReturnType<typeof workInConsole>>;

beforeAll(async () => {
  const crm = await startBrokerage();
  used = await workInConsole(crm).finally(crm.stop);
});
afterEach(() => vi.unstubAllEnvs());

/** Events cannot be aged, so the tests move the cut-off. */
async function cutOff() {
  await db().$executeRaw`SELECT pg_sleep(0.005)`;
  return databaseNow();
}

async function stillWhole() {
  const whole = [];
  for (const [name, id] of Object.entries(used.actions))
    if ((await readReceipt(OPERATOR, id)).card.display) whole.push(name);
  return whole.sort();
}

const records = async () => (await listEvents(OPERATOR, { type: "retention" })).items.reverse();

it.each(["0", "-1", "1.5", "30d", "1e3", "36501"])("refuses %s days", (days) => {
  vi.stubEnv("COUNTERSIGN_RETENTION_DAYS", days);
  expect(retentionDays).toThrow("whole number from 1 to 36500");
});

it("removes nothing by default, nor anything within its days", async () => {
  const count = await db().auditContent.count();
  await applyRetention();
  vi.stubEnv("COUNTERSIGN_RETENTION_DAYS", " 1\r");
  await applyRetention();
  expect([await db().auditContent.count(), await records()]).toEqual([count, []]);
});

it("removes old content once, in batches and across replicas, and keeps all that is open or new", async () => {
  await writeManyEvents(1100, "hermes.reported");
  // Until then its undo can be taken back.
  await age(used.actions.undone, 1000);
  await closeWindows();
  const before = await cutOff();
  const fresh = await proposeAction(used.agent, shell("rm -rf /*"));
  const count = await db().auditContent.count();
  await Promise.all([removeContentBefore(before), removeContentBefore(before)]);

  // A rejection still stops repeats.
  expect(await stillWhole()).toEqual(["approved", "held", "rejected", "released", "staged", "undoable"]);
  expect((await readReceipt(OPERATOR, fresh.id)).card.display).toBe("rm -rf /*");
  const removed = (await records()).map(({ details }) => Number(details.events ?? 0));
  expect(removed.reduce((sum, events) => sum + events)).toBe(count - (await db().auditContent.count()));
  expect(Math.max(...removed)).toBeLessThanOrEqual(1000);
  expect(await db().auditContent.count({ where: { event: { type: "policy.saved" } } })).toBe(2);
  // The change outside the console has an alert that nobody has acknowledged.
  expect(await db().auditContent.count({ where: { event: { alert: { isNot: null } } } })).toBeGreaterThan(0);
});

it("leaves no copy to find, and keeps only the files that are current or under review", async () => {
  expect((await listHistory(OPERATOR, { q: "marmalade" })).items).toEqual([]);
  expect(await everythingStored()).not.toMatch(/marmalade|total 0|make release|Fee: 1%/);
  const versions = (await listVersions(OPERATOR, { search: SKILL.path })).items;
  expect(versions).toHaveLength(3);
  expect(await readVersion(OPERATOR, versions.at(-1)!.id)).toBe("expired");
  await expect(previewRestore(OPERATOR, { versionId: versions.at(-1)!.id, side: "after" })).rejects.toThrow(
    "retention period",
  );
  expect((await readStagedFiles(OPERATOR, used.actions.staged)).files).toMatchObject([
    { before: expect.stringContaining("3 ‰") },
  ]);
});

it("says so wherever the content was shown", async () => {
  const { settled, applied, held } = used.actions;
  const lastStep = async (id: string) => (await readReceipt(OPERATOR, id)).steps.at(-1)!.type;
  expect([await lastStep(settled), await lastStep(held)]).toEqual(["retention.applied", "action.proposed"]);
  expect((await readReview(OPERATOR, applied)).steps.at(-1)!.type).toBe("retention.applied");
  expect((await readStagedFiles(OPERATOR, applied)).record).toContain("removed by retention");
  expect(await readRollback(OPERATOR, used.undo)).toMatchObject({
    differences: null,
    removedByRetention: true,
  });
  expect((await listEvents(OPERATOR, { type: "hermes" })).items[0]!.details.content).toBe(
    "Removed by retention",
  );
});

it("comes back for an action once it is no longer needed", async () => {
  await age(used.actions.undoable, 3600);
  await closeWindows();
  await removeContentBefore(await cutOff());
  expect(await stillWhole()).not.toContain("undoable");
});

it("removes old audited sessions in batches, on the record", async () => {
  await db().$executeRaw`
    INSERT INTO "ConductSession" (id, "profileId", session, revision, "activeAt", turns, findings, counts, detail)
    SELECT gen_random_uuid(), gen_random_uuid(), n, '', now() - n * interval '1 day', 1, 0, '{}', '{}'
    FROM generate_series(0, 1200) n`;
  vi.stubEnv("COUNTERSIGN_RETENTION_DAYS", "100");
  await cutOff();
  await applyRetention();
  expect(await db().conductSession.count()).toBe(100);
  expect((await records()).flatMap(({ details }) => details.sessions ?? [])).toEqual(["1000", "101"]);
});

it("breaks no proof, and covers for no other deletion", async () => {
  expect(await verifiedEntries()).toHaveLength(await db().auditEvent.count());
  const receipt = JSON.stringify(await exportReceipt(OPERATOR, used.actions.settled));
  expect(verifyReceipt(receipt, await verifierKeys()).steps[0]).toMatchObject({ contentLeftOut: true });
  await verifyNow(OPERATOR);
  expect(await readLogStatus(OPERATOR)).toMatchObject({ condition: "verified" });

  vi.spyOn(process.stderr, "write").mockReturnValue(true);
  const { id } = await proposeAction(used.agent, shell("ls"));
  await db().auditContent.delete({ where: { eventId: id } });
  await db().retention.updateMany({ data: { before: new Date("2999-01-01") } });
  await verifyNow(OPERATOR);
  expect((await readLogStatus(OPERATOR)).findings).toMatchObject([
    { message: expect.stringContaining("has lost its content") },
  ]);
});
