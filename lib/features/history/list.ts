import { actionFilterSchema, type ActionFilter, type HistoryRow } from "@/lib/core/api/history";
import { RAN_STATES } from "@/lib/core/history/decision";
import { searchWords } from "@/lib/core/history/words";
import type { Actor } from "@/lib/services/auth/actor";
import { Prisma } from "@/lib/services/db/generated/client";
import type { Page } from "@/lib/services/db/pages";
import { planAfresh } from "@/lib/services/db/plan-afresh";
import { catchUp, indexNewEvents } from "./catch-up";
import { allOf, during, PAGE_SIZE, readListFilter } from "./filtering";
import { pageOfRows, type Found } from "./rows";
import { newest, search, type Wanted } from "./search";
import { traitsOf, valuesOf } from "./traits";

const { sql } = Prisma;

export const MISSED = { state: "expired", deciderKind: null } as const satisfies Prisma.ActionWhereInput;

export const RAN_WITH_NO_PERSON = sql`a."deciderKind" <> 'person' AND a.state = ANY (${RAN_STATES}::"State"[])`;

/** Naming the kind lets a page be read in order from its index, which skips all that no person decided. */
const decidedBy = (personId: string): Prisma.Sql => sql`a."deciderKind" = 'person'
  AND EXISTS (SELECT FROM "Decision" WHERE "actionId" = a.id AND "personId" = ${personId}::uuid)`;

function wantedBy(filter: ActionFilter & { agentId?: string; personId?: string }): Wanted {
  const { agentId, personId, session, show } = filter;
  const period = during('a."createdAt"', "a.id", filter);
  const values = valuesOf(filter, agentId);
  const where = allOf([
    period,
    ...values.map(([column, value]) => sql`a."${Prisma.raw(column)}" = ${value}`),
    show === "missed" && sql`a."deciderKind" IS NULL`,
    show === "unattended" && RAN_WITH_NO_PERSON,
    personId && decidedBy(personId),
    session && sql`a.session = ${session}`,
  ]);
  // A session is short and has its own index. A staged write may also be given one later, with no event.
  const traits = session ? [] : traitsOf(values, personId);
  return { where, period, traits, words: searchWords(filter.q ?? "") };
}

/** Newest first. */
export async function listHistory(
  actor: Actor,
  input?: unknown,
  size = PAGE_SIZE,
): Promise<Page<HistoryRow>> {
  const wanted = wantedBy(await readListFilter(actor, actionFilterSchema, input));
  const limit = size + 1;
  const searched = wanted.words.length > 0;
  if (searched) await catchUp();
  // Only words depend on the index. While it is behind, values are found the slower way.
  const useIndex = searched || (wanted.traits.length > 1 && (await indexNewEvents()));
  const found = await planAfresh((tx) =>
    useIndex ? search(tx, wanted, limit) : tx.$queryRaw<Found[]>(newest(wanted.where, limit)),
  );
  return pageOfRows(found, size);
}
