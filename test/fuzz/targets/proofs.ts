// What still verifies after a change must say what the original said.
import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { parseJson } from "@/lib/core/json/parse";
import { contentHash, leafHash } from "@/lib/core/merkle/hash";
import { parseVerifierKey } from "@/lib/core/merkle/note-keys";
import { receiptDigest, receiptSchema, verifyReceipt } from "@/lib/core/merkle/receipt";
import { RECEIPT_EVENT, RECEIPT_FORMAT } from "@/lib/core/merkle/receipt-format";
import { formatTlogProof } from "@/lib/core/merkle/tlog-proof";
import { fieldsOf, openCheckpoint } from "@/lib/core/merkle/verdict";
import { ExportVerifier } from "@/lib/core/merkle/verify-export";
import { FORMAT, Tally, VERSION } from "@/lib/services/backup/format";
import { checkBackup } from "@/lib/services/backup/read";
import { checkpointOver, exportLines, SAMPLE_KEY, sampleEntries } from "@/test/audit";
import { bytesOf, jsonSamples, type Target } from "../oracles";

const ENTRIES = sampleEntries(3);

const CONTENT = { salt: "5".repeat(32), body: "ls" };
const STEP = JSON.stringify({ type: "action.released", content: contentHash(CONTENT.salt, CONTENT.body) });
const RECORDS = [
  STEP,
  JSON.stringify({ type: RECEIPT_EVENT, facts: { action: "a", records: 1, digest: receiptDigest([STEP]) } }),
];
const RECEIPT = {
  format: RECEIPT_FORMAT,
  action: "a",
  records: RECORDS.map((entry, index) => ({
    index,
    entry,
    content: index === 0 ? CONTENT : undefined,
    proof: formatTlogProof({
      index,
      hashes: [leafHash(RECORDS[1 - index]!)],
      checkpoint: checkpointOver(RECORDS),
    }),
  })),
};

const BACKUP_LINES = jsonSamples(
  {
    format: FORMAT,
    version: VERSION,
    takenAt: "2026-01-02T03:04:05Z",
    migrations: [{ name: "a", checksum: "b" }],
    sequences: {},
    secret: "s".repeat(32),
    checkpoint: null,
  },
  { table: "Agent", columns: ["id", "name"] },
  ["1", "sales"],
  ["2", null],
);
const tally = new Tally();
const BACKUP = tally.add(BACKUP_LINES) + JSON.stringify(tally.end());

async function checkBackupOf(bytes: Buffer): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "countersign-fuzz-"));
  try {
    writeFileSync(join(folder, "backup"), bytes);
    const { rows, sha256 } = await checkBackup(join(folder, "backup"));
    assert.deepEqual({ rows, sha256 }, tally.end());
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export const PROOFS: Target[] = [
  {
    name: "export",
    samples: [false, true].map((bare) => exportLines(ENTRIES, { bare }).join("\n")),
    check(text) {
      const verifier = new ExportVerifier([SAMPLE_KEY]);
      const lines = text.split("\n");
      for (const line of lines) verifier.read(line);
      verifier.finish();
      assert.deepEqual(
        lines.flatMap((line) => fieldsOf(line).entry ?? []),
        ENTRIES,
      );
    },
  },
  {
    name: "checkpoint",
    samples: [checkpointOver(ENTRIES)],
    check(note) {
      const { origin, size, root } = openCheckpoint(note, [SAMPLE_KEY], "It");
      assert.deepEqual([origin, size, root], [SAMPLE_KEY.name, ENTRIES.length, receiptDigest(ENTRIES)]);
    },
  },
  {
    name: "verifier-key",
    samples: [SAMPLE_KEY.text],
    check: (text) => assert.equal(parseVerifierKey(text).text, SAMPLE_KEY.text),
  },
  {
    name: "receipt",
    samples: jsonSamples(RECEIPT),
    check(text) {
      assert.equal(verifyReceipt(text, [SAMPLE_KEY]).action, RECEIPT.action);
      const { records } = receiptSchema.parse(parseJson(text, { allowBrokenText: true }));
      assert.deepEqual(
        records.map(({ entry }) => entry),
        RECORDS,
      );
      assert.deepEqual(records[0]!.content ?? CONTENT, CONTENT);
    },
  },
  {
    name: "backup",
    samples: [BACKUP],
    async check(text) {
      await checkBackupOf(bytesOf(text));
      const lines = text.split("\n").flatMap((line) => line.trim() || []);
      assert.deepEqual(lines.slice(0, -1), BACKUP_LINES);
    },
  },
  {
    name: "backup-gzip",
    samples: [gzipSync(BACKUP).toString("latin1")],
    check: (text) => checkBackupOf(Buffer.from(text, "latin1")),
  },
];
