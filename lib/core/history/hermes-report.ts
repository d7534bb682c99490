import { z } from "zod";
import { isRecord } from "../json/values";
import type { ToolArgs } from "../risk/types";
import type { EventType } from "./events";

/** Versions of Hermes differ, so a field of another type counts as missing. */
const text = z.string().catch("");

/** Only these fields are read. The others, among them all of the conversation, are dropped here. */
export const hermesReportSchema = z.object({
  hook_event_name: z.string().regex(/^[a-z_]{1,64}$/, "must be the name of a Hermes hook"),
  delivery_id: z.string().regex(/^[\w-]{8,64}$/, "must be 8 to 64 letters, digits or dashes"),
  timestamp: text,
  session_id: text,
  tool_name: text,
  tool_input: z.custom<ToolArgs>(isRecord).meta({ type: "object" }).catch({}),
  extra: z.preprocess(
    (extra) => extra ?? {},
    z.object({
      tool_call_id: text,
      status: text,
      error_type: text,
      error_message: text,
      result: text,
      choice: text,
      decided_by: text,
      surface: text,
      command: text,
      description: text,
      platform: text,
      child_session_id: text,
      child_status: text,
      skill_name: text,
      action: text,
    }),
  ),
});
export type HermesReport = z.output<typeof hermesReportSchema>;
export type ReportSource = "plugin" | "webhook";

const CONSENTS = ["once", "session", "always"];

/**
 * Who answered Hermes's own prompt is in the event's type. A person is named only for an answer that no model
 * and no transport gave, so an answer that is new to us is nobody's.
 */
export function answerType({ choice, decided_by: by, surface }: HermesReport["extra"]): EventType {
  if (choice.startsWith("smart_") || surface === "smart" || /llm|model/.test(by)) {
    if (choice === "smart_deny" || choice === "deny") return "hermes.model_denied";
    if (choice === "smart_approve" || CONSENTS.includes(choice)) return "hermes.model_approved";
    return "hermes.prompt_ended";
  }
  if (choice === "timeout") return "hermes.prompt_expired";
  if (choice !== "deny" && !CONSENTS.includes(choice)) return "hermes.prompt_ended";
  const answer = choice === "deny" ? "denied" : "approved";
  if (surface.startsWith("transport:")) return `hermes.transport_${answer}`;
  return by && !/^(user|human|person)$/.test(by) ? "hermes.prompt_ended" : `hermes.person_${answer}`;
}

/** Hermes also announces the end of calls that it, a hook or the gate refused, or that it never started. */
export function didRun({ tool_name: tool, extra }: HermesReport): boolean {
  // The bridge to deferred tools is announced under its own name only when it found no tool to call.
  if (!tool || tool === "tool_call") return false;
  // A refusal with advice after it is no longer JSON, and Hermes may then take it for a success.
  if (/^\{"error": ?"BLOCKED/.test(extra.result)) return false;
  if (extra.status === "" || extra.status === "ok") return true;
  const neverStarted = ["invalid_tool_arguments", "thread_missing_result"].includes(extra.error_type);
  return extra.status === "error" && !neverStarted && !extra.error_message.startsWith("BLOCKED");
}
