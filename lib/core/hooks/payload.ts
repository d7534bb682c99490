import type { Outcome, Proposal } from "../api/actions";
import { parseJson } from "../json/parse";
import { Refusal } from "../refusal";
import type { ToolArgs } from "../risk/types";
import type { HookAgent, Moment } from "./agents";
import { CONVERSATION_TOOLS, mapTool } from "./tools";

/** The console keeps less, but masks before it cuts. */
const RESULT_CHARACTERS = 32_000;

export type HookCall = Pick<
  Proposal,
  "tool" | "args" | "session" | "parentSession" | "callId" | "cwd" | "backend"
>;

export interface Payload {
  event: string;
  moment: Moment;
  fields: ToolArgs;
}

function objectIn(value: unknown): ToolArgs | undefined {
  return typeof value === "object" && value !== null && !Array.isArray(value)
    ? (value as ToolArgs)
    : undefined;
}

function textIn(value: unknown): string | undefined {
  return typeof value === "string" && value !== "" ? value : undefined;
}

export function readPayload(agent: HookAgent, text: string): Payload {
  if (text.trim() === "") throw new Refusal("invalid", "The hook was given nothing on its standard input.");
  const fields = objectIn(parseJson(text, { allowBrokenText: true }));
  const event = textIn(fields?.hook_event_name);
  if (fields && event && Object.hasOwn(agent.events, event))
    return { event, moment: agent.events[event]!, fields };
  const known = Object.keys(agent.events).join(", ");
  throw new Refusal("invalid", `The payload's hook_event_name is not one of ${agent.title}'s: ${known}.`);
}

/** Gemini CLI joins server and tool with one underscore, which cannot be split again. */
function toolName({ tool_name: name, mcp_context: context }: ToolArgs): string | undefined {
  const [server, tool] = [objectIn(context)?.server_name, objectIn(context)?.tool_name].map(textIn);
  return server && tool ? `mcp__${server}__${tool}` : textIn(name);
}

/** There is no `context`: no payload says whether a person is present, and without one a risky call is held. */
export function callIn(agent: HookAgent, { fields }: Payload): HookCall {
  const name = toolName(fields);
  const input = objectIn(fields.tool_input);
  if (!name) throw new Refusal("invalid", "The payload has no tool_name.");
  if (!input) throw new Refusal("invalid", "The payload's tool_input is not an object.");
  const [session, subagent] = [fields.session_id, fields.agent_id].map(textIn);
  return {
    ...mapTool(agent, name, input),
    session: subagent ?? session,
    parentSession: subagent && (session ?? ""),
    callId: textIn(fields.tool_use_id),
    cwd: textIn(fields.cwd),
    backend: fields.tool_target_is_remote === true ? "remote" : undefined,
  };
}

function resultOf({ tool_response: response, error }: ToolArgs): string {
  const { stdout, stderr, llmContent, error: fault } = objectIn(response) ?? {};
  if (typeof stdout === "string") return [stdout, textIn(stderr)].filter(Boolean).join("\n");
  const said = error ?? objectIn(fault)?.message ?? llmContent ?? response ?? "";
  return typeof said === "string" ? said : JSON.stringify(said);
}

/** Gemini CLI's shell, and Codex's patch tool, give an exit code only inside their text. */
function exitedBadly(agent: HookAgent, tool: string, result: string): boolean {
  if (agent.id === "codex") return tool === "patch" && /^Exit code: [1-9]/.test(result);
  return (
    agent.id === "gemini" &&
    tool === "terminal" &&
    /^(?:Exit Code: -?[1-9]|Signal: )/m.test(result.slice(-200))
  );
}

export function outcomeIn(agent: HookAgent, { event, fields }: Payload, { tool, args }: HookCall): Outcome {
  const { error, isError, interrupted } = objectIn(fields.tool_response) ?? {};
  const result = resultOf(fields);
  const failed =
    event === "PostToolUseFailure" ||
    Boolean(error || isError || interrupted) ||
    exitedBadly(agent, tool, result);
  return {
    status: failed ? "error" : "ok",
    result: result.slice(0, RESULT_CHARACTERS),
    args: CONVERSATION_TOOLS.includes(tool) ? undefined : args,
  };
}
