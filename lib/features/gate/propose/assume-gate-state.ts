import { entryFor } from "@/lib/core/policy";
import { HOLD_SCORE, type Assessment } from "@/lib/core/risk/types";
import type { VersionedPolicy } from "@/lib/services/policies";
import type { GateState } from "./read-gate-state";

/** A wrong assumption has the call judged twice, which for a long one would cost more than a read. */
const LONGEST_DISPLAY = 10_000;

/**
 * Most calls are harmless reads with nothing in their way. Such a call is judged as if that were so, and
 * `stillAsJudged` makes its write depend on it, which saves a trip to the database. Gives nothing for any other call.
 */
export function assumeGateState(
  tool: string,
  { readOnly, blockedBy, score, display }: Assessment,
  { version, policy }: VersionedPolicy,
): GateState | undefined {
  if (!readOnly || blockedBy || score >= HOLD_SCORE || display.length > LONGEST_DISPLAY) return undefined;
  // A connector must not be asked for an agent that turns out to be frozen or over its rate.
  if (entryFor(policy, tool)?.inspect) return undefined;
  return {
    isAssumed: true,
    tokenLive: true,
    policyVersion: version,
    frozen: false,
    frozenAlone: false,
    companion: null,
    earlier: null,
    rejections: [],
    unfinishedTwin: false,
  };
}
