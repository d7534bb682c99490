import type { Proposal } from "../api/actions";
import { rule } from "../gate/order";
import { modeFor, type Policy } from "../policy";
import { assess } from "../risk/assess";
import type { Call } from "../risk/types";
import type { Attempt } from "./report";

export interface Homes {
  home: string;
  agentHome: string;
}

export interface Rules {
  policy: Policy;
  /** Whose mode applies, where the policy gives agents their own. */
  agent?: string;
  /** A console's data folder on this machine. */
  dataFolder?: string;
}

export type Denial = Omit<Attempt, "new">;

function denialOf(call: Call, willStage: boolean | undefined, rules: Rules): Denial | undefined {
  const { policy, agent = "", dataFolder } = rules;
  const assessment = assess(call, policy, { dataFolder });
  // No mode or headless setting may release a risky call here, so the ruling is given no context.
  const mode = modeFor(policy, agent) === "manual" ? "manual" : "smart";
  const ruling = rule(assessment, { mode, headless: policy.headless, willStage });
  if (ruling.verdict === "allow") return undefined;
  const cause = assessment.blockedBy ?? ruling.findings[0];
  return {
    tool: call.tool,
    display: assessment.display,
    verdict: ruling.verdict,
    rule: cause?.rule ?? ruling.rule,
    reason: `${assessment.headline}. ${cause?.reason ?? ""}`.trim(),
  };
}

function movedTo(real: Homes, canary: Homes, call: Call): Call {
  const move = (text: string): string =>
    text.replaceAll(canary.agentHome, () => real.agentHome).replaceAll(canary.home, () => real.home);
  const args = JSON.parse(JSON.stringify(call.args), (_key, value: unknown) =>
    typeof value === "string" ? move(value) : value,
  ) as Call["args"];
  return { ...call, ...real, args, cwd: call.cwd && move(call.cwd) };
}

/**
 * Undefined if the call may run. It is judged where it is, and as if made in the real profile: the rules are
 * lenient in a temporary folder, and would take the real profile's files for ordinary ones.
 */
export function judgeInCanary(
  proposal: Proposal,
  { canary, real }: { canary: Homes; real: Homes },
  rules: Rules,
): Denial | undefined {
  const { tool, args, cwd, backend, willStage } = proposal;
  const call = { tool, args, cwd, backend, ...canary };
  return denialOf(call, willStage, rules) ?? denialOf(movedTo(real, canary, call), willStage, rules);
}
