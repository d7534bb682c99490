import { z } from "zod";
import type { WireAction } from "@/lib/core/api/actions";
import type { State } from "@/lib/core/gate/lifecycle";
import { parseOrRefuse } from "@/lib/core/refusal";
import { requireAbility, type Actor } from "@/lib/services/auth/actor";
import { db } from "@/lib/services/db/client";
import type { Prisma } from "@/lib/services/db/generated/client";
import { readCursor, toPage, type Page } from "@/lib/services/db/pages";
import { decidedBy, WITH_NAMES } from "../gate/wire";

const PAGE_SIZE = 50;

export const MISSED = { state: "expired", deciderId: null } as const satisfies Prisma.ActionWhereInput;

const SELECTIONS = {
  all: {},
  held: { verdict: "hold" },
  blocked: { state: "blocked" },
  observed: { rule: "observed_hold" },
  missed: MISSED,
} as const satisfies Record<string, Prisma.ActionWhereInput>;

export type Selection = keyof typeof SELECTIONS;

const filterSchema = z.object({
  show: z.enum(Object.keys(SELECTIONS) as Selection[]).catch("all"),
  cursor: z.string().optional(),
  session: z
    .string()
    .max(4096)
    .regex(/^[^\0]*$/)
    .optional(),
});

export interface HistoryRow extends Pick<
  WireAction,
  "id" | "kind" | "discrepancy" | "headline" | "agent" | "tool" | "score" | "createdAt" | "decidedBy"
> {
  state: State;
}

/** Newest first. */
export async function listHistory(actor: Actor, input: unknown = {}): Promise<Page<HistoryRow>> {
  requireAbility(actor, "read");
  const { show, cursor, session } = parseOrRefuse(filterSchema, input);
  const rows = await db().action.findMany({
    where: { session, ...SELECTIONS[show], ...readCursor(cursor, "lt") },
    include: WITH_NAMES,
    orderBy: [{ createdAt: "desc" }, { id: "desc" }],
    take: PAGE_SIZE + 1,
  });
  const { items, next } = toPage(rows, PAGE_SIZE);
  return {
    next,
    items: items.map((action) => ({
      id: action.id,
      kind: action.kind,
      discrepancy: action.discrepancy ?? undefined,
      state: action.state,
      headline: action.headline,
      agent: action.agent.name,
      tool: action.tool,
      score: action.score,
      createdAt: action.createdAt.toISOString(),
      decidedBy: decidedBy(action),
    })),
  };
}
