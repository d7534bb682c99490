import type { Hit, Range } from "../judgement";

/** What every rule states, whatever it looks at. */
export interface RuleBase {
  id: string;
  score: number;
  /** Why it matters, in one plain sentence. */
  reason: string;
  floor?: true;
  selfChange?: true;
  irreversible?: string;
  /** Commands that must raise this rule. */
  match: string[];
  /** Look-alikes that must not. */
  ignore: string[];
}

export function hitOf(rule: RuleBase, range?: Range, lead?: string): Hit {
  const hit: Hit = {
    rule: rule.id,
    reason: lead ? `${lead} ${rule.reason}` : rule.reason,
    score: rule.score,
  };
  if (range) hit.range = range;
  if (rule.floor) hit.floor = true;
  if (rule.selfChange) hit.selfChange = true;
  if (rule.irreversible) hit.irreversible = rule.irreversible;
  return hit;
}
