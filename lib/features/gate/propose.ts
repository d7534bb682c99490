import { proposalSchema, type Proposal, type WireAction } from "@/lib/core/api/actions";
import { rule, type Facts } from "@/lib/core/gate/order";
import { LIMITS } from "@/lib/core/limits";
import { modeFor } from "@/lib/core/policy";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { assess } from "@/lib/core/risk/assess";
import { requireAgent, type Actor } from "@/lib/services/auth/actor";
import { badToken } from "@/lib/services/auth/tokens";
import { config } from "@/lib/services/config";
import { db, lockByName, transaction } from "@/lib/services/db/client";
import { logFault } from "@/lib/services/log";
import { likelyPolicy, policyAt } from "@/lib/services/policies";
import { askReviewer, configuredReviewer } from "@/lib/services/reviewer";
import { noteUnknownTool } from "../policy/unknown-tools";
import { canBeStaged } from "../staged/origin";
import { currentPage, followPage } from "./browser-page";
import { callDigest, requestDigest } from "./digests";
import { insertAction, type Judged } from "./insert-action";
import { readStanding } from "./read-standing";
import { inertLine } from "./shown";
import { wireAction } from "./wire";

const ATTEMPTS = 6;

export async function proposeAction(
  agent: Actor,
  input: unknown,
  idempotencyKey: string | null = null,
): Promise<WireAction> {
  requireAgent(agent);
  const proposal = parseOrRefuse(proposalSchema, input);
  refuseLongCommand(proposal);
  const browser = { agentId: agent.id, session: inertLine(proposal.session), tool: proposal.tool };
  const request = {
    agent,
    proposal,
    idempotencyKey,
    digest: callDigest(agent.id, proposal),
    requestDigest: idempotencyKey && requestDigest(proposal),
    page: await currentPage(browser),
  };

  let versioned = await likelyPolicy();
  // Each further attempt follows a change made by someone else between the read and the write.
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const { policy } = versioned;
    const assessment = assess(proposal, policy, { dataFolder: config.dataFolder, page: request.page });
    const standing = await readStanding(agent, { ...request, assessment }, versioned);
    if (!standing.tokenLive) throw badToken();
    if (standing.earlier) {
      if (standing.earlier.requestDigest !== request.requestDigest) {
        throw new Refusal("key_reused", "This Idempotency-Key was already used with another body.");
      }
      const earlier = await wireAction(standing.earlier.id);
      // A retry means that the first answer was lost, so the call has not started and a freeze must still stop it.
      if (standing.frozen && earlier.state === "released")
        throw new Refusal("conflict", "The console was frozen after this call was released.");
      return earlier;
    }
    if (standing.policyVersion !== versioned.version) {
      versioned = await policyAt(standing.policyVersion);
      continue;
    }

    const facts = {
      ...standing,
      mode: modeFor(policy, agent.name),
      headless: policy.headless,
      context: proposal.context,
      willStage: proposal.willStage && canBeStaged(proposal.tool),
    };
    const action = await ruleAndRecord(
      { ...request, ...versioned, assessment, frozen: standing.frozen },
      facts,
    );
    if (!action) continue;
    if (action.verdict === "allow") await followPage(db(), browser, proposal.args);
    if (assessment.unknownTool && !standing.overRate) {
      await noteUnknownTool(action.tool).catch((error: unknown) =>
        logFault("Noting an unknown tool failed", error),
      );
    }
    return action;
  }
  throw new Refusal(
    "unavailable",
    "The policy or the freeze kept changing while this call was judged. Try again.",
  );
}

function refuseLongCommand({ tool, args: { command } }: Proposal): void {
  if (
    tool === "terminal" &&
    typeof command === "string" &&
    Buffer.byteLength(command) > LIMITS.commandBytes
  ) {
    throw new Refusal("too_large", "The command is over the limit of 1 MiB.");
  }
}

async function ruleAndRecord(judged: Judged, facts: Facts): Promise<WireAction | undefined> {
  const { assessment, proposal } = judged;
  const ruling = rule(assessment, facts);
  const reviewer = ruling.reviewWanted ? configuredReviewer() : undefined;
  if (reviewer) {
    const review = await askReviewer(reviewer, assessment, inertLine(proposal.cwd));
    return ruleAndRecord({ ...judged, model: reviewer.model }, { ...facts, review });
  }
  return ruling.verdict === "hold" ? recordHold(judged, facts) : insertAction(db(), judged, ruling);
}

/** Holds are rare, so they can queue for an exact count, and wait out a freeze that is under way. */
function recordHold(judged: Judged, facts: Facts): Promise<WireAction | undefined> {
  return transaction(async (tx) => {
    await lockByName(tx, `holds of ${judged.agent.id}`);
    await tx.$executeRaw`SELECT FROM "Instance" FOR SHARE`;
    const [open] = await tx.$queryRaw<[{ count: number; retryAfter: number }]>`
      SELECT count(*)::int AS count, ceil(extract(epoch FROM min("dueAt") - now()))::int AS "retryAfter" FROM "Action"
      WHERE state = 'held' AND "dueAt" > now() AND kind = 'tool_call' AND "agentId" = ${judged.agent.id}::uuid`;
    const reason = `This agent has reached its limit of ${LIMITS.openHolds} actions waiting for a person.`;
    const overHolds = open.count >= LIMITS.openHolds ? { reason, retryAfter: open.retryAfter } : undefined;
    return insertAction(tx, judged, rule(judged.assessment, { ...facts, overHolds }));
  });
}
