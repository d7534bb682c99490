import type { z } from "zod";
import type { Cursor, Period } from "@/lib/core/api/history";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { oneLine } from "@/lib/core/text/escape";
import { may, requireAbility, type Actor } from "@/lib/services/auth/actor";
import { db } from "@/lib/services/db/client";
import { Prisma } from "@/lib/services/db/generated/client";
import { isId } from "@/lib/services/db/ids";

export const PAGE_SIZE = 50;

export type Condition = Prisma.Sql | false | "" | undefined;

/** A form sends its empty fields too, and a pasted value often has a space at its end. */
export function readFilter<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const given = Object.entries(input ?? {})
    .map(([name, value]) => [name, typeof value === "string" ? value.trim() : value])
    .filter(([, value]) => value !== "" && value !== undefined);
  return parseOrRefuse(schema, Object.fromEntries(given));
}

export function allOf(conditions: Condition[]): Prisma.Sql {
  return Prisma.join([Prisma.sql`true`, ...conditions.filter((condition) => !!condition)], " AND ");
}

/** The rows of a period that come before a cursor. The two columns are names in our own SQL. */
export function during(
  time: string,
  id: string,
  { from, to, cursor }: Period & { cursor?: Cursor },
): Prisma.Sql {
  const at = Prisma.raw(time);
  return allOf([
    from && Prisma.sql`${at} >= ${from}`,
    to && Prisma.sql`${at} < ${to}`,
    cursor &&
      Prisma.sql`${at} <= ${cursor.at} AND (${at} < ${cursor.at} OR ${Prisma.raw(id)} < ${cursor.id}::uuid)`,
  ]);
}

export async function agentNamed(name: string | undefined): Promise<string | undefined> {
  if (name === undefined) return undefined;
  const agent = await db().agent.findUnique({ where: { name }, select: { id: true } });
  if (!agent) throw new Refusal("invalid", `agent: no agent is named “${oneLine(name, 120)}”.`);
  return agent.id;
}

/** Whoever may not read logins cannot filter by another's, or the answer would tell whose it is. */
async function personNamed(reader: Actor, given: string | undefined): Promise<string | undefined> {
  if (given === undefined) return undefined;
  const lower = given.toLowerCase();
  const where = isId(lower) ? { id: lower } : { login: lower };
  const person = await db().person.findUnique({ where, select: { id: true } });
  if (!isId(lower) && !may(reader, "audit") && person?.id !== reader.id)
    throw new Refusal("invalid", "person: your role can filter by a person's id, or by your own login.");
  if (!person) throw new Refusal("invalid", `person: nobody has the login or id “${oneLine(given, 120)}”.`);
  return person.id;
}

/** The filter of a list that this reader may see, with the ids of the agent and the person that it names. */
export async function readListFilter<Filter extends { agent?: string; person?: string }>(
  reader: Actor,
  schema: z.ZodType<Filter>,
  input: unknown,
): Promise<Filter & { agentId?: string; personId?: string }> {
  requireAbility(reader, "read");
  const filter = readFilter(schema, input);
  const personId = await personNamed(reader, filter.person);
  return { ...filter, personId, agentId: await agentNamed(filter.agent) };
}
