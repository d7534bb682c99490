import { contentHash, leafHash } from "@/lib/core/merkle/hash";
import type { LeafRange } from "@/lib/core/merkle/tree";
import { fieldsOf } from "@/lib/core/merkle/verdict";
import { bodyOf } from "@/lib/services/audit/content";
import type { Entry } from "@/lib/services/audit/events";
import { isMarked } from "@/lib/services/audit/mark";
import { loadRetention, type RetentionTest } from "@/lib/services/audit/retention-record";
import type { OwnCheckpoint } from "@/lib/services/audit/signer";
import { beginsWith, hashAtLevel, packHashes, readTree } from "@/lib/services/audit/tree-store";
import { db } from "@/lib/services/db/client";
import type { Finding } from "./findings";
import { inheritanceMark } from "./seal";

const FAULTS = {
  removed: "was removed from the events.",
  edited: "no longer matches the hash that was sealed for it.",
  relabelled: "is filed under another id, time, type or action than its entry says.",
  content: "has content that does not match the hash in its entry.",
  emptied: "has lost its content, and no record of retention accounts for that.",
  forged: "was not written by a console, or was changed before it was sealed.",
  hashes: "has subtree hashes that do not follow from the records.",
  leaf: "was removed from the tree.",
};

type Fault = keyof typeof FAULTS;

interface StoredRecord {
  index: bigint;
  hashes: Uint8Array;
  eventId: string;
  entry: string | null;
  mark: string | null;
  at: Date | null;
  type: string | null;
  actionId: string | null;
  contentHash: string | null;
  salt: string | null;
  /** Null too if it is large. */
  deflated: Uint8Array | null;
  isDeflated: boolean | null;
}

/** Larger content is read a record at a time. */
const LARGEST_IN_PAGE = 16_384;

async function hashOfDeflated({ eventId, salt, deflated }: StoredRecord): Promise<string | null> {
  const stored = deflated
    ? { deflated, body: null }
    : await db().auditContent.findUnique({ where: { eventId } });
  try {
    return stored && contentHash(salt!, bodyOf(stored)!);
  } catch {
    return "unreadable";
  }
}

function faultOf(record: StoredRecord, inherited: boolean, retired: RetentionTest): Fault | undefined {
  const { entry } = record;
  if (entry === null) return "removed";
  if (leafHash(entry) !== hashAtLevel(record.hashes, 0)) return "edited";
  if (!inherited && !isMarked(entry, record.mark)) return "forged";
  const { id, at, type, action = null, content } = fieldsOf(entry);
  if (record.contentHash !== null && record.contentHash !== content) return "content";
  const filedRight =
    id === record.eventId && at === record.at?.toJSON() && type === record.type && action === record.actionId;
  if (!filedRight) return "relabelled";
  const lost = content !== undefined && record.contentHash === null;
  return lost && !inherited && !retired(JSON.parse(entry) as Entry) ? "emptied" : undefined;
}

async function inheritedCount(log: number): Promise<number> {
  const row = await db().auditLog.findUnique({ where: { number: log } });
  const count = Number(row?.inherited);
  return row?.mark === inheritanceMark(log, count) ? count : 0;
}

/** Checks some records against the signed head. It relies on no earlier check, so any range can come first. */
export async function checkRecords(head: OwnCheckpoint, [start, end]: LeafRange): Promise<Finding[]> {
  const { log } = head;
  // Content can be megabytes a record, so text is hashed where it lies.
  const records = await db().$queryRaw<StoredRecord[]>`
    SELECT l.index, l.hashes, l."eventId", e.entry, e.mark, e.at, e.type, e."actionId",
      encode(sha256(convert_to(salt || body, 'UTF8')), 'hex') AS "contentHash", salt, c.deflated IS NOT NULL AS "isDeflated",
      CASE WHEN octet_length(c.deflated) <= ${LARGEST_IN_PAGE} THEN c.deflated END AS deflated
    FROM "AuditLeaf" l LEFT JOIN LATERAL (SELECT * FROM "AuditEvent" WHERE id = l."eventId" LIMIT 1) e ON true
      LEFT JOIN LATERAL (SELECT * FROM "AuditContent" WHERE "eventId" = l."eventId" LIMIT 1) c ON true
    WHERE l.log = ${log} AND l.index >= ${start} AND l.index < ${end} ORDER BY l.index`;
  for (const record of records) if (record.isDeflated) record.contentHash = await hashOfDeflated(record);
  const byIndex = new Map(records.map((record) => [Number(record.index), record]));
  const [tree, inherited] = [await readTree(db(), log, start), await inheritedCount(log)];
  const retired = await loadRetention();
  const faults = new Map<number, Fault>();
  for (let index = start; index < end; index++) {
    const record = byIndex.get(index);
    let fault = record ? faultOf(record, index < inherited, retired) : "leaf";
    const hashesHold = packHashes(tree.append(hashAtLevel(record?.hashes, 0))).equals(
      record?.hashes ?? Buffer.of(),
    );
    // One wrong hash spoils all above it, which would bury the cause.
    if (!hashesHold && faults.size === 0) fault ??= "hashes";
    if (fault) faults.set(index, fault);
  }
  const findings = [...faults].map(([index, fault]) => ({
    key: `${fault}:${index}`,
    message: `Record ${index} ${FAULTS[fault]}`,
  }));
  if (faults.size > 0 || (await beginsWith(db(), head, { size: end, root: tree.root() }))) return findings;
  const message = `The hashes stored for records ${start} to ${end - 1} do not lead to the signed root.`;
  return [...findings, { key: "tree", message }];
}
