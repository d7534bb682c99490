import { routeCall } from "@/lib/actions/routing";
import type { WireAction } from "@/lib/core/api/actions";
import { rule, type Facts, type Ruling } from "@/lib/core/gate/order";
import { LIMITS } from "@/lib/core/limits";
import { countsFiles } from "@/lib/core/risk/loss/words";
import { inertLine } from "@/lib/core/text/inert";
import { countOf } from "@/lib/core/text/words";
import { gateDb, lockByName, transaction } from "@/lib/services/db/client";
import { announceHold } from "@/lib/services/outbox";
import { askReviewer, configuredReviewer } from "@/lib/services/reviewer";
import { findGrant, spendGrant } from "../../grants/spend";
import { type Snapshot, survey, takeSnapshot } from "../../undo/prepare";
import { noteWritten } from "../evidence/written-files";
import { countFlood } from "./count-flood";
import { recordCall, type Judged } from "./record-call";

class NotRecorded extends Error {}

/** Gives the verdict and writes the action. Returns nothing if something that it went by changed meanwhile. */
export async function ruleAndRecord(
  judged: Judged,
  facts: Facts,
  taken?: Snapshot,
): Promise<WireAction | undefined> {
  const { assessment, proposal } = judged;
  let ruling = rule(assessment, facts);

  const grant = ruling.grantWanted ? await findGrant(judged) : undefined;
  if (grant) {
    judged = { ...judged, grant };
    facts = { ...facts, grant: grant.name };
    ruling = rule(assessment, facts);
  }
  const reviewer = ruling.reviewWanted ? configuredReviewer() : undefined;
  if (reviewer) {
    judged = { ...judged, model: reviewer.model };
    facts = { ...facts, review: await askReviewer(reviewer, assessment, inertLine(proposal.cwd)) };
    ruling = rule(assessment, facts);
  }

  const counted =
    judged.gate.isFlooding && ruling.verdict === "block" && (await countFlood(judged.agent, ruling));
  if (counted) return counted;
  if (ruling.verdict === "hold") return recordHold(await surveyed(judged), facts);
  // The snapshot comes first: once the action is written, a retry could be told to run it.
  const changesFiles = ruling.verdict === "allow" && ruling.rule !== "will_stage";
  const undo = changesFiles && judged.undo ? (taken ?? (await takeSnapshot(judged.undo))) : undefined;
  if (changesFiles && assessment.needsSnapshot && !undo?.isWhole) {
    const unprotected = judged.again({ noSnapshot: true });
    // It is judged so only once, and the snapshot that it has is not taken again.
    return ruleAndRecord(
      { ...judged, ...unprotected, assessment: { ...unprotected.assessment, needsSnapshot: false } },
      facts,
      undo,
    );
  }
  if (changesFiles && !assessment.readOnly && !judged.isWatched)
    await noteWritten(gateDb, { ...proposal, agentId: judged.agent.id }, assessment);
  return ruling.rule === "grant"
    ? recordGranted({ ...judged, undo }, ruling)
    : recordCall(gateDb, { ...judged, undo }, ruling);
}

async function surveyed(judged: Judged): Promise<Judged> {
  if (!judged.undo) return judged;
  const { filesDeleted: files = 0, ...undo } = await survey(judged.undo);
  // Otherwise a finding would promise a snapshot.
  if (!undo.kept && judged.assessment.findings.some(({ rule }) => rule === "safe_delete"))
    judged = { ...judged, ...judged.again({ noSnapshot: true }) };
  const { assessment } = judged;
  const isCounted = files > 1 && undo.extent === "full" && !countsFiles(assessment.headline);
  const headline = isCounted ? `${assessment.headline} (${countOf(files, "file")})` : assessment.headline;
  return { ...judged, undo, assessment: { ...assessment, headline } };
}

/** A use of the grant is counted if, and only if, the action is written. */
async function recordGranted(judged: Judged, ruling: Ruling): Promise<WireAction | undefined> {
  try {
    return await transaction(async (tx) => {
      const action = (await spendGrant(tx, judged.grant!.id)) && (await recordCall(tx, judged, ruling));
      if (!action) throw new NotRecorded();
      return action;
    });
  } catch (error) {
    if (error instanceof NotRecorded) return undefined;
    throw error;
  }
}

/** Holds are rare, so they can queue for an exact count, and wait out a freeze that is under way. */
function recordHold(judged: Judged, facts: Facts): Promise<WireAction | undefined> {
  return transaction(async (tx) => {
    await lockByName(tx, `holds of ${judged.agent.id}`);
    await tx.$executeRaw`SELECT FROM "Instance", "Agent" a WHERE a.id = ${judged.agent.id}::uuid FOR SHARE`;
    const [open] = await tx.$queryRaw<[{ count: number; retryAfter: number }]>`
      SELECT count(*)::int AS count, ceil(extract(epoch FROM min("dueAt") - now()))::int AS "retryAfter" FROM "Action"
      WHERE state = 'held' AND "dueAt" > now() AND kind = 'tool_call' AND "agentId" = ${judged.agent.id}::uuid`;
    const reason = `This agent has reached its limit of ${LIMITS.openHolds} actions waiting for a person.`;
    const overHolds = open.count >= LIMITS.openHolds ? { reason, retryAfter: open.retryAfter } : undefined;
    const ruling = rule(judged.assessment, { ...facts, overHolds });
    if (ruling.verdict !== "hold") return recordCall(tx, { ...judged, undo: undefined }, ruling);
    const routing = await routeCall(tx, judged.policy, judged.agent.name, judged.proposal.tool);
    const action = await recordCall(tx, { ...judged, routing }, ruling);
    if (action) await announceHold(tx, action.id);
    return action;
  });
}
