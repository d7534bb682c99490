import type { ToolRule } from "../policy";
import type { Template } from "../policy/cel";
import type { ToolHit } from "./tools/judgement";
import type { ToolArgs } from "./types";

export const POLICY_ERROR_RULE = "policy_error";

/** The policy's own score for a call. An expression that fails gives a hit that holds the call. */
export function policyHit({ match, score }: ToolRule, args: ToolArgs): ToolHit | undefined {
  if (score === undefined) return undefined;
  try {
    const value = typeof score === "number" ? score : score({ args });
    return {
      rule: "policy_score",
      reason: `The policy's entry for “${match}” scores it ${value}.`,
      score: value,
    };
  } catch (error) {
    const cause = (error as Error).message;
    const reason = `The policy's score for “${match}” could not be worked out, so a person decides: ${cause}.`;
    return { rule: POLICY_ERROR_RULE, reason, score: 5 };
  }
}

/** A template over the masked arguments, or nothing if it needs what is not there. */
export function filledIn(
  template: Template | undefined,
  maskedArgs: ToolArgs,
  write?: (value: unknown) => string,
): string | undefined {
  try {
    return template?.({ args: maskedArgs }, write).trim() || undefined;
  } catch {
    return undefined;
  }
}

/** Names the record that an entry's `inspect` reads, so that two changes to one record share a subject. */
export function inspectSubject({ inspect }: ToolRule, maskedArgs: ToolArgs): string | undefined {
  const call = filledIn(inspect?.call, maskedArgs, String);
  if (!inspect || call === undefined) return undefined;
  const values = Object.values(inspect.args).map((value) =>
    filledIn((variables) => String(value(variables)), maskedArgs),
  );
  return [`inspect:${inspect.connector}`, call, ...values].join(" ");
}
