import type { Verdict } from "../../gate/lifecycle";
import { rule } from "../../gate/order";
import { parsePolicy, type Policy } from "../../policy";
import { assess } from "../assess";
import type { Assessment, Surroundings, ToolArgs } from "../types";

type Judged = Assessment & { verdict: Verdict };

const PLACE = { cwd: "/home/dev/app", home: "/home/dev", agentHome: "/home/dev/.hermes" };
const policies = new Map<string, Policy>();

export function policyOf(text: string): Policy {
  const known = policies.get(text);
  if (known) return known;
  const parsed = parsePolicy(text);
  if (!parsed.ok) throw new Error(JSON.stringify(parsed.errors));
  policies.set(text, parsed.policy);
  return parsed.policy;
}

/** A call's assessment and verdict, in a project folder under the user's home. */
export function judged(
  tool: string,
  args: ToolArgs = {},
  policyText = "",
  surroundings?: Surroundings,
): Judged {
  const policy = policyOf(policyText);
  const assessment = assess({ tool, args, ...PLACE }, policy, surroundings);
  return { ...assessment, verdict: rule(assessment, policy).verdict };
}

export function shell(command: unknown, policyText = ""): Judged {
  return judged("terminal", { command }, policyText);
}

/** The text that the worst finding highlights. */
export function marked({ display, findings }: Assessment): string | undefined {
  const span = findings[0]?.span;
  return span && [...display].slice(...span).join("");
}
