import type { Access } from "./access";
import { LOSS_RULES } from "./loss-rules";
import type { PathRule } from "./rule";
import { SELF_RULES } from "./self-rules";
import { SENSITIVE_RULES } from "./sensitive-rules";
import type { Spot } from "./zones";

export const PATH_RULES: PathRule[] = [...SELF_RULES, ...SENSITIVE_RULES, ...LOSS_RULES];

export function pathRulesFor(spot: Spot, access: Access): PathRule[] {
  if (spot.zone === "stream") return [];
  return PATH_RULES.filter((rule) => rule.applies(spot, access));
}
