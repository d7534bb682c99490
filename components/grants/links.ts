import type { Suggestion } from "@/lib/core/api/grants";
import { addressOf } from "../history/address";

export const GRANTS_PATH = "/allowlist/grants";

export const grantHref = (id: string): string => `${GRANTS_PATH}/${id}`;

/** The form, filled in. Nothing is made until a person submits it. */
export function formHref(suggestion: Suggestion, reason: string): string {
  const { pattern, tool, agentId, paths, hosts, contexts, subagents } = suggestion;
  return addressOf(`${GRANTS_PATH}/new`, {
    ...(pattern === null ? { tool } : { pattern }),
    agent: agentId,
    paths: paths.join("\n"),
    hosts: hosts.join("\n"),
    contexts: contexts.join(","),
    subagents: subagents ? "yes" : "no",
    reason,
  });
}
