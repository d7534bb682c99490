import { looseDigest, sealForDispatch } from "@/lib/actions/approved-args";
import { createAction, type NewAction } from "@/lib/actions/create";
import type { Routing } from "@/lib/actions/routing";
import { describeCall, type Shown } from "@/lib/actions/shown";
import { startOnly, toStored } from "@/lib/actions/stored-call";
import { undoColumns, type UndoPlan } from "@/lib/actions/undo-plan";
import { toWire } from "@/lib/actions/wire";
import type { WireAction } from "@/lib/core/api/actions";
import type { Cause } from "@/lib/core/conduct/lapses";
import { FIRST_STATE } from "@/lib/core/gate/lifecycle";
import type { Ruling } from "@/lib/core/gate/order";
import { keepsResult } from "@/lib/core/gate/result";
import { TIMES } from "@/lib/core/limits";
import { merged } from "@/lib/core/merged";
import { inertLine } from "@/lib/core/text/inert";
import type { RawSql } from "@/lib/services/db/client";
import { newId } from "@/lib/services/db/ids";
import { sealJson } from "@/lib/services/keys";
import type { VersionedPolicy } from "@/lib/services/policies";
import { offerFor } from "../../grants/same-kind";
import type { AssessedCall } from "../../grants/spend";
import type { Examination } from "../evidence/examine";
import { targetsIn } from "../evidence/still-holds";
import type { GateState } from "./read-gate-state";
import { stillAsJudged } from "./still-as-judged";

/** A proposal and all that it was judged by. */
export interface Judged extends AssessedCall, Examination, VersionedPolicy {
  idempotencyKey: string | null;
  requestDigest: string | null;
  page: string | undefined;
  gate: GateState;
  memory?: string[];
  lapses?: Cause[];
  undo?: UndoPlan;
  grant?: { id: string; name: string };
  routing?: Routing;
  model?: string;
}

function whatIsShown(judged: Judged, { verdict, rule, findings, grantWanted }: Ruling): Shown {
  const { proposal, assessment, page, lapses, memory, undo, gate } = judged;
  const whole: Shown = merged(merged(describeCall(proposal, assessment, page), judged.forRecord()), {
    targets: verdict === "hold" ? targetsIn(judged.gathered) : undefined,
    sameKind: verdict === "hold" && grantWanted ? offerFor(judged, judged.policy) : undefined,
    findings,
    lapses: lapses?.length ? lapses : undefined,
    memory,
    undo: undo && { extent: undo.extent, why: undo.why, seconds: undo.kept?.seconds },
  });
  // A call that was blocked only because nobody is present may yet get a grant, for which it must be read.
  const isKeptWhole = verdict !== "block" || (rule === "headless_deny" && !gate.overRate);
  return isKeptWhole ? whole : startOnly(whole);
}

/** Makes a judged call an action. Returns nothing if something that it was judged by has changed since. */
export async function recordCall(
  tx: RawSql,
  judged: Judged,
  ruling: Ruling,
): Promise<WireAction | undefined> {
  const { agent, proposal, assessment, digest, undo, routing } = judged;
  const { verdict, rule } = ruling;
  const id = newId();
  const held = verdict === "hold";
  const model = !held && rule === "model_review" ? judged.model : undefined;
  const grant = rule === "grant" ? judged.grant : undefined;
  const shown = whatIsShown(judged, ruling);
  const toReveal = held && assessment.hidesText ? sealJson(proposal.args, id) : null;
  const caller = {
    tool: inertLine(proposal.tool),
    session: inertLine(proposal.session) || null,
    parentSession: inertLine(proposal.parentSession),
  };
  const action: NewAction = {
    id,
    kind: "tool_call",
    state: FIRST_STATE[verdict],
    verdict,
    rule,
    score: assessment.score,
    // This call ends when the write is parked, and must not read as the write being done.
    headline: rule === "will_stage" ? `Stage for review: ${assessment.headline}` : assessment.headline,
    agentId: agent.id,
    context: proposal.context,
    policyVersion: judged.version,
    digest,
    looseDigest: verdict === "block" ? digest : looseDigest(proposal.args),
    stateDigest: judged.stateDigest,
    scriptsDigest: judged.scriptsDigest,
    idempotencyKey: judged.idempotencyKey,
    requestDigest: judged.requestDigest,
    subjects: held ? assessment.subjects : [],
    keepsResult: keepsResult(assessment),
    sealedArgs: verdict === "allow" ? sealForDispatch(id, proposal) : toReveal,
    deciderKind: held ? null : model ? "model" : grant ? "grant" : "rule",
    deciderModel: model,
    grantId: grant?.id,
    reason: ruling.reason,
    retryAfter: ruling.retryAfter,
    rejectionId: ruling.rejectionId,
    shownLength: JSON.stringify(shown).length,
    ...caller,
    ...routing,
    ...undoColumns(id, undo),
  };
  const facts = { grant: grant?.id, undo: undo?.extent };
  const content = merged(caller, { model, grant: grant?.name, ...routing, ...toStored(shown) });
  const event = { actor: agent, facts, content, quiet: !held };
  const holdSeconds = held
    ? Math.min(judged.policy.holdSeconds, proposal.holdSeconds ?? TIMES.hold)
    : undefined;
  const times = await createAction(tx, action, event, {
    holdSeconds,
    dueSeconds: verdict === "allow" ? TIMES.outcome : holdSeconds,
    onlyIf: stillAsJudged(judged),
  });
  return times && toWire(merged(action, { agent, grant, ...times }), shown);
}
