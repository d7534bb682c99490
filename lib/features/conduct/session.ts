import type { Excerpt, OutlineTurn } from "@/lib/core/api/conduct";
import { type Violation, violation } from "@/lib/core/conduct/types";
import { type Actor, may, requireAbility } from "@/lib/services/auth/actor";
import { db } from "@/lib/services/db/client";
import { findById } from "@/lib/services/db/ids";
import type { SessionRow } from "./overview";
import type { Counts, StoredDetail, StoredText } from "./stored";

export type ShownTurn = OutlineTurn & Partial<Excerpt> & { findings: Violation[] };

export interface ConductSession extends SessionRow {
  /** Findings that are counted, but too early to be among those shown. */
  earlier: number;
  text: "shown" | "not_sent" | "not_for_role";
  outline: ShownTurn[];
}

export async function readConductSession(actor: Actor, id: string): Promise<ConductSession> {
  requireAbility(actor, "read");
  const row = await findById("audited session", id, (where) => db().conductSession.findUnique({ where }));
  const agent = await db().agent.findFirstOrThrow({ where: { profiles: { some: { id: row.profileId } } } });
  const { findings, outline } = row.detail as StoredDetail;
  // Approvers are staff, and these are their colleagues' and customers' conversations.
  const text = !row.text ? "not_sent" : may(actor, "audit") ? "shown" : "not_for_role";
  const excerpts = text === "shown" ? (row.text as StoredText).excerpts : [];
  return {
    id,
    agent: agent.name,
    session: row.session,
    activeAt: row.activeAt.toISOString(),
    turns: row.turns,
    counts: row.counts as Counts,
    earlier: Math.max(0, row.findings - findings.length),
    text,
    outline: outline.map((shown) => ({
      ...excerpts.find(({ turn }) => turn === shown.turn),
      ...shown,
      findings: findings
        .filter(({ turn }) => turn === shown.turn)
        .map(({ rule, turn, reason }) => violation(rule, turn, reason)),
    })),
  };
}
