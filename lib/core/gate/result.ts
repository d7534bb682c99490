import { parseJson } from "../json/parse";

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
