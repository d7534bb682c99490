import { isRefusal, type Refusal } from "../../refusal";
import { isBrowserTool, isTyped, judgeBrowser } from "./browser";
import { builtInJudge } from "./built-in";
import { judgeBusinessTool } from "./business";
import { changing, type ToolCall, type ToolJudgement } from "./judgement";

/** Blocked, not held: with the mode off a hold is a release, and an unread command could be on the floor. */
function malformed({ tool }: ToolCall, { code, message, details }: Refusal): ToolJudgement {
  const rule = code === "too_large" ? "too_large" : "bad_arguments";
  const argument = typeof details.argument === "string" ? details.argument : undefined;
  const hit = { rule, reason: message, score: 10, floor: true, argument };
  return {
    ...changing(() => `Use ${tool} with arguments that cannot be judged`, [hit]),
    masking: { isTyped, only: tool === "terminal" && !argument ? "command" : undefined },
    malformed: true,
  };
}

/** What the shipped rules make of any tool's call. */
export function judgeTool(call: ToolCall): ToolJudgement {
  try {
    const judge = builtInJudge(call.tool);
    if (judge) return Object.assign(judge(call), { builtIn: true });
    return isBrowserTool(call.tool) ? judgeBrowser(call) : judgeBusinessTool(call);
  } catch (error) {
    if (isRefusal(error)) return malformed(call, error);
    throw error;
  }
}
