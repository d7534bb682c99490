import { z } from "zod";
import { jsonOrText } from "../json/parse";
import { contentHash, leafHash, type Hash } from "./hash";
import type { VerifierKey } from "./note-keys";
import { provesInclusion } from "./proofs";
import { RECEIPT_EVENT, RECEIPT_FORMAT } from "./receipt-format";
import { parseTlogProof } from "./tlog-proof";
import { GrowingTree } from "./tree";
import { fieldsOf, openCheckpoint, Unproven, type OpenedCheckpoint } from "./verdict";

const recordSchema = z.object({
  index: z.int().nonnegative(),
  entry: z.string().describe("The exact text that was hashed as the leaf."),
  content: z.object({ salt: z.string().length(32), body: z.string() }).optional(),
  proof: z.string().describe("A c2sp.org/tlog-proof@v1, with its checkpoint."),
});

export const receiptSchema = z.object({
  format: z.literal(RECEIPT_FORMAT),
  action: z.string(),
  records: z.array(recordSchema).min(1).describe("The action's records, then the record of this download."),
});

export type ProvenReceipt = z.infer<typeof receiptSchema>;
export type ProvenRecord = z.infer<typeof recordSchema>;

export interface VerifiedReceipt {
  action: string;
  checkpoint: OpenedCheckpoint;
  steps: { index: number; at: string; type: string; contentLeftOut: boolean }[];
}

/** A proof shows that a record is in the log, not that none was left out. So the download's own record keeps this. */
export function receiptDigest(entries: readonly string[]): Hash {
  const tree = new GrowingTree();
  for (const entry of entries) tree.append(leafHash(entry));
  return tree.root();
}

function verifyRecord(
  { index, entry, content, proof }: ProvenRecord,
  keys: readonly VerifierKey[],
): OpenedCheckpoint {
  const parsed = parseTlogProof(proof);
  if (parsed?.index !== index)
    throw new Unproven(`The proof of record ${index} is damaged, or is another record's.`);
  const checkpoint = openCheckpoint(parsed.checkpoint, keys, `The checkpoint of record ${index}`);
  if (!provesInclusion(parsed.hashes, index, leafHash(entry), checkpoint))
    throw new Unproven(`Record ${index} or its proof was edited: they do not lead to the signed root.`);
  if (content && contentHash(content.salt, content.body) !== fieldsOf(entry).content)
    throw new Unproven(`The content of record ${index} was edited: it does not match the hash in the entry.`);
  return checkpoint;
}

/** Throws Unproven. */
export function verifyReceipt(json: string, keys: readonly VerifierKey[]): VerifiedReceipt {
  // Not JSON.parse: a field given twice would show a reader one value while another is checked.
  const parsed = receiptSchema.safeParse(jsonOrText(json));
  if (!parsed.success) throw new Unproven("The receipt is damaged or cut off.");
  const { action, records } = parsed.data;
  const checkpoints = records.map((record) => verifyRecord(record, keys));
  const own = records.slice(0, -1);
  const { type, facts } = fieldsOf(records.at(-1)!.entry);
  const listed = Object(facts) as Record<string, unknown>;
  if (type !== RECEIPT_EVENT)
    throw new Unproven("A record was removed or moved: a receipt ends with the record of its own download.");
  if (listed.action !== action) throw new Unproven("The receipt names another action than its records do.");
  if (listed.digest !== receiptDigest(own.map(({ entry }) => entry)))
    throw new Unproven(
      `A record was removed, added or moved: the receipt was made with ${String(listed.records)}, and has ${own.length}.`,
    );
  const steps = own.map(({ index, entry, content }) => {
    const fields = fieldsOf(entry);
    const contentLeftOut = fields.content !== undefined && !content;
    return { index, at: String(fields.at), type: String(fields.type), contentLeftOut };
  });
  return { action, checkpoint: checkpoints.at(-1)!, steps };
}
