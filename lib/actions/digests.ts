import type { Gathered } from "@/lib/core/evidence/topics";
import { canonicalJson } from "@/lib/core/json/canonical";
import { withMarkedNumbers } from "@/lib/core/json/numbers";
import type { Call } from "@/lib/core/risk/types";
import { inertLine } from "@/lib/core/text/inert";
import { keyedHash } from "@/lib/services/keys";

/** What an approval is bound to. Keyed, because a plain hash would let a masked secret be guessed. */
export function callDigest(agentId: string, { tool, args, cwd, backend }: Call): string {
  // Naming no backend means the local one. Another is bound as it is shown, since that is what is stored.
  const elsewhere = backend && backend !== "local" ? inertLine(backend) : undefined;
  const call = { agentId, tool, args: withMarkedNumbers(args), cwd, backend: elsewhere };
  return keyedHash("digest", canonicalJson(call));
}

export function requestDigest(request: unknown): string {
  return keyedHash("digest", canonicalJson(request));
}

/** Of the inspected record. Null if there is none, or it could not be read. */
export function stateDigest(inspection: { state?: string } | undefined): string | null {
  return inspection?.state === undefined ? null : keyedHash("digest", `state ${inspection.state}`);
}

/** Of the scripts that were read, and of those that were absent. Null if the call asked for none. */
export function scriptsDigest({ file = [] }: Gathered): string | null {
  return file.length === 0 ? null : keyedHash("digest", `scripts ${canonicalJson(Object.fromEntries(file))}`);
}
