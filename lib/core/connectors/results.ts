import { exactJson } from "../json/numbers";
import { jsonOrText } from "../json/parse";
import { isRecord } from "../json/values";

function textOf(content: unknown[]): string {
  return content
    .flatMap((block) => (isRecord(block) && typeof block.text === "string" ? [block.text] : []))
    .join("\n");
}

/**
 * What a tool answered, without its wrappings: MCP's content blocks, and the `{ result }` that Hermes and
 * Python's MCP servers put round a value.
 */
export function resultValue(result: unknown): unknown {
  const value = typeof result === "string" ? jsonOrText(result) : result;
  if (!isRecord(value)) return value;
  const { structuredContent = null } = value;
  if (structuredContent !== null) return resultValue(exactJson(structuredContent));
  const keys = Object.keys(value).filter((key) => !["_meta", "isError", "structuredContent"].includes(key));
  if (keys.length !== 1) return value;
  if (Array.isArray(value.content) && value.content.every((block) => isRecord(block) && "type" in block))
    return resultValue(textOf(value.content));
  return keys[0] === "result" ? resultValue(value.result) : value;
}

/**
 * Whether an MCP error result says that there is no such record. It is strict, because a server that lacks the
 * tool also says "not found", further into its message.
 */
export function saysNotFound(error: unknown): boolean {
  if (typeof error === "string")
    return /^(?:error(?: executing tool \S+)?: *)?(?:404|not found)\b/i.test(error);
  return (
    isRecord(error) &&
    [error.status, error.code, error.error].some(
      (mark) => mark === 404 || (typeof mark === "string" && /^(?:404|not[_ ]found)$/i.test(mark)),
    )
  );
}
