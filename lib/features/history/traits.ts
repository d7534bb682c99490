import type { ActionFilter, Selection } from "@/lib/core/api/history";
import { DAY_SECONDS } from "@/lib/core/time";
import { Prisma } from "@/lib/services/db/generated/client";

/** The columns of an action that filters compare. Each change to one has an event, which has it indexed again. */
const COLUMNS = [
  "agentId",
  "tool",
  "state",
  "deciderKind",
  "kind",
  "rule",
  "grantId",
  "policyVersion",
  "verdict",
] as const;

type Traits = Partial<Record<(typeof COLUMNS)[number] | "deciderId", string | number>>;

/** A trait is stored as a number. Two may share one, which is harmless, but none shares a day's, which is negative. */
const numberOf = (text: string): string => `hashtext(${text}) & 2147483647`;
const DAY_SQL = `-floor(extract(epoch FROM a."createdAt") / ${DAY_SECONDS})::int`;
const DECIDERS_SQL = `ARRAY(SELECT ${numberOf(`'deciderId=' || "personId"`)} FROM "Decision" WHERE "actionId" = a.id)`;

/** SQL for the traits of the action `a`. */
export const TRAITS_SQL = `array_remove(ARRAY[${DAY_SQL}, ${COLUMNS.map((name) => numberOf(`'${name}=' || a."${name}"::text`)).join(", ")}] || ${DECIDERS_SQL}, NULL)`;

export function numbered(traits: string[]): Prisma.Sql {
  const numbers = traits.map((trait) => Prisma.sql`hashtext(${trait}::text) & 2147483647`);
  return Prisma.sql`ARRAY[${Prisma.join(numbers)}]`;
}

const SELECTED: Partial<Record<Selection, Traits>> = {
  held: { verdict: "hold" },
  blocked: { state: "blocked" },
  observed: { rule: "observed_hold" },
  missed: { state: "expired" },
};

/** What every action that passes the filter has. */
export function traitsOf(filter: ActionFilter, people: Pick<Traits, "agentId" | "deciderId">): string[] {
  const { session, tool, outcome, decider, kind, rule, grant, policy, show = "all" } = filter;
  // A session is short and has its own index. A staged write may also be given one later, with no event.
  if (session) return [];
  const given: Traits = {
    ...people,
    tool,
    state: outcome,
    deciderKind: decider,
    kind,
    rule,
    grantId: grant?.toLowerCase(),
    policyVersion: policy,
  };
  return [given, SELECTED[show] ?? {}]
    .flatMap((traits) => Object.entries(traits))
    .flatMap(([name, value]) => (value === undefined ? [] : [`${name}=${value}`]));
}

/** The traits of so many UTC days, back from that of a moment. */
export function daysUpTo(moment: Date, count: number): number[] {
  const last = Math.floor(moment.getTime() / 1000 / DAY_SECONDS);
  return Array.from({ length: count }, (_, back) => back - last);
}
