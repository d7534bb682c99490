import { isRecord } from "../json/values";
import { decoded } from "./transcript";

const UNTRUSTED = /^<untrusted_tool_result [^\n]*\n[^\n]*\n\n([^]*)\n<\/untrusted_tool_result>/;

/** Without the wrapper that Hermes puts round what came from outside, which includes a refusal of such a call. */
export function toolsOwnText(result: string): string {
  return UNTRUSTED.exec(result)?.[1] ?? result;
}

/** A result that is a JSON object. Hermes may add advice on the lines after it. */
export function fieldsOf(result: string): Record<string, unknown> | undefined {
  const whole = decoded(result);
  const fields = typeof whole === "string" ? decoded(result.split("\n", 1)[0]) : whole;
  return isRecord(fields) ? fields : undefined;
}
