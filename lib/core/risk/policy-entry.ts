import type { ToolRule } from "../policy";
import type { Template, Variables } from "../policy/cel";
import type { ToolHit } from "./tools/judgement";
import { HOLD_SCORE, type Surroundings, type ToolArgs } from "./types";

export const POLICY_ERROR_RULE = "policy_error";

/** A record that could not be read holds the call, whatever its score would have been. */
export function inspectionHits({ inspected }: Surroundings): ToolHit[] {
  if (!inspected || !("failure" in inspected)) return [];
  const reason = `The record could not be read, so a person decides. ${inspected.failure}`;
  return [{ rule: "inspection_failed", reason, score: HOLD_SCORE }];
}

/** The policy's own score for a call. An expression that fails gives a hit that holds the call. */
export function policyHit({ match, score }: ToolRule, variables: Variables): ToolHit | undefined {
  if (score === undefined) return undefined;
  try {
    const value = typeof score === "number" ? score : score(variables);
    const reason =
      value >= HOLD_SCORE
        ? "Your policy asks for approval of actions like this one."
        : "Your policy counts actions like this one as low risk.";
    return { rule: "policy_score", reason, score: value };
  } catch (error) {
    const cause = (error as Error).message;
    const reason = `The policy's score for “${match}” could not be worked out, so a person decides: ${cause}.`;
    return { rule: POLICY_ERROR_RULE, reason, score: 5 };
  }
}

/** A template over masked values, or nothing if it needs what is not there. */
export function filledIn(
  template: ((...given: Parameters<Template>) => string) | undefined,
  masked: Variables,
  write?: (value: unknown) => string,
): string | undefined {
  try {
    return template?.(masked, write).trim() || undefined;
  } catch {
    return undefined;
  }
}

/** Names the record that an entry's `inspect` reads, so that two changes to one record share a subject. */
export function inspectSubject({ inspect }: ToolRule, maskedArgs: ToolArgs): string | undefined {
  const masked = { args: maskedArgs };
  const call = filledIn(inspect?.call, masked, String);
  if (!inspect || call === undefined) return undefined;
  const values = Object.values(inspect.args).map((value) =>
    filledIn((variables) => String(value(variables)), masked),
  );
  return [`inspect:${inspect.connector}`, call, ...values].join(" ");
}
