import type { WireAction } from "@/lib/core/api/actions";
import { basisOf } from "@/lib/core/gate/basis";
import { Refusal } from "@/lib/core/refusal";
import type { StoredBody } from "@/lib/services/audit/content";
import { gateDb } from "@/lib/services/db/client";
import type { Action } from "@/lib/services/db/generated/client";
import { isId } from "@/lib/services/db/ids";
import type { NewAction } from "./create";
import { DECISIONS, type NamedDecision } from "./decisions";
import { parseShown, type Shown } from "./shown";
import { labelAsShown, undoStatusOf } from "./undo-label";

export type NamedAction = Action & {
  agent: { name: string };
  decisions: NamedDecision[];
  grant?: { name: string } | null;
};

export const WITH_NAMES = {
  agent: { select: { name: true } },
  decisions: DECISIONS,
  grant: { select: { name: true } },
} as const;

export function noSuchAction(): Refusal {
  return new Refusal("not_found", "There is no such action.");
}

export function toWire(
  action: NewAction & Partial<NamedAction> & Pick<NamedAction, "createdAt" | "agent">,
  { display, findings, undo, scripts }: Pick<Shown, "display" | "findings" | "undo" | "scripts">,
): WireAction {
  const decider = action.decisions?.[0]?.person.name ?? action.grant?.name ?? action.deciderModel ?? null;
  return {
    id: action.id,
    kind: action.kind,
    state: action.state,
    verdict: action.verdict,
    score: action.score,
    findings,
    display,
    expiresAt: action.expiresAt?.toISOString() ?? null,
    undoAsShown: action.kind === "staged_write" ? { extent: "full" } : labelAsShown(action, { undo }),
    undoUntil: action.undoUntil?.toISOString() ?? null,
    undo: undoStatusOf(action),
    reason: action.reason ?? null,
    headline: action.headline,
    scripts,
    tool: action.tool,
    agent: action.agent.name,
    session: action.session ?? null,
    createdAt: action.createdAt.toISOString(),
    decidedBy: action.deciderKind ? { kind: action.deciderKind, name: decider } : null,
    basis: basisOf(action),
    discrepancy: action.discrepancy ?? undefined,
    retryAfter: action.retryAfter ?? undefined,
  };
}

/** An action with what was shown of it, read in one statement and without a lock. */
export interface UnlockedRead {
  action: NamedAction;
  shown: Shown;
  now: Date;
}

export async function readUnlocked(id: string): Promise<UnlockedRead> {
  const [row] = !isId(id)
    ? []
    : await gateDb.$queryRaw<(NamedAction & StoredBody & { now: Date })[]>`
    SELECT a.*, clock_timestamp() AS now,
      (SELECT jsonb_build_object('name', name) FROM "Agent" WHERE id = a."agentId") AS agent,
      ARRAY(SELECT (SELECT jsonb_build_object('personId', id, 'person', jsonb_build_object('name', name)) FROM "Person" WHERE id = "personId")
        FROM "Decision" WHERE "actionId" = a.id ORDER BY at DESC) AS decisions,
      (SELECT jsonb_build_object('name', name) FROM "Grant" WHERE id = a."grantId") AS "grant",
      CASE WHEN kind = 'staged_write' THEN (SELECT shown FROM "StagedWrite" WHERE "actionId" = a.id) ELSE c.body END AS body,
      c.deflated
    FROM "Action" a LEFT JOIN LATERAL (
      SELECT body, deflated FROM "AuditContent" WHERE "eventId" = a.id AND kind <> 'staged_write' LIMIT 1) c ON true
    WHERE id = ${id}::uuid`;
  if (!row) throw noSuchAction();
  return { action: row, shown: parseShown(row), now: row.now };
}

export async function wireAction(id: string): Promise<WireAction> {
  const { action, shown } = await readUnlocked(id);
  return toWire(action, shown);
}
