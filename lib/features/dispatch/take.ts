import { stateDigest } from "@/lib/actions/digests";
import { type Locked, move, withOwnAction } from "@/lib/actions/transition";
import { notUndoable } from "@/lib/actions/undo-plan";
import { distanceFrom } from "@/lib/core/connectors/arguments";
import { type ExpectedEffect, expectedEffect } from "@/lib/core/connectors/effect";
import { canBeDispatched } from "@/lib/core/connectors/names";
import type { ConnectorRequest } from "@/lib/core/connectors/types";
import { withMarkedNumbers, withoutMarks } from "@/lib/core/json/numbers";
import { TIMES } from "@/lib/core/limits";
import { entryFor } from "@/lib/core/policy";
import { assess } from "@/lib/core/risk/assess";
import type { Call, ToolArgs } from "@/lib/core/risk/types";
import { secondsAfter } from "@/lib/core/time";
import { recordEvent } from "@/lib/services/audit/record";
import { SYSTEM, type AgentActor } from "@/lib/services/auth/actor";
import { config } from "@/lib/services/config";
import { db } from "@/lib/services/db/client";
import type { Action } from "@/lib/services/db/generated/client";
import { sealJson, unsealJson } from "@/lib/services/keys";
import { currentPolicy, policyAt } from "@/lib/services/policies";
import { inspectRecord, type Inspection } from "@/lib/services/targets/connector-inspection";
import { freezeOf } from "../gate/freeze";
import { openWindow } from "../undo/window";
import { type Caller, hasGivenUp } from "./caller";
import { DISPATCH_KEY } from "./key";
import type { ServedTool } from "./tools";

/** After the connector's time to answer, how long its replica has to settle before it is taken for dead. */
const SETTLING_SECONDS = 15;

/** How to tell from its record whether a call took effect. */
export interface Check {
  read: ConnectorRequest;
  expected: ExpectedEffect;
}

/** `gone`: it is not, or is no longer, there to be taken. `stopped`: it has failed, and was not sent. */
export type Taking = { status: "taken" | "gone" } | { status: "stopped"; why: string };

export interface Released extends Pick<Action, "id" | "tool"> {
  /** As they were released. */
  args: ToolArgs;
}

/** The actions that this agent's adapter has just had released, and that these arguments stand for. The nearest is first. */
export async function justReleased(
  agent: AgentActor,
  tool: ServedTool,
  brought: ToolArgs,
): Promise<Released[]> {
  const actions = await db().$queryRaw<(Pick<Action, "id" | "tool"> & { sealedArgs: Uint8Array })[]>`
    SELECT id, tool, "sealedArgs" FROM "Action"
    WHERE state = 'released' AND "dueAt" > now() + make_interval(secs => ${TIMES.outcome - TIMES.claim}::float8)
      AND "agentId" = ${agent.id}::uuid AND kind = 'tool_call' AND "sealedArgs" IS NOT NULL
      AND NOT starts_with(coalesce("idempotencyKey", ''), ${DISPATCH_KEY})
      AND NOT EXISTS (SELECT FROM "Dispatch" WHERE "actionId" = "Action".id)
    ORDER BY "dueAt"`;
  return actions
    .flatMap(({ sealedArgs, ...action }) => {
      const args = unsealJson<ToolArgs>(sealedArgs, action.id);
      const distance = distanceFrom(args, withMarkedNumbers(brought), tool.inputSchema);
      return distance === undefined ? [] : [{ ...action, args: withoutMarks(args), distance }];
    })
    .sort((one, other) => one.distance - other.distance);
}

/**
 * The agent chose the name and the argument types under which it was released, so the call is judged once more as
 * it will really be sent. Only a person's approval covers a higher score.
 */
async function objectionTo(
  action: Action,
  call: Call,
  inspection: Inspection | undefined,
): Promise<string | undefined> {
  if (action.stateDigest !== null && action.stateDigest !== stateDigest(inspection))
    return inspection?.state === undefined
      ? "The record could not be read again."
      : "The record changed after it was judged.";

  const [then, now] = [await policyAt(action.policyVersion), await currentPolicy()];
  const isSameEntry = entryFor(then.policy, action.tool) === entryFor(now.policy, call.tool);
  const { inspected } = (isSameEntry ? inspection : await inspectRecord(call, now)) ?? {};
  const { blockedBy, score } = assess(call, now.policy, { dataFolder: config.dataFolder, inspected });
  if (blockedBy) return blockedBy.reason;
  if (score > action.score && action.deciderKind !== "person")
    return `As it would be sent it scores ${score}, and it was released at ${action.score}.`;
  return undefined;
}

async function checkFor(
  action: Action,
  call: Call,
  inspection: Inspection | undefined,
): Promise<Check | undefined> {
  const entry = entryFor((await policyAt(action.policyVersion)).policy, action.tool);
  const { request, inspected } = inspection ?? {};
  if (!entry || !request || !inspected || !("record" in inspected)) return undefined;
  const expected = expectedEffect(entry, call, inspected.record);
  return expected && { read: request, expected };
}

async function barrierTo({ tx }: Locked, caller: Caller): Promise<string | undefined> {
  if (await hasGivenUp(caller, tx)) return "The agent stopped waiting.";
  const { agent } = caller;
  const isLive = (await tx.token.count({ where: { id: agent.tokenId, revokedAt: null } })) > 0;
  return isLive ? freezeOf(tx, agent.id) : "The agent's token was revoked.";
}

async function stop(locked: Locked, why: string): Promise<Taking> {
  await locked.tx.dispatch.create({ data: { actionId: locked.action.id } });
  await move(locked, "failed", { actor: SYSTEM, reason: `${why} Nothing was sent.` });
  if (locked.action.undoExtent) await openWindow(locked, notUndoable("Nothing was sent."));
  return { status: "stopped", why };
}

/**
 * Makes a released action this request's to send. Of any number of requests and replicas, one succeeds.
 * `args` are those that were released, and `sent` the same in the types that the tool requires.
 */
export async function take(
  caller: Caller,
  id: string,
  tool: ServedTool,
  args: ToolArgs,
  sent: ToolArgs = args,
): Promise<Taking> {
  const { agent } = caller;
  const action = await db().action.findUniqueOrThrow({ where: { id } });
  if (!canBeDispatched(action.tool)) return { status: "gone" };
  const call = { tool: tool.judged, args: sent };
  // These wait on the connector, so they come before the lock.
  const inspection = await inspectRecord({ tool: action.tool, args }, await policyAt(action.policyVersion));
  const objection = await objectionTo(action, call, inspection);
  const check = await checkFor(action, call, inspection);

  return withOwnAction(agent, id, async (locked): Promise<Taking> => {
    const { tx, now } = locked;
    if (locked.action.state !== "released" || (await tx.dispatch.count({ where: { actionId: id } })) > 0)
      return { status: "gone" };
    const obstacle = (await barrierTo(locked, caller)) ?? objection;
    if (obstacle) return stop(locked, obstacle);

    const { name, writeSeconds } = tool.connector;
    await tx.dispatch.create({
      data: {
        actionId: id,
        sentAt: now,
        checkAt: secondsAfter(now, writeSeconds + SETTLING_SECONDS),
        sealedCheck: check && sealJson(check, id),
      },
    });
    await recordEvent(tx, {
      type: "dispatch.sent",
      actor: agent,
      actionId: id,
      facts: { connector: name },
      quiet: true,
    });
    return { status: "taken" };
  });
}
