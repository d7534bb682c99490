// Indexing each word of a long call would take more room than the call. It gets a Bloom filter instead, which rules
// out nearly every call that lacks a word, and the few that pass are read.
import { hash } from "node:crypto";
import { eachShown, type Shown } from "@/lib/actions/shown";
import { searchWords } from "@/lib/core/history/words";
import type { Tx } from "@/lib/services/db/client";
import { Prisma, type Action } from "@/lib/services/db/generated/client";
import { allOf, during } from "./filtering";
import type { Found } from "./rows";

const { sql } = Prisma;

/** A call up to this long has all its words in the index. */
export const LONGEST_INDEXED = 1000;
/** With a byte for each word, one call in 40 passes wrongly. Stored filters depend on this and on `bitsOf`. */
const BITS_A_WORD = 4;
/** A larger row would be stored out of line, and be slow to scan. */
const MOST_BYTES = 1900;
const READ_AT_ONCE = 200;

export type Searched = Pick<Action, "id" | "kind" | "headline" | "tool" | "reason" | "shownLength">;

export function wordsOf({ headline, tool, reason }: Searched, { findings, display }: Shown): string[] {
  const texts = [headline, tool, reason ?? "", findings.map(({ rule }) => rule).join(" "), display];
  return [...new Set(texts.flatMap(searchWords))];
}

function bitsOf(word: string): number[] {
  const digest = hash("md5", word, "buffer");
  return Array.from({ length: BITS_A_WORD }, (_, index) => digest.readUInt32BE(index * 4) >>> 1);
}

export function filterOf(words: string[]): Buffer<ArrayBuffer> {
  const filter = Buffer.alloc(Math.min(MOST_BYTES, words.length + 1));
  for (const number of words.flatMap(bitsOf)) {
    const bit = number % (filter.length * 8);
    filter[bit >> 3]! |= 1 << (bit & 7);
  }
  return filter;
}

/** The newest long calls that have all the words, no older than `since`. */
export async function searchLongTexts(
  tx: Tx,
  { where, period, words }: { where: Prisma.Sql; period: Prisma.Sql; words: string[] },
  limit: number,
  since: Date | undefined,
): Promise<Found[]> {
  // A few words rule out as much as all of them.
  const bits = words.slice(0, 8).flatMap(bitsOf);
  const passes = bits.map((bit) => sql`get_bit(filter, ${bit}::int % (length(filter) * 8)) = 1`);
  const found: Found[] = [];
  for (let last: Found | undefined; found.length < limit;) {
    const older = during('a."createdAt"', "a.id", { cursor: last && { at: last.createdAt, id: last.id } });
    const likely = allOf([period, older, since && sql`a."createdAt" >= ${since}`, ...passes]);
    const candidates = await tx.$queryRaw<(Searched & Found)[]>`
      SELECT call.* FROM (
        SELECT id, "createdAt" FROM "LongText" a WHERE ${likely} ORDER BY "createdAt" DESC, id DESC OFFSET 0) m,
        LATERAL (SELECT id, "createdAt", kind, headline, tool, reason, "shownLength" FROM "Action" a
          WHERE a.id = m.id AND ${where} LIMIT 1) call
      ORDER BY m."createdAt" DESC, m.id DESC LIMIT ${READ_AT_ONCE}`;
    for await (const [action, shown] of eachShown(candidates, tx)) {
      const has = new Set(wordsOf(action, shown));
      if (words.every((word) => has.has(word)) && found.push(action) === limit) break;
    }
    if (candidates.length < READ_AT_ONCE) break;
    last = candidates.at(-1);
  }
  return found.map(({ id, createdAt }) => ({ id, createdAt }));
}
