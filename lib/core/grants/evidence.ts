// What the agent's disk adds to matching a grant: the content of scripts, and where links lead.
import type { Evidence } from "../evidence/topics";
import { judgeTool } from "../risk/tools";
import type { ToolJudgement } from "../risk/tools/judgement";
import type { Finding } from "../risk/types";
import type { CallToCover } from "./cover";
import { mustBeSpelledOut } from "./cover-command";
import { isInside, onlyContacts } from "./limits";
import type { Coverage } from "./scope";

export interface ScriptTerms {
  /** One of `SCRIPT_CHOICES`, or null in a grant that was made before scripts were read. */
  scripts: string | null;
  /** Digests of the content that its maker had before them. */
  reviewed: string[];
}

/** The scripts that a call runs. */
export interface ScriptsRun {
  /** Null if one could not be read. */
  digest: string | null;
  /** A line of one would be held. */
  isRisky: boolean;
}

export const hasRiskyLine = (findings: Finding[]): boolean =>
  findings.some(({ path, severity }) => path !== undefined && severity !== "low");

/** A call that runs no script, or none that can be seen, has no content to hold to. */
export function coversScripts({ scripts, reviewed }: ScriptTerms, run: ScriptsRun | undefined): boolean {
  if (!run || scripts === "any") return true;
  return run.digest !== null && (reviewed.includes(run.digest) || (scripts === null && !run.isRisky));
}

function judged({ call: { tool, args }, place }: CallToCover, evidence?: Evidence): ToolJudgement {
  return judgeTool({ tool, args, place: { ...place, evidence } });
}

/** No pattern spells out a secret, or a file of the agent's, that the call reaches only through a link. */
export function isLinkedToGuarded(candidate: CallToCover, evidence: Evidence): boolean {
  const withoutLinks: Evidence = {
    workspace: evidence.workspace,
    ask: (topic, about) => (topic === "link" ? undefined : evidence.ask(topic, about)),
  };
  const spelled = new Set(judged(candidate, withoutLinks).hits.map(({ rule }) => rule));
  return judged(candidate, evidence).hits.some((hit) => mustBeSpelledOut(hit) && !spelled.has(hit.rule));
}

/** Content that nobody reviewed must be seen to keep to a grant's paths and hosts. */
export function scriptsKeepLimits(
  { paths, hosts }: Coverage,
  candidate: CallToCover,
  evidence?: Evidence,
): boolean {
  if (paths.length + hosts.length === 0) return true;
  const { changedPaths = [], reaches = [], hits } = judged(candidate, evidence);
  return (
    !hits.some(({ rule }) => rule === "unread_script") &&
    (paths.length === 0 || changedPaths.every((path) => isInside(paths, path))) &&
    (hosts.length === 0 || onlyContacts(hosts, reaches))
  );
}
