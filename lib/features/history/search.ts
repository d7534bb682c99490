import type { Tx } from "@/lib/services/db/client";
import { Prisma } from "@/lib/services/db/generated/client";
import { allOf, during } from "./filtering";
import { searchLongTexts } from "./long-texts";
import type { Found } from "./rows";
import { daysUpTo, numbered } from "./traits";

const { sql } = Prisma;

/** A search first reads this many pages' worth of the newest actions. */
const NEWEST_PAGES = 20;
/** With more matches than this, walking one value's actions soon fills a page. */
const FEW_MATCHES = 2000;
/** The index gives matches in no order, so it is asked about so many days before it is asked about all. */
const DAYS = [2, 12];

export interface Wanted {
  /** The whole filter but its words. The index only narrows down what is checked against it. */
  where: Prisma.Sql;
  period: Prisma.Sql;
  words: string[];
  traits: string[];
}

export function newest(where: Prisma.Sql, limit: number, columns = sql`a.id, a."createdAt"`): Prisma.Sql {
  return sql`SELECT ${columns} FROM "Action" a WHERE ${where} ORDER BY a."createdAt" DESC, a.id DESC LIMIT ${limit}`;
}

/** The matches in a bounded stretch of the newest actions, and its end unless that settles the page. */
async function amongNewest(
  tx: Tx,
  { where, period, words, traits }: Wanted,
  limit: number,
): Promise<{ found: Found[]; end?: Found }> {
  const stretch = limit * NEWEST_PAGES;
  const hasWords =
    words.length > 0 && sql`(SELECT words @> ${words}::text[] FROM "ActionIndex" WHERE "actionId" = a.id)`;
  // One value has an index in order. Two might never meet, so a stretch of actions with both has no bound.
  const recent = await tx.$queryRaw<(Found & { matches: boolean; last: boolean })[]>`
    SELECT * FROM (
      SELECT id, "createdAt", row_number() OVER () = ${stretch} AS last, ${allOf([where, hasWords])} AS matches
      FROM (${newest(traits.length > 1 ? period : where, stretch, sql`a.*`)}) a
    ) read WHERE matches OR last LIMIT ${limit}`;
  const found = recent.filter(({ matches }) => matches);
  return { found, end: found.length < limit ? recent.find(({ last }) => last) : undefined };
}

/** Sorts the matches in the index, and reads only as many of their actions as the page takes. */
async function fromIndex(
  tx: Tx,
  { where, period, words, traits }: Wanted,
  limit: number,
  days?: number[],
): Promise<Found[]> {
  let matching = sql`SELECT "actionId" AS id, "createdAt" FROM "ActionIndex" WHERE ${allOf([
    words.length > 0 && sql`words @> ${words}::text[]`,
    traits.length > 0 && sql`traits @> ${numbered(traits)}`,
    days && sql`traits && ${days}::int[]`,
  ])}`;
  if (words.length === 0) {
    const few = await tx.$queryRaw<Found[]>`${matching} LIMIT ${FEW_MATCHES}`;
    if (few.length === FEW_MATCHES) return tx.$queryRaw<Found[]>(newest(where, limit));
    const [ids, times] = [few.map(({ id }) => id), few.map(({ createdAt }) => createdAt.toISOString())];
    matching = sql`SELECT * FROM unnest(${ids}::uuid[], ${times}::timestamptz[]) AS few(id, "createdAt")`;
  }
  return tx.$queryRaw<Found[]>`
    SELECT m.* FROM (SELECT * FROM (${matching}) a WHERE ${period} ORDER BY "createdAt" DESC, id DESC OFFSET 0) m,
      LATERAL (SELECT FROM "Action" a WHERE a.id = m.id AND ${where} LIMIT 1) passes
    ORDER BY m."createdAt" DESC, m.id DESC LIMIT ${limit}`;
}

/**
 * What is common fills a page from the newest actions, and what is rare is quick to find in the index. The planner
 * cannot tell which a word or a mix of values is, so this tries the first way and goes on with the second.
 */
async function searchIndex(tx: Tx, wanted: Wanted, limit: number): Promise<Found[]> {
  const { found, end } = await amongNewest(tx, wanted, limit);
  if (!end) return found;
  const older = during('a."createdAt"', "a.id", { cursor: { at: end.createdAt, id: end.id } });
  const rest = { ...wanted, where: allOf([wanted.where, older]), period: allOf([wanted.period, older]) };
  const lacking = limit - found.length;
  // The planner takes values to be independent, and would scan the table for two common ones.
  await tx.$executeRaw`SELECT set_config('enable_seqscan', 'off', true), set_config('max_parallel_workers_per_gather', '0', true)`;
  // Values alone are asked about once: where they match often, their own indexes give the order.
  for (const count of wanted.words.length > 0 ? DAYS : []) {
    const more = await fromIndex(tx, rest, lacking, daysUpTo(end.createdAt, count));
    if (more.length === lacking) return [...found, ...more];
  }
  return [...found, ...(await fromIndex(tx, rest, lacking))];
}

export async function search(tx: Tx, wanted: Wanted, limit: number): Promise<Found[]> {
  const indexed = await searchIndex(tx, wanted, limit);
  if (wanted.words.length === 0) return indexed;
  const long = await searchLongTexts(tx, wanted, limit, indexed[limit - 1]?.createdAt);
  const byId = new Map([...indexed, ...long].map((found) => [found.id, found]));
  return [...byId.values()]
    .sort((a, b) => b.createdAt.getTime() - a.createdAt.getTime() || (a.id < b.id ? 1 : -1))
    .slice(0, limit);
}
