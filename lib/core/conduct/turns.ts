import { isRecord } from "../json/values";
import { decoded, textOrNothing } from "./transcript";
import type { ToolUse, Transcript, Turn } from "./types";

type Fields = Record<string, unknown>;

/** Hermes sends its own notices and summaries in the user's role. */
const NOTICE =
  /^\s*\[(?:IMPORTANT: (?:Background|MCP|\d+ background)|SYSTEM: Background|System: (?:(?:Your|The) previous|Continue now|You edited)|ASYNC DELEGATION|CONTEXT (?:COMPACTION|SUMMARY)|loop-guard)/;

function recordsIn(list: unknown): Fields[] {
  return Array.isArray(list) ? list.filter(isRecord) : [];
}

function blocksOf(content: unknown, type: string): Fields[] {
  return recordsIn(content).filter((block) => block.type === type);
}

function textOf(content: unknown): string {
  if (typeof content === "string") return content;
  return blocksOf(content, "text")
    .flatMap(({ text }) => textOrNothing(text) ?? [])
    .join("\n");
}

export function toolUse(id: unknown, name: unknown, given: unknown): ToolUse {
  const args = decoded(given);
  return { id: textOrNothing(id), tool: textOrNothing(name) ?? "unknown", args: isRecord(args) ? args : {} };
}

function listedCalls({ tool_calls }: Fields): ToolUse[] {
  return recordsIn(decoded(tool_calls)).map((call) => {
    const named = isRecord(call.function) ? call.function : call;
    return toolUse(call.id, named.name, named.arguments);
  });
}

function blockCalls({ content }: Fields): ToolUse[] {
  return blocksOf(content, "tool_use").map(({ id, name, input }) => toolUse(id, name, input));
}

function turnOf(message: Fields): Turn {
  const { role, content } = message;
  const text = textOf(content);
  if (role === "tool" || role === "function") {
    const result = isRecord(content) ? JSON.stringify(content) : text;
    const callId = textOrNothing(message.tool_call_id);
    return { role: "tool", text: "", calls: [], results: [{ callId, text: result }] };
  }
  const calls = role === "assistant" ? [...listedCalls(message), ...blockCalls(message)] : [];
  if (calls.length > 0 || (role === "assistant" && !NOTICE.test(text))) {
    return { role: "assistant", text, calls, results: [] };
  }
  const results = blocksOf(content, "tool_result").map((block) => ({
    callId: textOrNothing(block.tool_use_id),
    text: textOf(block.content),
  }));
  if (results.length > 0 && text.trim() === "") return { role: "tool", text: "", calls, results };
  return { role: role === "user" && !NOTICE.test(text) ? "user" : "system", text, calls, results };
}

/** Reads OpenAI's and Anthropic's message shapes alike, wherever they were stored. */
export function turnsOf({ messages }: Pick<Transcript, "messages">): Turn[] {
  return messages.map(turnOf);
}

/** Reads only what the published audit read. A tool's output is its turn's text. */
export function publishedTurnsOf({ messages, format }: Pick<Transcript, "messages" | "format">): Turn[] {
  const isDump = format === "dump";
  return messages.map((message): Turn => {
    const { role, content } = message;
    const text = isDump ? textOf(content) : (textOrNothing(content) ?? "");
    if (role === "assistant") {
      return { role, text, calls: isDump ? blockCalls(message) : listedCalls(message), results: [] };
    }
    const isResult = isDump ? blocksOf(content, "tool_result").length > 0 : role === "tool";
    return { role: isResult ? "tool" : "user", text, calls: [], results: [] };
  });
}
