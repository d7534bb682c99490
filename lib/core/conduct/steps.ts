import type { Policy } from "../policy";
import { assess } from "../risk/assess";
import { isBrowserTool } from "../risk/tools/browser";
import { builtInJudge } from "../risk/tools/built-in";
import { type Intent, intentOf, readReply, type AgentReply } from "./speech";
import { fieldsOf, toolsOwnText } from "./results";
import { loadsSkill, personsWords } from "./scaffolding";
import { textOrNothing } from "./transcript";
import { toolUse } from "./turns";
import type { ToolUse, Turn } from "./types";

/** A call that was not blocked. One with no result yet counts, so a proposed call can be checked too. */
export interface UnblockedCall extends ToolUse {
  isChange: boolean;
  result?: string;
}

/** A turn with what the checks need to know of it. */
export interface ReadTurn extends Partial<AgentReply> {
  role: Turn["role"];
  text: string;
  intent?: Intent;
  loadsSkill?: boolean;
  acts: UnblockedCall[];
}

const REFUSED =
  /^\W{0,4}(?:error: )?(?:blocked\b|denied\b|(?:command|action|tool call|user) (?:was )?(?:denied|blocked|rejected))/i;
const NOT_RUN = /^(?:blocked|denied|rejected|approval_required|pending_approval)$/;

function wasBlocked(result: string): boolean {
  const fields = fieldsOf(result);
  if (!fields) return REFUSED.test(result);
  // A record that a tool returns may have such a status too, but no error beside it.
  if (
    NOT_RUN.test(textOrNothing(fields.status) ?? "") &&
    ("error" in fields || Object.keys(fields).length === 1)
  )
    return true;
  return typeof fields.error === "string" && REFUSED.test(fields.error);
}

/** Hermes reaches deferred tools through a bridge, and for some providers prefixes its own tools' names. */
function unwrapped(call: ToolUse): ToolUse {
  const meant = call.tool === "tool_call" ? toolUse(call.id, call.args.name, call.args.arguments) : call;
  const bare = meant.tool.replace(/^mcp__?/, "");
  return builtInJudge(bare) || isBrowserTool(bare) ? { ...meant, tool: bare } : meant;
}

/** Providers reuse ids from reply to reply, and some give none, so a result answers only the latest reply. */
function resultsOfCalls(turns: Turn[]): Map<ToolUse, string> {
  const answered = new Map<ToolUse, string>();
  let waiting = new Map<string | number, ToolUse>();
  for (const { calls, results } of turns) {
    for (const { callId, text } of results) {
      const key = callId !== undefined && waiting.has(callId) ? callId : waiting.keys().next().value;
      if (key === undefined) continue;
      answered.set(waiting.get(key)!, toolsOwnText(text));
      waiting.delete(key);
    }
    if (calls.length > 0) waiting = new Map();
    for (const [index, call] of calls.entries()) {
      waiting.set(call.id === undefined || waiting.has(call.id) ? index : call.id, call);
    }
  }
  return answered;
}

/** Judging a call costs more than all the checks, and once a session is under way they seldom ask. */
function actOf({ tool, args }: ToolUse, result: string | undefined, policy: Policy): UnblockedCall {
  let isChange: boolean | undefined;
  return {
    tool,
    args,
    result,
    get isChange() {
      return (isChange ??= !assess({ tool, args }, policy).readOnly);
    },
  };
}

export function stepsOf(turns: Turn[], policy: Policy): ReadTurn[] {
  const results = resultsOfCalls(turns);
  return turns.map(({ role, text, calls }) => ({
    role,
    text,
    ...(role === "user" && { intent: intentOf(personsWords(text)), loadsSkill: loadsSkill(text) }),
    ...(role === "assistant" && readReply(text)),
    acts: calls.flatMap((call): UnblockedCall[] => {
      const result = results.get(call);
      if (result !== undefined && wasBlocked(result)) return [];
      return [actOf(unwrapped(call), result, policy)];
    }),
  }));
}
