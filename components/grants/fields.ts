import type { GrantRequest } from "@/lib/core/api/grants";
import { GRANT_CONTEXTS, type GrantContext, type ScriptChoice } from "@/lib/core/grants/scope";

export const EVERY_AGENT = "every";

export const DURATIONS = {
  30: "30 minutes",
  480: "8 hours",
  1440: "1 day",
  10_080: "7 days",
  43_200: "30 days",
  129_600: "90 days",
};

/** The form as it is typed. */
export interface Fields {
  kind: "command" | "tool";
  pattern: string;
  tool: string;
  paths: string;
  hosts: string;
  scripts: ScriptChoice;
  agent: string;
  session: string;
  contexts: GrantContext[];
  /** Empty until someone chooses. */
  subagents: "" | "yes" | "no";
  minutes: string;
  maxUses: string;
  name: string;
  reason: string;
}

export function fieldsFrom(query: Record<string, string | undefined>, agentIds: string[]): Fields {
  const { pattern = "", tool = "", paths = "", hosts = "", agent = "", session = "", reason = "" } = query;
  const contexts = GRANT_CONTEXTS.filter((context) => query.contexts?.split(",").includes(context));
  return {
    kind: tool ? "tool" : "command",
    pattern,
    tool,
    paths,
    hosts,
    scripts: "reviewed",
    agent: agentIds.includes(agent) ? agent : "",
    session,
    contexts: contexts.length > 0 ? contexts : ["interactive"],
    subagents: query.subagents === "yes" || query.subagents === "no" ? query.subagents : "",
    minutes: "10080",
    maxUses: "",
    name: "",
    reason,
  };
}

const entries = (text: string, separator: RegExp): string[] =>
  text
    .split(separator)
    .map((entry) => entry.trim())
    .filter(Boolean);

/** A choice that is still open counts as the widest, so that the preview never shows less than could be granted. */
export function toRequest(fields: Fields): GrantRequest {
  const { kind, pattern, tool, agent, contexts, name, reason } = fields;
  return {
    ...(kind === "command" ? { pattern, scripts: fields.scripts } : { tool }),
    paths: entries(fields.paths, /\n/),
    hosts: entries(fields.hosts, /[\s,]/),
    agentId: agent === "" || agent === EVERY_AGENT ? null : agent,
    session: fields.session.trim() || null,
    contexts,
    subagents: fields.subagents !== "no",
    minutes: Number(fields.minutes),
    maxUses: fields.maxUses === "" ? null : Number(fields.maxUses),
    name,
    reason,
  };
}
