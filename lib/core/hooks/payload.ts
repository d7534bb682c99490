import type { Disk, HookAgent, HookCall, Moment } from "../agents/agent";
import { HOOK_AGENTS } from "../agents/all";
import { CONVERSATION_TOOLS, mapTool } from "../agents/mapping";
import type { Outcome } from "../api/actions";
import { parseJson } from "../json/parse";
import { isRecord, textIn } from "../json/values";
import { Refusal } from "../refusal";
import type { ToolArgs } from "../risk/types";

/** The console keeps less, but masks before it cuts. */
const RESULT_CHARACTERS = 32_000;

export interface Payload {
  /** Who sent it, which is not always the agent whose hook was run. */
  agent: HookAgent;
  event: string;
  moment: Moment;
  fields: ToolArgs;
}

export function readPayload(owner: HookAgent, text: string): Payload {
  if (text.trim() === "") throw new Refusal("invalid", "The hook was given nothing on its standard input.");
  const value = parseJson(text, { allowBrokenText: true });
  const given = isRecord(value) ? value : {};
  const agent = HOOK_AGENTS.find((each) => each.sent?.(given)) ?? owner;
  const fields = agent.standardFields?.(given) ?? given;
  const event = textIn(fields.hook_event_name);
  if (event && Object.hasOwn(agent.events, event))
    return { agent, event, moment: agent.events[event]!, fields };
  const known = Object.keys(agent.events).join(", ");
  throw new Refusal("invalid", `The payload's hook_event_name is not one of ${agent.title}'s: ${known}.`);
}

/** There is no `context`: no payload says whether a person is present, and without one a risky call is held. */
export function callIn({ agent, fields }: Payload): HookCall {
  const name = textIn(fields.tool_name);
  if (!name) throw new Refusal("invalid", "The payload has no tool_name.");
  if (!isRecord(fields.tool_input))
    throw new Refusal("invalid", "The payload's tool_input is not an object.");
  const [session, subagent] = [fields.session_id, fields.agent_id].map(textIn);
  return {
    ...mapTool(agent.tools, name, fields.tool_input),
    session: subagent ?? session,
    parentSession: subagent && (session ?? ""),
    callId: textIn(fields.tool_use_id),
    cwd: textIn(fields.cwd),
    backend: fields.tool_target_is_remote === true ? "remote" : undefined,
  };
}

export function outcomeIn({ agent, fields }: Payload, call: HookCall, disk: Disk): Outcome {
  const { status, result } = agent.ending(fields, call, disk);
  const text = typeof result === "string" ? result : (JSON.stringify(result) ?? "");
  return {
    status,
    result: text.slice(0, RESULT_CHARACTERS),
    args: CONVERSATION_TOOLS.includes(call.tool) ? undefined : call.args,
  };
}
