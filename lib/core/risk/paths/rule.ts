import type { Hit, Range } from "../judgement";
import { type Access, isChange } from "./access";
import type { Spot, Zone } from "./zones";

/** What every rule states, whatever it looks at. */
export interface RuleBase {
  id: string;
  score: number;
  /** Why it matters, in one plain sentence. */
  reason: string;
  floor?: true;
  selfChange?: true;
  isGuess?: true;
  irreversible?: string;
  /** It would hold the call if no snapshot could be taken. */
  needsSnapshot?: boolean;
  /** It guesses from a name what would be lost, and gives way to what the disk shows. */
  byName?: true;
}

export interface Examples {
  /** Commands that must raise this rule. */
  match: string[];
  /** Look-alikes that must not. */
  ignore: string[];
}

export interface PathRule extends RuleBase, Examples {
  applies(spot: Spot, access: Access): boolean;
}

export const changes =
  (zone: Zone) =>
  (spot: Spot, access: Access): boolean =>
    spot.zone === zone && isChange(access);

export function hitOf(rule: RuleBase, range?: Range, lead?: string): Hit {
  const hit: Hit = {
    rule: rule.id,
    reason: lead ? `${lead} ${rule.reason}` : rule.reason,
    score: rule.score,
  };
  if (lead) hit.plainReason = rule.reason;
  if (range) hit.range = range;
  if (rule.isGuess) hit.isGuess = true;
  if (rule.floor) hit.floor = true;
  if (rule.selfChange) hit.selfChange = true;
  if (rule.irreversible) hit.irreversible = rule.irreversible;
  if (rule.needsSnapshot) hit.needsSnapshot = true;
  return hit;
}
