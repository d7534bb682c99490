// Which content of a script a grant covers.
import { judgeTool } from "../risk/tools";
import type { Finding } from "../risk/types";
import type { CallToCover } from "./cover";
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

/** Content that nobody reviewed must itself keep to a grant's paths and hosts. `place` has the evidence. */
export function scriptsKeepLimits({ paths, hosts }: Coverage, { call, place }: CallToCover): boolean {
  if (paths.length + hosts.length === 0) return true;
  const { changedPaths = [], reaches = [] } = judgeTool({ tool: call.tool, args: call.args, place });
  return (
    (paths.length === 0 || changedPaths.every((path) => isInside(paths, path))) &&
    (hosts.length === 0 || onlyContacts(hosts, reaches))
  );
}
