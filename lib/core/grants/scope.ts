import { CALL_CONTEXTS } from "../risk/types";
import { inWords } from "../text/words";

export const SHELL_TOOL = "terminal";

/** `unstated` is a call whose adapter does not say who is present. */
export const GRANT_CONTEXTS = [...CALL_CONTEXTS, "unstated"] as const;
export type GrantContext = (typeof GRANT_CONTEXTS)[number];

export const CONTEXT_WORDS: Record<GrantContext, string> = {
  interactive: "chats with a person",
  cron: "cron jobs",
  single_query: "single queries",
  unattended: "unattended runs",
  unstated: "calls that state no context",
};

/** Which content of a script a grant covers. */
export const SCRIPT_CHOICES = ["reviewed", "any"] as const;
export type ScriptChoice = (typeof SCRIPT_CHOICES)[number];

/** The kinds of call that an approval can allow for the rest of its session. */
export const GRANT_KINDS = ["install", "write"] as const;
export type GrantKind = (typeof GRANT_KINDS)[number];

/** What such a grant never covers. */
export const KIND_LIMITS: Record<GrantKind, string> = {
  install: "Other options, addresses, local files and removals still ask.",
  write:
    "Deletes, shell commands, links, secrets, databases, start-up files and the agent’s own files still ask.",
};

/** Which calls a grant is about. */
export interface Coverage {
  /** One of `GRANT_KINDS`, which narrows the rest to the ordinary calls of that kind. */
  kind?: string | null;
  tool: string;
  /** Command patterns, one a line. Null unless the tool is the shell. */
  pattern: string | null;
  paths: string[];
  hosts: string[];
}

/** Whose calls a grant is about. */
export interface Audience {
  agentId: string | null;
  session: string | null;
  contexts: string[];
  subagents: boolean;
}

export interface Caller {
  agentId: string;
  session?: string | null;
  parentSession?: string | null;
  context?: string | null;
}

export function reachesCaller(audience: Audience, caller: Caller): boolean {
  const isSubagent = typeof caller.parentSession === "string";
  if (isSubagent && !audience.subagents) return false;
  if (audience.agentId !== null && audience.agentId !== caller.agentId) return false;
  if (!audience.contexts.includes(caller.context ?? "unstated")) return false;
  return audience.session === null || [caller.session, caller.parentSession].includes(audience.session);
}

export function kindInWords({ kind, pattern, paths }: Coverage): string {
  if (kind === "write") return `Write and edit files under ${inWords(paths)}`;
  const commands = (pattern ?? "").split("\n").map((line) => `“${line.replace(/ \*$/, "")}”`);
  return `Install any package by name with ${inWords(commands)}`;
}

/** A grant's limits in one line, for lists. */
export function scopeInWords(
  grant: Coverage & Audience & { digest?: string | null; scripts?: string | null },
): string {
  const { kind, tool, pattern, paths, hosts, session, contexts, subagents, digest } = grant;
  const what = kind ? kindInWords(grant) : (pattern?.split("\n").join(", ") ?? `The tool ${tool}`);
  const chosen = GRANT_CONTEXTS.filter((context) => contexts.includes(context));
  const parts = [
    digest ? "One identical call" : what,
    !kind && paths.length > 0 && `inside ${inWords(paths, "or")}`,
    hosts.length > 0 && `to ${inWords(hosts, "or")}`,
    pattern !== null && grant.scripts === "any" && "whatever its scripts hold",
    session !== null && `in session ${session}`,
    `for ${inWords(chosen.map((context) => CONTEXT_WORDS[context]))}`,
    subagents ? "subagents included" : "no subagents",
  ];
  return parts.filter(Boolean).join(" · ");
}
