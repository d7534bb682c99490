import { sealForDispatch } from "@/lib/actions/approved-args";
import { callDigest, stateDigest } from "@/lib/actions/digests";
import type { Shown } from "@/lib/actions/shown";
import { move, withOwnAction, type Locked } from "@/lib/actions/transition";
import { labelAsShown } from "@/lib/actions/undo-label";
import { undoPlanOf, undoColumns, type UndoPlan } from "@/lib/actions/undo-plan";
import { readUnlocked, wireAction, type UnlockedRead } from "@/lib/actions/wire";
import { claimSchema, type WireAction } from "@/lib/core/api/actions";
import type { SentEvidence } from "@/lib/core/evidence/sent";
import { refuseLargeCall } from "@/lib/core/gate/call-size";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import type { UndoLabel } from "@/lib/core/undo/types";
import { requireAgent, SYSTEM, type Actor } from "@/lib/services/auth/actor";
import { config } from "@/lib/services/config";
import type { Action } from "@/lib/services/db/generated/client";
import { policyAt } from "@/lib/services/policies";
import { inspectRecord } from "@/lib/services/targets/connector-inspection";
import { planAgain, takeSnapshot } from "../undo/prepare";
import { currentPage, followPage } from "./browser-page";
import { type Examination, examine } from "./evidence/examine";
import { whatChanged } from "./evidence/still-holds";
import { type AgentCall, noteWritten } from "./evidence/written-files";
import { freezeOf } from "./freeze";

/** Spends an approval. Returning, and only returning, means that the agent may run the call. */
export async function claimAction(
  agent: Actor,
  id: string,
  input: unknown,
  idempotencyKey: string | null = null,
): Promise<WireAction> {
  requireAgent(agent);
  const { evidence, evidenceFailed, ...given } = parseOrRefuse(claimSchema, input);
  refuseLargeCall(given);
  const seen = await readUnlocked(id);
  // A claim need not repeat the backend. An adapter whose backend can change during a hold does.
  const claim = { ...given, ...asProposed(seen), backend: given.backend ?? seen.shown.backend };
  const digest = callDigest(agent.id, claim);
  const isApproved = seen.action.state === "approved" && seen.action.digest === digest;
  const readied = isApproved && (await examineAndReady(seen, claim, { evidence, evidenceFailed }));

  await withOwnAction(agent, id, async (locked) => {
    const { tx, action } = locked;
    const { policyVersion } = await tx.instance.findFirstOrThrow();
    const freeze = await freezeOf(tx, agent.id);
    const isRetry = idempotencyKey !== null && action.claimKey === idempotencyKey && action.digest === digest;
    if (isRetry && action.state === "released" && !freeze) return;
    if (action.state !== "approved") return notClaimable(action);

    if (action.digest !== digest) {
      await move(locked, "cancelled", {
        actor: agent,
        reason: "The call, its directory or its backend changed after it was approved, so nothing ran.",
        alert: {
          key: `changed claim ${id}`,
          message: `${agent.name} tried to run something other than what was approved.`,
        },
      });
      return notClaimable(locked.action);
    }
    // It was still held when its target would have been readied.
    if (!readied) return notClaimable({ ...action, state: "held" });
    const obstacle =
      freeze ??
      (await forbiddenSince(locked, seen.shown, readied.examined, policyVersion)) ??
      readied.obstacle;
    if (obstacle) {
      await move(locked, "cancelled", { actor: SYSTEM, reason: `${obstacle} Nothing ran.` });
      return notClaimable(locked.action);
    }
    const set = {
      claimKey: idempotencyKey,
      sealedArgs: sealForDispatch(id, claim),
      ...(readied.undo && undoColumns(id, readied.undo)),
    };
    await move(locked, "claimed", { actor: agent, set, facts: { digest } });
    await followPage(tx, action, claim.args);
    if (!readied.examined.isWatched) await noteWritten(tx, claim, readied.examined.assessment);
  });
  return wireAction(id);
}

/** What a claim does not repeat. */
function asProposed({ action, shown }: UnlockedRead): Omit<AgentCall, "tool" | "args"> {
  const { agentId, session, parentSession } = action;
  const { home, agentHome, context } = shown;
  return {
    agentId,
    session: session ?? undefined,
    parentSession: parentSession ?? undefined,
    home,
    agentHome,
    companionFolder: shown.companionFolder,
    context,
  };
}

interface Readied {
  obstacle?: string;
  undo?: UndoPlan;
}

/** Judges the call again, by what is on the agent's disk now, and readies its target if nothing has changed. */
async function examineAndReady(
  seen: UnlockedRead,
  claim: AgentCall,
  sent: SentEvidence,
): Promise<Readied & { examined: Examination }> {
  const { action, shown } = seen;
  const { policy } = await policyAt(action.policyVersion);
  const examined = await examine(claim, sent, policy, { dataFolder: config.dataFolder, page: shown.page });
  const obstacle = whatChanged(action, shown, sent, examined);
  return { examined, ...(obstacle ? { obstacle } : await readyTarget(seen, claim)) };
}

/** Inspects the record again and takes the snapshot. Both wait on another machine, so they come before the lock. */
async function readyTarget({ action, shown }: UnlockedRead, claim: AgentCall): Promise<Readied> {
  if (action.stateDigest !== null) {
    const now = stateDigest(await inspectRecord(claim, await policyAt(action.policyVersion)));
    if (now === null)
      return { obstacle: "The record could not be read again, so the approval does not hold." };
    if (now !== action.stateDigest)
      return { obstacle: "The record changed after it was shown, so the approval does not hold." };
  }
  const planned = undoPlanOf(action);
  if (!planned.kept && !planned.draft) return {};
  // Also where the label said that there would be no undo, since one may be had by now.
  const undo = await takeSnapshot(planned.draft ? await planAgain(action.agentId, planned.draft) : planned);
  if (keepsPromise(undo, labelAsShown(action, shown) ?? planned, planned.draft)) return { undo };
  return {
    obstacle: `It was approved as something that could be undone, and that no longer holds. ${undo.why}`,
  };
}

function keepsPromise(taken: UndoLabel, promised: UndoLabel, draft: UndoLabel | undefined): boolean {
  if (promised.extent === "none" || taken.extent === "full") return true;
  if (taken.extent !== promised.extent) return false;
  // A script is partly undoable at best, so only the reason shows that the companion now leaves something out.
  return !draft || promised.why !== draft.why || taken.why === draft.why;
}

/** No approval outlasts a new deny rule, or the browser moving onto a boundary's page. */
async function forbiddenSince(
  { tx, action }: Locked,
  { page: pageShown }: Shown,
  examined: Examination,
  policyVersion: number,
): Promise<string | undefined> {
  const page = await currentPage(action, tx);
  if (page !== pageShown) return "The browser moved to another site after this was proposed.";
  if (policyVersion === action.policyVersion) return undefined;
  const { policy } = await policyAt(policyVersion, tx);
  const { blockedBy } = examined.again({}, policy).assessment;
  return blockedBy && `The policy changed and now forbids this. ${blockedBy.reason}`;
}

function notClaimable({ state, reason, verdict }: Action): Refusal {
  const refuse = (message: string): Refusal => new Refusal("conflict", message, { state });
  if (verdict !== "hold")
    return refuse("This action never waited for a person, so it has no approval to claim.");
  if (state === "held") return refuse("Nobody has approved this yet.");
  if (state === "rejected") return refuse("This action was rejected.");
  if ((state === "expired" || state === "cancelled") && reason) return refuse(reason);
  return refuse("This approval has already been used.");
}
