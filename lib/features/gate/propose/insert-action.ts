import { looseDigest, sealForDispatch } from "@/lib/actions/approved-args";
import type { Routing } from "@/lib/actions/routing";
import { describeCall, type Shown } from "@/lib/actions/shown";
import { startOnly, toStored } from "@/lib/actions/stored-call";
import { undoColumns, type UndoPlan } from "@/lib/actions/undo-plan";
import { toWire, type Wired } from "@/lib/actions/wire";
import type { Proposal, WireAction } from "@/lib/core/api/actions";
import type { Cause } from "@/lib/core/conduct/lapses";
import { FIRST_STATE } from "@/lib/core/gate/lifecycle";
import type { Ruling } from "@/lib/core/gate/order";
import { keepsResult } from "@/lib/core/gate/result";
import { TIMES } from "@/lib/core/limits";
import type { Assessment } from "@/lib/core/risk/types";
import { inertLine } from "@/lib/core/text/inert";
import { eventArgument } from "@/lib/services/audit/record";
import type { AgentActor } from "@/lib/services/auth/actor";
import type { RawSql } from "@/lib/services/db/client";
import { newId } from "@/lib/services/db/ids";
import { sealJson } from "@/lib/services/keys";
import type { VersionedPolicy } from "@/lib/services/policies";

/** A proposal and all that it was judged by. */
export interface Judged extends VersionedPolicy {
  agent: AgentActor;
  proposal: Proposal;
  digest: string;
  idempotencyKey: string | null;
  requestDigest: string | null;
  page: string | undefined;
  assessment: Assessment;
  frozen: boolean;
  isOverRate: boolean;
  isFlooding: boolean;
  stateDigest: string | null;
  memory?: string[];
  lapses?: Cause[];
  undo?: UndoPlan;
  grant?: { id: string; name: string };
  routing?: Routing;
  model?: string;
}

/**
 * Writes the action and its audit event in one statement. Writes nothing, and returns nothing, if the token,
 * the freeze or the policy changed since they were read, or another request took the idempotency key.
 */
export async function insertAction(
  tx: RawSql,
  judged: Judged,
  ruling: Ruling,
): Promise<WireAction | undefined> {
  const { agent, proposal, assessment, digest, version } = judged;
  const { verdict, rule } = ruling;
  const { score } = assessment;
  // This call ends when the write is parked, and must not read as the write being done.
  const headline = rule === "will_stage" ? `Stage for review: ${assessment.headline}` : assessment.headline;
  const id = newId();
  const held = verdict === "hold";
  const holdSeconds = held ? Math.min(judged.policy.holdSeconds, proposal.holdSeconds ?? TIMES.hold) : null;
  const dueSeconds = verdict === "allow" ? TIMES.outcome : holdSeconds;
  const model = !held && rule === "model_review" ? judged.model : undefined;
  const grant = rule === "grant" ? judged.grant : undefined;
  const decider = held ? null : model ? "model" : grant ? "grant" : "rule";
  const toReveal = held && assessment.hidesText ? sealJson(proposal.args, id) : null;
  const sealedArgs = verdict === "allow" ? sealForDispatch(id, proposal) : toReveal;
  const tool = inertLine(proposal.tool);
  const session = inertLine(proposal.session) || null;
  const parentSession = inertLine(proposal.parentSession) ?? null;
  const { undo, memory, stateDigest, routing } = judged;
  const { undoExtent, undoWhy, sealedUndo } = undoColumns(id, undo);
  const whole: Shown = {
    ...describeCall(proposal, assessment, judged.page),
    findings: ruling.findings,
    lapses: judged.lapses?.length ? judged.lapses : undefined,
    memory,
    undo: undo && { extent: undo.extent, why: undo.why, seconds: undo.kept?.seconds },
  };
  // A call that was blocked only because nobody is present may yet get a grant, for which it must be read.
  const isKeptWhole = verdict !== "block" || (rule === "headless_deny" && !judged.isOverRate);
  const shown = isKeptWhole ? whole : startOnly(whole);
  const event = eventArgument({
    id,
    type: "action.proposed",
    actor: agent,
    actionId: id,
    facts: {
      verdict,
      score,
      rule,
      decider,
      policyVersion: version,
      digest,
      state: stateDigest ?? undefined,
      headline,
      grant: grant?.id,
      undo: undo?.extent,
    },
    content: {
      tool,
      session,
      parentSession: parentSession ?? undefined,
      model,
      grant: grant?.name,
      ...routing,
      ...toStored(shown),
    },
    quiet: !held,
  });

  const [times] = await tx.$queryRaw<Pick<Wired, "createdAt" | "expiresAt">[]>`
    WITH inserted AS (
      INSERT INTO "Action" (id, kind, state, verdict, score, rule, headline, tool, "agentId", session, "policyVersion",
        digest, "looseDigest", "idempotencyKey", "requestDigest", subjects, "keepsResult", "sealedArgs",
        "deciderKind", "deciderModel", reason, "retryAfter", "rejectionId", "shownLength", "createdAt", "expiresAt", "dueAt",
        "parentSession", context, "stateDigest", "grantId", "undoExtent", "undoWhy", "sealedUndo", "routedTo", "approverIds")
      SELECT ${id}::uuid, 'tool_call', ${FIRST_STATE[verdict]}::"State", ${verdict}::"Verdict", ${score}::int, ${rule},
        ${headline}, ${tool}, ${agent.id}::uuid, ${session}, "policyVersion",
        ${digest}, ${verdict === "block" ? digest : looseDigest(proposal.args)}, ${judged.idempotencyKey}, ${judged.requestDigest},
        ${held ? assessment.subjects : []}::text[], ${keepsResult(assessment)}::boolean, ${sealedArgs}::bytea,
        ${decider}::"DeciderKind", ${model ?? null}, ${ruling.reason ?? null}, ${ruling.retryAfter ?? null}::int,
        ${ruling.rejectionId ?? null}::uuid, ${JSON.stringify(shown).length}::int, now(),
        now() + make_interval(secs => ${holdSeconds}::float8), now() + make_interval(secs => ${dueSeconds}::float8),
        ${parentSession}, ${proposal.context ?? null}, ${stateDigest}, ${grant?.id ?? null}::uuid,
        ${undoExtent}::"UndoExtent", ${undoWhy}, ${sealedUndo}::bytea, ${routing?.routedTo ?? null}, ${routing?.approverIds ?? []}::uuid[]
      FROM "Instance"
      WHERE "policyVersion" = ${version}
        AND (coalesce("frozenAt", (SELECT "frozenAt" FROM "Agent" WHERE id = ${agent.id}::uuid)) IS NOT NULL) = ${judged.frozen}
        AND EXISTS (SELECT FROM "Token" WHERE id = ${agent.tokenId}::uuid AND "revokedAt" IS NULL)
      ON CONFLICT ("agentId", "idempotencyKey") DO NOTHING
      RETURNING "createdAt", "expiresAt", rule, "rejectionId"
    ), counted AS (
      UPDATE "Action" SET repeats = repeats + 1
      WHERE id = (SELECT "rejectionId" FROM inserted WHERE rule = 'rejected_repeat')
    )
    SELECT "createdAt", "expiresAt", record_event(${event}::jsonb) FROM inserted`;
  if (!times) return undefined;
  const action: Wired = {
    ...times,
    id,
    kind: "tool_call",
    state: FIRST_STATE[verdict],
    verdict,
    score,
    headline,
    tool,
    session,
    undoExtent,
    undoWhy,
    reason: ruling.reason ?? null,
    retryAfter: ruling.retryAfter ?? null,
    deciderKind: decider,
    deciderModel: model ?? null,
    undoUntil: null,
    discrepancy: null,
    agent,
    decider: null,
    grant,
  };
  return toWire(action, shown);
}
