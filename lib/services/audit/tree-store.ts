import { HASH_BYTES, type Hash } from "@/lib/core/merkle/hash";
import { consistencyPath, provesConsistency, type TreeHead } from "@/lib/core/merkle/proofs";
import { GrowingTree, joinSubtrees, subtreesOf, type LeafRange, type Subtree } from "@/lib/core/merkle/tree";
import type { Tx } from "../db/client";
import type { OwnCheckpoint } from "./signer";

/** Stands in for a hash whose row is gone, so that whatever is built on it fails to verify. */
const MISSING: Hash = Buffer.alloc(HASH_BYTES).toString("base64");

export function packHashes(hashes: readonly Hash[]): Buffer {
  return Buffer.concat(hashes.map((hash) => Buffer.from(hash, "base64")));
}

export function hashAtLevel(packed: Uint8Array | undefined, level: number): Hash {
  const bytes = packed?.subarray(level * HASH_BYTES, (level + 1) * HASH_BYTES);
  return bytes?.length === HASH_BYTES ? Buffer.from(bytes).toString("base64") : MISSING;
}

/** One statement, which reads a row for each subtree. What it returns is the database's word only. */
async function readSubtrees(tx: Tx, log: number, groups: Subtree[][]): Promise<Hash[][]> {
  const indexes = [...new Set(groups.flat().map(({ last }) => last))];
  // With `= ANY`, a plan made while the log was short reads all of it.
  const rows = await tx.$queryRaw<{ index: bigint; hashes: Uint8Array }[]>`
    SELECT leaf.* FROM unnest(${indexes}::bigint[]) AS wanted,
      LATERAL (SELECT index, hashes FROM "AuditLeaf" WHERE log = ${log} AND index = wanted LIMIT 1) leaf`;
  const byIndex = new Map(rows.map(({ index, hashes }) => [Number(index), hashes]));
  return groups.map((group) => group.map(({ last, level }) => hashAtLevel(byIndex.get(last), level)));
}

export async function readProof(tx: Tx, log: number, path: LeafRange[]): Promise<Hash[]> {
  return (await readSubtrees(tx, log, path.map(subtreesOf))).map(joinSubtrees);
}

/** The tree as it was at a size, ready to grow. */
export async function readTree(tx: Tx, log: number, size: number): Promise<GrowingTree> {
  const [edge] = await readSubtrees(tx, log, [subtreesOf([0, size])]);
  return new GrowingTree(size, edge);
}

/** Whether the stored hashes prove that the signed tree begins with the earlier one. */
export async function beginsWith(tx: Tx, head: OwnCheckpoint, earlier: TreeHead): Promise<boolean> {
  if (earlier.size === 0) return true;
  if (earlier.size > head.size) return false;
  const proof = await readProof(tx, head.log, consistencyPath(earlier.size, head.size));
  return provesConsistency(proof, earlier, head);
}

export async function appendLeaves(
  tx: Tx,
  log: number,
  first: number,
  leaves: { eventId: string; hashes: Hash[] }[],
): Promise<void> {
  const ids = leaves.map(({ eventId }) => eventId);
  const packed = leaves.map(({ hashes }) => packHashes(hashes).toString("hex"));
  await tx.$executeRaw`
    INSERT INTO "AuditLeaf" (log, index, "eventId", hashes)
    SELECT ${log}, ${first}::bigint + position - 1, id, decode(hex, 'hex')
    FROM unnest(${ids}::uuid[], ${packed}::text[]) WITH ORDINALITY AS leaf (id, hex, position)`;
}
