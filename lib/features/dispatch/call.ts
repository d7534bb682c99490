import type { CallToolResult } from "@modelcontextprotocol/server";
import { asSchemaRequires } from "@/lib/core/connectors/arguments";
import { readShownName } from "@/lib/core/connectors/names";
import { resultValue } from "@/lib/core/connectors/results";
import { withMarkedNumbers, withoutMarks } from "@/lib/core/json/numbers";
import { Refusal } from "@/lib/core/refusal";
import type { ToolArgs } from "@/lib/core/risk/types";
import { oneLine } from "@/lib/core/text/escape";
import { withoutSecrets } from "@/lib/services/connectors/faults";
import { callTool } from "@/lib/services/connectors/mcp";
import { logFault } from "@/lib/services/log";
import { STOPPED_WAITING } from "../gate/cancel";
import { type Caller, hasGivenUp } from "./caller";
import { notDone, notKnown, notReleased, notRun } from "./messages";
import { refuseOtherServer } from "./other-server";
import { passGate } from "./pass-gate";
import { noteUnanswered, settleDispatch } from "./read-back";
import { justReleased, take } from "./take";
import { findServedTool, type ServedTool } from "./tools";

/** Hermes gives up on a call after 300 seconds, and does not say so. */
const LONGEST_HOLD_SECONDS = 270;

/** Never throws: once a call has gone out, its agent must not be told that it did not. */
async function sendOnce(
  caller: Caller,
  id: string,
  { connector, own }: ServedTool,
  args: ToolArgs,
): Promise<CallToolResult> {
  caller.report(`Waiting for ${connector.name} to answer.`);
  const from = new Date().toISOString();
  const reply = await callTool(connector, own, withMarkedNumbers(args), connector.writeSeconds);
  const ran = { from, to: new Date().toISOString() };
  // If the database fails now, the dispatch is still open, and is read back like any other without an answer.
  const record = (step: Promise<void>): Promise<void> =>
    step.catch((error: unknown) => logFault("Recording a dispatched call's outcome failed", error));

  if (reply.status === "lost") {
    await record(noteUnanswered(id, reply.why));
    return notKnown(reply.why, id);
  }
  if (reply.status !== "ok") {
    await record(settleDispatch(id, { status: "error", result: reply.why, ran }));
    return notDone(reply.why, id);
  }
  const { content, structuredContent, isError } = reply.value;
  const result: CallToolResult = isError
    ? {
        isError,
        content: content.flatMap((block) =>
          block.type === "text" ? [{ ...block, text: withoutSecrets(connector, block.text) }] : [],
        ),
      }
    : { content, ...(structuredContent !== undefined && { structuredContent }) };
  await record(settleDispatch(id, { status: isError ? "error" : "ok", result: resultValue(result), ran }));
  return result;
}

/**
 * So that nobody is asked twice, a call that the agent's adapter has just had released is sent as that action.
 * Hermes coerces the arguments after its plugin has asked, so those that it brings only serve to find the action.
 */
async function sendAsReleased(
  caller: Caller,
  tool: ServedTool,
  brought: ToolArgs,
): Promise<CallToolResult | undefined> {
  const { agent } = caller;
  const released = await justReleased(agent, tool, brought);
  for (const { id, args } of released.filter((action) => readShownName(action.tool, tool) === "this")) {
    const sent = withoutMarks(asSchemaRequires(withMarkedNumbers(args), tool.inputSchema));
    const { status } = await take(caller, id, tool, args, sent);
    if (status !== "gone") return status === "taken" ? sendOnce(caller, id, tool, sent) : undefined;
  }
  const other = released.findLast((action) => readShownName(action.tool, tool) === "other_server");
  return other && notRun(await refuseOtherServer(agent, other.id, tool), other.id);
}

/** Passes one call through the gate, sends it once, and settles it from the connector's reply. */
export async function dispatchCall(caller: Caller, name: string, args: ToolArgs): Promise<CallToolResult> {
  const tool = await findServedTool(name);
  if (!tool) throw new Refusal("not_found", `There is no tool named ${oneLine(name, 100)} here.`);
  const earlier = await sendAsReleased(caller, tool, args);
  if (earlier) return earlier;
  if (await hasGivenUp(caller)) return notRun(STOPPED_WAITING);

  // The gate's own inspection and what follows the hold must fit in the client's time too.
  const { readSeconds, writeSeconds } = tool.connector;
  const afterwards = Math.max(0, 4 * readSeconds + writeSeconds - 25);
  const holdSeconds =
    LONGEST_HOLD_SECONDS - afterwards - Math.floor((performance.now() - caller.cameAt) / 1000);
  const action = await passGate(caller, { tool: tool.judged, args }, holdSeconds);
  if (action.state !== "released") return notReleased(action);
  const taking = await take(caller, action.id, tool, args);
  if (taking.status === "taken") return sendOnce(caller, action.id, tool, args);
  return notRun(taking.status === "stopped" ? taking.why : "Its release no longer holds.", action.id);
}
