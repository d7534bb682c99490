import { posix } from "node:path";
import { GRANT_LIMITS, grantRequestSchema } from "../api/grants";
import { parseOrRefuse, Refusal } from "../refusal";
import { makeVisible, oneLine } from "../text/escape";
import { checkPattern, patternLines } from "./pattern";
import { SHELL_TOOL, type Audience, type Coverage, type ScriptChoice } from "./scope";
import { holdsSecret, NO_SECRETS } from "./secrets";

export interface GrantDraft extends Coverage, Audience {
  scripts: ScriptChoice;
  reviewedIn?: string[];
  name: string;
  reason: string;
  minutes: number;
  maxUses: number | null;
}

const invalid = (message: string): Refusal => new Refusal("invalid", message);

function checkPath(path: string): string {
  const normal = posix.normalize(path).replace(/\/$/, "");
  if (path.startsWith("/") && normal && !/[*?[]/.test(path) && !path.split("/").includes("..")) return normal;
  throw invalid(`“${path}” cannot limit a grant. Give a full path such as /srv/app, with no ~, * or “..”.`);
}

function checkHost(host: string): string {
  const name = host.toLowerCase().replace(/\.$/, "");
  if (/^(?:\*\.[\w-]+\.)?[\w-]+(?:\.[\w-]+)*$/.test(name)) return name;
  throw invalid(`“${host}” is not a host. Give a name such as api.example.com or *.example.com.`);
}

function checkSubject(lines: string[], tool: string | null | undefined): Pick<Coverage, "tool" | "pattern"> {
  const isShell = !tool || tool === SHELL_TOOL;
  if (isShell === (lines.length === 0)) throw invalid("Give either a command pattern or another tool.");
  if (lines.length > GRANT_LIMITS.patterns)
    throw invalid(`A grant can have at most ${GRANT_LIMITS.patterns} patterns.`);
  lines.forEach(checkPattern);
  if (isShell) return { tool: SHELL_TOOL, pattern: lines.join("\n") };
  if (/[\s?[]/.test(tool) || (tool.includes("*") && tool.replace(/[*_]/g, "").length < 3))
    throw invalid(`“${tool}” does not name a tool. Give its name, or most of it with a *, as in mcp_crm_*.`);
  return { tool, pattern: null };
}

/** Checks a request for a grant, and refuses it with the cause. */
export function readDraft(input: unknown): GrantDraft {
  const { pattern, tool, ...request } = parseOrRefuse(grantRequestSchema, input);
  const lines = patternLines(pattern ?? "");
  const name = request.name ?? "";
  const session = request.session ?? null;
  const exact = [tool ?? "", session ?? "", ...request.paths, ...request.hosts];
  // First, because the other refusals quote what they refuse.
  if (
    lines.some((line) => holdsSecret(line, "shell")) ||
    [name, request.reason, ...exact].some((text) => holdsSecret(text, "text"))
  ) {
    throw invalid(NO_SECRETS);
  }
  if ([...lines, ...exact].some((text) => text.includes("\n") || makeVisible(text) !== text))
    throw invalid("A grant must not hold control or invisible characters.");
  const subject = checkSubject(lines, tool);
  return {
    ...request,
    ...subject,
    // A tool that takes code is given whatever code the agent likes.
    scripts: subject.pattern === null ? "any" : request.scripts,
    name: oneLine(name || lines.join(", ") || subject.tool, 120),
    reason: oneLine(request.reason, 1000),
    paths: [...new Set(request.paths.map(checkPath))],
    hosts: [...new Set(request.hosts.map(checkHost))],
    contexts: [...new Set(request.contexts)],
    session,
    maxUses: request.maxUses ?? null,
  };
}
