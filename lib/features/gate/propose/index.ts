import { setImmediate as afterSending } from "node:timers/promises";
import { callDigest, requestDigest, stateDigest } from "@/lib/actions/digests";
import { wireAction } from "@/lib/actions/wire";
import { proposalBodySchema, type Proposed, type WireAction } from "@/lib/core/api/actions";
import { judgeConduct, type Conduct } from "@/lib/core/conduct/live";
import { refuseLargeCall } from "@/lib/core/gate/call-size";
import { merged } from "@/lib/core/merged";
import { modeFor } from "@/lib/core/policy";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { inertLine } from "@/lib/core/text/inert";
import { canBeStaged } from "@/lib/profiles/staged-origin";
import { requireAgent, type Actor } from "@/lib/services/auth/actor";
import { badToken } from "@/lib/services/auth/tokens";
import { config } from "@/lib/services/config";
import { db } from "@/lib/services/db/client";
import { likelyPolicy, policyAt } from "@/lib/services/policies";
import { inspectRecord } from "@/lib/services/targets/connector-inspection";
import { noteUnclassified } from "../../policy/unclassified";
import { planUndo } from "../../undo/prepare";
import { currentPage, followPage } from "../browser-page";
import { examine } from "../evidence/examine";
import { assumeGateState } from "./assume-gate-state";
import { memoryMentioning } from "./memory";
import { readGateState } from "./read-gate-state";
import { ruleAndRecord } from "./rule-and-record";

const ATTEMPTS = 6;

export async function proposeAction(
  agent: Actor,
  input: unknown,
  idempotencyKey: string | null = null,
): Promise<Proposed> {
  requireAgent(agent);
  const { conversation, evidence, evidenceFailed, ...proposal } = parseOrRefuse(proposalBodySchema, input);
  const sent = { evidence, evidenceFailed };
  refuseLargeCall(proposal);
  const browser = { agentId: agent.id, session: inertLine(proposal.session), tool: proposal.tool };
  const request = {
    agent,
    proposal,
    idempotencyKey,
    digest: callDigest(agent.id, proposal),
    requestDigest: idempotencyKey && requestDigest(merged(proposal, sent)),
    page: await currentPage(browser),
  };

  let versioned = await likelyPolicy();
  // Each further attempt follows a wrong assumption, or someone else's change between the read and the write.
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const { policy } = versioned;
    const surroundings = { dataFolder: config.dataFolder, page: request.page };
    let examined = await examine(merged(proposal, { agentId: agent.id }), sent, policy, surroundings);
    let { assessment } = examined;
    const conductOf = (): Conduct | undefined =>
      conversation &&
      judgeConduct(conversation, merged(proposal, { isChange: !assessment.readOnly }), policy, agent.name);
    const assumed = attempt === 0 && assumeGateState(proposal.tool, assessment, versioned);
    const [gate, uninspectedConduct] = assumed
      ? [assumed]
      : // The conversation is judged while the database answers.
        await Promise.all([
          readGateState(agent, merged(request, examined), versioned),
          afterSending().then(conductOf),
        ]);
    if (!gate.tokenLive) throw badToken();
    if (gate.earlier) {
      if (gate.earlier.requestDigest !== request.requestDigest) {
        throw new Refusal("key_reused", "This Idempotency-Key was already used with another body.");
      }
      const earlier = await wireAction(gate.earlier.id);
      // A retry means that the first answer was lost, so the call has not started and a freeze must still stop it.
      if (gate.frozen && earlier.state === "released")
        throw new Refusal("conflict", "The console was frozen after this call was released.");
      return answered(earlier, uninspectedConduct);
    }
    if (gate.policyVersion !== versioned.version) {
      versioned = await policyAt(gate.policyVersion);
      continue;
    }

    // A call that is blocked whatever the record holds is not worth a request to a connector.
    const isStopped = gate.frozen || gate.overRate || assessment.blockedBy;
    const inspection = isStopped ? undefined : await inspectRecord(proposal, versioned);
    if (inspection) ({ assessment } = examined = examined.again({ inspected: inspection.inspected }));
    const { companion } = gate;
    const change = { call: proposal, assessment, inspection, companion, seconds: policy.undoSeconds };

    const conduct = inspection ? conductOf() : uninspectedConduct;
    const facts = merged(gate, {
      lapses: conduct?.findings,
      mode: modeFor(policy, agent.name),
      headless: policy.headless,
      context: proposal.context,
      willStage: proposal.willStage && canBeStaged(proposal.tool),
    });
    const recorded = ruleAndRecord(
      merged(request, {
        gate,
        ...versioned,
        ...examined,
        lapses: conduct?.lapses,
        stateDigest: stateDigest(inspection),
        memory:
          inspection && companion ? await memoryMentioning(companion.profileId, inspection.names) : undefined,
        undo: isStopped || assessment.readOnly ? undefined : planUndo(change),
      }),
      facts,
    );
    // A read is never a lapse. Its conversation bears only on the answer, and is judged while the call is written.
    const [action, told] = await Promise.all([recorded, assumed ? afterSending().then(conductOf) : conduct]);
    if (!action) continue;
    if (action.verdict === "allow") await followPage(db(), browser, proposal.args);
    if (assessment.unknownTool && !gate.overRate) noteUnclassified("tool", action.tool);
    if (action.verdict !== "block")
      for (const program of assessment.unfamiliarPrograms ?? []) noteUnclassified("program", program);
    return answered(action, told);
  }
  throw new Refusal(
    "unavailable",
    "The policy or the freeze kept changing while this call was judged. Try again.",
  );
}

function answered(action: WireAction, conduct: Conduct | undefined): Proposed {
  return conduct ? merged(action, { conduct: conduct.answer(action) }) : action;
}
