import { parseJson } from "../json/parse";
import type { Assessment } from "../risk/types";
import { maskText } from "../text/mask";

const KEPT_CHARACTERS = 4000;

function parsed(text: string): unknown {
  try {
    return parseJson(text, { allowBrokenText: true });
  } catch {
    return text;
  }
}

const asText = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value));

/** Tools answer in JSON, often inside a string. A person reads it better as a line for each field that says something. */
export function readableResult(result: unknown): string {
  const value = typeof result === "string" && result.startsWith("{") ? parsed(result) : result;
  if (typeof value !== "object" || value === null || Array.isArray(value)) return asText(value);
  return Object.entries(value)
    .filter(([, field]) => field !== null && field !== "")
    .map(([name, field]) => `${name}: ${asText(field).trimEnd().replaceAll("\n", "\n  ")}`)
    .join("\n");
}

/** Masked before it is cut, or the cut could leave half of a secret that no longer looks like one. */
function excerpt(result: unknown): string {
  const masked = maskText(readableResult(result));
  return masked.length > KEPT_CHARACTERS ? `${masked.slice(0, KEPT_CHARACTERS).toWellFormed()}…` : masked;
}

/** Decided when the call is proposed, since its arguments are not at hand when it ends. */
export function keepsResult({ readOnly, hidesText }: Assessment): boolean {
  return !readOnly && !hidesText;
}

/** What the record keeps of a call's result. */
export function keptResult(
  action: { keepsResult: boolean },
  result: unknown,
): { result: string } | undefined {
  return action.keepsResult && result !== undefined ? { result: excerpt(result) } : undefined;
}
