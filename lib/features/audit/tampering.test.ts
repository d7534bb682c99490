import { rmSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, it, vi } from "vitest";
import { parseCheckpoint, signCheckpoint } from "@/lib/core/merkle/checkpoint";
import { logKey } from "@/lib/services/audit/signer";
import { OPERATOR } from "@/lib/services/auth/actor";
import { db } from "@/lib/services/db/client";
import { newId } from "@/lib/services/db/ids";
import { eventAt, pastTheGuards, SAMPLE_KEY } from "@/test/audit";
import { forgetLog, verifiedEntries, withNewLogs, writeEvents } from "@/test/audit-log";
import { outcomeOf } from "@/test/gate";
import { query } from "@/test/postgres";
import { listAlerts } from "../alerts/list";
import { checkSome, verifyNow } from "./check";
import { exportLog } from "./export";
import { listKeys, rotateKey } from "./keys";
import { restartLog } from "./restart";
import { sealEverything, sealQueued } from "./seal";
import { readLogStatus } from "./status";
import { tellWitness } from "./witness";

withNewLogs();

const tamper = (sql: string) => query(process.env.DATABASE_URL!, pastTheGuards(sql));
const inFolder = (name: string) => join(process.env.COUNTERSIGN_DATA!, name);
const editEntry = (index: number) =>
  `UPDATE "AuditEvent" SET entry = replace(entry, 'system', 'person') WHERE id = ${eventAt(index)}`;
const cutAt = (size: number) => `
  DELETE FROM "AuditEvent" WHERE id IN (SELECT "eventId" FROM "AuditLeaf" WHERE index >= ${size});
  DELETE FROM "AuditLeaf" WHERE index >= ${size}; DELETE FROM "AuditCheckpoint" WHERE size > ${size}`;
const forged = newId();

async function found() {
  const { condition, findings } = await readLogStatus(OPERATOR);
  return `${condition}: ${findings.map(({ message }) => message).join(" ")}`;
}

// Checkpoints of 8 and of 21 records.
beforeEach(async () => {
  vi.spyOn(process.stderr, "write").mockReturnValue(true);
  await writeEvents(8 - (await db().auditEvent.count()));
  await sealEverything();
  await writeEvents(13);
  await sealEverything();
});

it.each([
  [
    "content that retention did not remove",
    `DELETE FROM "AuditContent" WHERE "eventId" = ${eventAt(10)}`,
    /^tampered: Record 10 has lost its content, and no record of retention accounts for that.$/,
  ],
  [
    "an edited entry",
    editEntry(5),
    /^tampered: Record 5 no longer matches the hash that was sealed for it.$/,
  ],
  [
    "an entry edited with its leaf",
    `${editEntry(12)}; UPDATE "AuditLeaf" SET hashes = (SELECT sha256('\\x00'::bytea || convert_to(entry, 'UTF8'))
      FROM "AuditEvent" WHERE id = "eventId") WHERE index = 12`,
    /^tampered: Record 12 was not written by a console/,
  ],
  [
    "edited content",
    `UPDATE "AuditContent" SET body = '{}', deflated = NULL WHERE "eventId" = ${eventAt(6)}`,
    /^tampered: Record 6 has content/,
  ],
  [
    "content that no longer inflates",
    `UPDATE "AuditContent" SET body = NULL, deflated = '\\xff' WHERE "eventId" = ${eventAt(6)}`,
    /^tampered: Record 6 has content/,
  ],
  [
    "an edited column",
    `UPDATE "AuditEvent" SET type = 'freeze.lifted' WHERE id = ${eventAt(6)}`,
    /^tampered: Record 6 is filed/,
  ],
  [
    "an edited leaf",
    `UPDATE "AuditLeaf" SET hashes = sha256('x') WHERE index = 2`,
    /^tampered: Record 2 no longer/,
  ],
  [
    "an edited subtree hash",
    `UPDATE "AuditLeaf" SET hashes = substr(hashes, 1, 32) || sha256('x') WHERE index = 5`,
    /^tampered: Record 5 has subtree hashes/,
  ],
  [
    "a removed event",
    `DELETE FROM "AuditEvent" WHERE id = ${eventAt(9)}`,
    /^tampered: Record 9 was removed from the events.$/,
  ],
  [
    "a removed leaf",
    `DELETE FROM "AuditLeaf" WHERE index = 10`,
    /^tampered: Record 10 was removed from the tree/,
  ],
  [
    "an added event",
    `SELECT record_event('${JSON.stringify({ id: forged, type: "freeze.set", entry: JSON.stringify({ id: forged, type: "freeze.set" }) })}')`,
    /^tampered: Record 21 was not written by a console/,
  ],
  [
    "a dropped queue trigger",
    `DROP TRIGGER queue_for_sealing ON "AuditEvent"`,
    /^tampered: The trigger queue_for_sealing on AuditEvent was dropped.* Events were kept from being sealed/,
  ],
  [
    "an added leaf",
    `INSERT INTO "AuditLeaf" VALUES (1, 21, gen_random_uuid(), sha256('x'))`,
    /^stopped: .* 21 records, .* has 22/,
  ],
  [
    "a changed edge of the tree",
    `UPDATE "AuditLeaf" SET hashes = sha256('x') WHERE index = 20`,
    /^stopped: .*signed root/,
  ],
  ["a cut tail", cutAt(8), /^stopped: A checkpoint of 21 records was signed, and the database now has 8/],
  [
    "an emptied tree",
    `TRUNCATE "AuditLeaf", "AuditCheckpoint", "AuditLog"`,
    /^stopped: .*the database has none/,
  ],
])("shows %s, with an alert", async (_name, sql, expected) => {
  await tamper(sql);
  await verifyNow(OPERATOR);
  expect(await found()).toMatch(expected);
  expect(await listAlerts(OPERATOR)).toMatchObject([{ type: "audit.tampering_found" }]);
});

it("finds an edit in the background, reports it once, and remembers it when the rows that say so are deleted", async () => {
  await tamper(editEntry(5));
  await checkSome();
  await verifyNow(OPERATOR);
  expect(await db().auditEvent.count({ where: { type: "audit.tampering_found" } })).toBe(1);
  await tamper(`DELETE FROM "AuditFinding"; DELETE FROM "Alert"`);
  expect(await found()).toMatch(/^tampered: Record 5/);
  await expect(verifiedEntries()).rejects.toThrow("Record 5, on line 6, was edited");
});

it("shows a function that was replaced to record nothing, although no alert can then be raised", async () => {
  await tamper(
    `CREATE OR REPLACE FUNCTION record_event(event jsonb) RETURNS boolean LANGUAGE sql AS 'SELECT true'`,
  );
  await verifyNow(OPERATOR);
  expect(await found()).toBe("tampered: The database function record_event was dropped or replaced.");
});

it("takes an event queued twice for what it is, and not an event removed from the queue", async () => {
  await tamper(`INSERT INTO "AuditPending" SELECT serial + 100, id FROM "AuditEvent"`);
  await verifyNow(OPERATOR);
  expect(await found()).toBe("verified: ");
  await writeEvents(1);
  await tamper(`DELETE FROM "AuditPending"`);
  expect(await verifiedEntries()).toHaveLength(await db().auditEvent.count());
  expect(await found()).toMatch(/^tampered: Events were kept from being sealed/);
});

it("signs nothing on a checkpoint of someone else's, or of a replaced key", async () => {
  await rotateKey(OPERATOR);
  const head = await sealEverything();
  const signers = [
    [{ ...SAMPLE_KEY, name: logKey(1, 2).name, id: logKey(1, 2).id }, "not one that this console signed"],
    [logKey(1, 1), "a key that was already replaced"],
  ] as const;
  for (const [key, message] of signers) {
    await tamper(
      `UPDATE "AuditCheckpoint" SET note = '${signCheckpoint(head, key)}' WHERE size = ${head.size}`,
    );
    await expect(sealEverything()).rejects.toThrow(message);
  }
  expect(await db().auditCheckpoint.count({ where: { size: { gt: head.size } } })).toBe(0);
});

it.each(["data folder", "witness file"])(
  "knows of a cut tail after a restart, from the %s",
  async (source) => {
    if (source === "witness file") {
      process.env.COUNTERSIGN_WITNESS_FILE = inFolder("witness.jsonl");
      await tellWitness("file");
      rmSync(inFolder("audit-checkpoint.json"));
    }
    await tamper(cutAt(8));
    forgetLog();
    await writeEvents(20);
    await sealQueued();
    expect(await db().auditLeaf.count()).toBe(8);
    expect(await outcomeOf(exportLog(OPERATOR))).toBe("conflict");
  },
);

it("leaves to a kept checkpoint a rewrite that no replica can know of, and stops once a witness shows one", async () => {
  const kept = parseCheckpoint((await sealEverything()).note)!;
  const witness = (process.env.COUNTERSIGN_WITNESS_FILE = inFolder("witness.jsonl"));
  await tellWitness("file");
  delete process.env.COUNTERSIGN_WITNESS_FILE;
  await tamper(cutAt(8));
  rmSync(inFolder("audit-checkpoint.json"));
  forgetLog();
  await writeEvents(20);
  expect(await verifiedEntries()).toHaveLength(29);
  await expect(verifiedEntries([kept])).rejects.toThrow("rewritten since the kept checkpoint of 21 records");

  process.env.COUNTERSIGN_WITNESS_FILE = witness;
  await tellWitness("file");
  expect(await found()).toMatch(/^stopped: .* does not begin with those records/);
});

it("goes on after a restore only as a new log, under another name and key", async () => {
  const kept = parseCheckpoint((await sealEverything()).note)!;
  const [oldKey] = await listKeys(OPERATOR);
  expect(await outcomeOf(restartLog(OPERATOR, { reason: "No reason" }))).toBe("conflict");
  await tamper(cutAt(8));
  await writeEvents(2);
  expect(await outcomeOf(restartLog(OPERATOR, { reason: " " }))).toBe("invalid");
  const key = await restartLog(OPERATOR, { reason: "Restored last night's backup" });

  expect((await verifiedEntries()).slice(10).map(({ type }) => type)).toEqual([
    "audit.restarted",
    "audit.exported",
  ]);
  await expect(verifiedEntries([kept])).rejects.toThrow(/is of the log .*\/1, and the export is of .*\/2/);
  await verifyNow(OPERATOR);
  expect(await readLogStatus(OPERATOR)).toMatchObject({ condition: "verified", log: 2, keys: [key, oldKey] });
  await tamper(`DELETE FROM "AuditCheckpoint" WHERE log = 2`);
  expect(await found()).toMatch(/^stopped: .*back at log 1/);
});
