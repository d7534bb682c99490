import {
  actionFilterSchema,
  type ActionFilter,
  type HistoryRow,
  type Selection,
} from "@/lib/core/api/history";
import { RAN_STATES } from "@/lib/core/history/decision";
import { searchWords } from "@/lib/core/history/words";
import { requireAbility, type Actor } from "@/lib/services/auth/actor";
import { Prisma } from "@/lib/services/db/generated/client";
import type { Page } from "@/lib/services/db/pages";
import { planAfresh } from "@/lib/services/db/plan-afresh";
import { catchUp, indexNewEvents } from "./catch-up";
import {
  agentNamed,
  allOf,
  during,
  PAGE_SIZE,
  personNamed,
  readFilter,
  requireReadablePerson,
} from "./filtering";
import { pageOfRows, type Found } from "./rows";
import { newest, search, type Wanted } from "./search";
import { traitsOf } from "./traits";

const { sql } = Prisma;

export const MISSED = { state: "expired", deciderKind: null } as const satisfies Prisma.ActionWhereInput;

export const RAN_WITH_NO_PERSON = sql`a."deciderKind" <> 'person' AND a.state = ANY (${RAN_STATES}::"State"[])`;

const SELECTED: Record<Selection, Prisma.Sql> = {
  all: sql`true`,
  held: sql`a.verdict = 'hold'`,
  blocked: sql`a.state = 'blocked'`,
  observed: sql`a.rule = 'observed_hold'`,
  missed: sql`a.state = 'expired' AND a."deciderKind" IS NULL`,
  unattended: RAN_WITH_NO_PERSON,
};

/** Naming the kind lets a page be read in order from its index, which skips all that no person decided. */
const decidedBy = (personId: string): Prisma.Sql => sql`a."deciderKind" = 'person'
  AND EXISTS (SELECT FROM "Decision" WHERE "actionId" = a.id AND "personId" = ${personId}::uuid)`;

async function wantedBy(filter: ActionFilter): Promise<Wanted> {
  const { session, tool, outcome, decider, kind, rule, grant, policy, show = "all" } = filter;
  const [agentId, personId] = [await agentNamed(filter.agent), await personNamed(filter.person)];
  const period = during('a."createdAt"', "a.id", filter);
  const where = allOf([
    SELECTED[show],
    period,
    agentId && sql`a."agentId" = ${agentId}::uuid`,
    personId && decidedBy(personId),
    session && sql`a.session = ${session}`,
    tool && sql`a.tool = ${tool}`,
    outcome && sql`a.state = ${outcome}::"State"`,
    decider && sql`a."deciderKind" = ${decider}::"DeciderKind"`,
    kind && sql`a.kind = ${kind}::"ActionKind"`,
    rule && sql`a.rule = ${rule}`,
    grant && sql`a."grantId" = ${grant}::uuid`,
    policy !== undefined && sql`a."policyVersion" = ${policy}`,
  ]);
  const traits = traitsOf(filter, { agentId, deciderId: personId });
  return { where, period, traits, words: searchWords(filter.q ?? "") };
}

export async function findActions(filter: ActionFilter, size: number): Promise<Page<HistoryRow>> {
  const wanted = await wantedBy(filter);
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

/** Newest first. */
export async function listHistory(actor: Actor, input: unknown = {}): Promise<Page<HistoryRow>> {
  requireAbility(actor, "read");
  const filter = readFilter(actionFilterSchema, input);
  await requireReadablePerson(actor, filter.person);
  return findActions(filter, PAGE_SIZE);
}
