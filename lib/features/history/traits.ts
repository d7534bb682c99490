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

type Values = Partial<Record<(typeof COLUMNS)[number], string | number>>;
type ColumnValue = [name: string, value: string | number];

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

const SELECTED: Partial<Record<Selection, Values>> = {
  held: { verdict: "hold" },
  blocked: { state: "blocked" },
  observed: { rule: "observed_hold" },
  missed: { state: "expired" },
};

/** The values that the filter asks of an action's columns. */
export function valuesOf(filter: ActionFilter, agentId: string | undefined): ColumnValue[] {
  const { tool, outcome, decider, kind, rule, grant, policy, show = "all" } = filter;
  const given: Values = {
    agentId,
    tool,
    state: outcome,
    deciderKind: decider,
    kind,
    rule,
    grantId: grant,
    policyVersion: policy,
  };
  return [given, SELECTED[show] ?? {}]
    .flatMap((values) => Object.entries(values))
    .filter(([, value]) => value !== undefined);
}

/** What every action has that has these values, and that this person decided. */
export function traitsOf(values: ColumnValue[], deciderId: string | undefined): string[] {
  return [...values.map((pair) => pair.join("=")), ...(deciderId ? [`deciderId=${deciderId}`] : [])];
}

/** The traits of so many UTC days, back from that of a moment. */
export function daysUpTo(moment: Date, count: number): number[] {
  const last = Math.floor(moment.getTime() / 1000 / DAY_SECONDS);
  return Array.from({ length: count }, (_, back) => back - last);
}
