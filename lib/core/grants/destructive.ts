import type { Assessment } from "../risk/types";
import { setOf } from "../shell/data";
import { wordSet, wordsOf } from "../text/words";
import { toolReach, type CallToCover } from "./cover";
import { effectsOf } from "./effects";
import { SHELL_TOOL } from "./scope";

const GRAVE_SCORE = 8;
const REMOVERS = setOf("rm rmdir unlink shred truncate dd");
/** Looked for in the names of rules and tools, so that a new rule of these kinds counts too. */
const DESTROYING = wordSet(`delete destroy destroys destructive drop discard rewrite reset remove purge erase
  format shred wipe kill credentials secret secrets`);

const namesDestruction = (name: string): boolean => wordsOf(name).some((word) => DESTROYING.has(word));

/** It destroys something, cannot be taken back, exposes a secret or changes the agent itself. */
export function isDestructive(
  candidate: CallToCover,
  { score, irreversible, findings }: Assessment,
): boolean {
  const { call, place } = candidate;
  if (score >= GRAVE_SCORE || irreversible !== undefined) return true;
  if ([call.tool, ...findings.map(({ rule }) => rule)].some(namesDestruction)) return true;
  if (call.tool !== SHELL_TOOL) return toolReach(candidate).judged.hits.some(({ selfChange }) => selfChange);
  const { hits, steps } = effectsOf(String(call.args.command), candidate.shell?.start ?? place);
  return hits.some(({ selfChange }) => selfChange) || steps.some(({ program }) => REMOVERS.has(program));
}
