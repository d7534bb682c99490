import { z } from "zod";
import type { WireGrant } from "@/lib/core/api/grants";
import { grantWarnings } from "@/lib/core/grants/explain";
import { parseOrRefuse } from "@/lib/core/refusal";
import { requireAbility, type Actor } from "@/lib/services/auth/actor";
import { databaseNow, db } from "@/lib/services/db/client";
import type { Prisma } from "@/lib/services/db/generated/client";
import { findById } from "@/lib/services/db/ids";
import { readCursor, toPage, type Page } from "@/lib/services/db/pages";
import { liveGrants } from "./live";
import { toWireGrant, WITH_AGENT } from "./wire";

const PAGE_SIZE = 50;
const USES_SHOWN = 20;

const filterSchema = z.object({ show: z.enum(["live", "ended"]).nullish(), cursor: z.string().nullish() });

export async function listGrants(actor: Actor, filter: unknown = {}): Promise<Page<WireGrant>> {
  requireAbility(actor, "read");
  const { show, cursor } = parseOrRefuse(filterSchema, filter);
  const [now, live] = [await databaseNow(), (await liveGrants(null)).map(({ id }) => id)];
  const rows = await db().grant.findMany({
    where: {
      id: show === "ended" ? { notIn: live } : { in: live },
      // A cursor names only the time of creation and the id, which a grant has too.
      AND: readCursor(cursor, "lt") as Prisma.GrantWhereInput,
    },
    include: WITH_AGENT,
    orderBy: [{ createdAt: "desc" }, { id: "desc" }],
    take: PAGE_SIZE + 1,
  });
  const { items, next } = toPage(rows, PAGE_SIZE);
  return { items: items.map((grant) => toWireGrant(grant, now)), next };
}

export interface GrantDetail {
  grant: WireGrant;
  warnings: string[];
  /** The latest calls that it released. */
  released: { id: string; headline: string; at: string }[];
}

export async function readGrant(actor: Actor, id: string): Promise<GrantDetail> {
  requireAbility(actor, "read");
  const grant = await findById("grant", id, (where) => db().grant.findUnique({ where, include: WITH_AGENT }));
  const actions = await db().action.findMany({
    where: { grantId: id, createdAt: { gte: grant.createdAt, lte: grant.expiresAt } },
    select: { id: true, headline: true, createdAt: true },
    orderBy: { createdAt: "desc" },
    take: Math.min(USES_SHOWN, grant.uses),
  });
  return {
    grant: toWireGrant(grant, await databaseNow()),
    warnings: grant.sourceId ? [] : grantWarnings(grant),
    released: actions.map(({ createdAt, ...action }) => ({ ...action, at: createdAt.toISOString() })),
  };
}

/** For choosing whom a grant or a report is about. */
export async function listAgentNames(actor: Actor): Promise<{ id: string; name: string }[]> {
  requireAbility(actor, "read");
  return db().agent.findMany({ select: { id: true, name: true }, orderBy: { name: "asc" } });
}
