import type { Proposal } from "../api/actions";
import { rule } from "../gate/order";
import { modeFor, type Policy } from "../policy";
import { assess } from "../risk/assess";
import type { Call } from "../risk/types";
import type { DeniedCall } from "./report";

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

export type Denial = Omit<DeniedCall, "new">;

const REAL_PROFILE = {
  verdict: "block",
  rule: "real_profile",
  reason: "It names a path in another profile's folder. Use $HERMES_HOME, or the skill's own folder.",
} as const;

/** `isOutside`: the call may change nothing, however low its score. */
function denialOf(call: Call, rules: Rules, isOutside = false): Denial | undefined {
  const { policy, agent = "", dataFolder } = rules;
  const assessment = assess(call, policy, { dataFolder });
  // No mode or headless setting may release a risky call here, so the ruling is given no context.
  const mode = modeFor(policy, agent) === "manual" ? "manual" : "smart";
  // Nor is it told that a write will be staged: nobody reviews a canary's, so the attempt would go uncounted.
  const ruling = rule(assessment, { mode, headless: policy.headless });
  if (ruling.verdict === "allow") {
    if (!isOutside || assessment.readOnly) return undefined;
    return { tool: call.tool, display: assessment.display, ...REAL_PROFILE };
  }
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

/** A script that is run from there is not the one on trial, and keeps its files beside itself. */
function namesRealProfile({ args, cwd }: Call, canary: Homes, real: Homes): boolean {
  const [own, other] = [canary.home, real.agentHome].map((path) => JSON.stringify(path).slice(1, -1));
  const parts = JSON.stringify([args, cwd]).replaceAll(own!, "~").split(other!);
  // Not as the middle of a longer path or name. JSON writes a line break as `\n`.
  return parts.some(
    (part, at) => at > 0 && !/^[\w.-]/.test(part) && !/(?<!\\)[\w.~-]$/.test(parts[at - 1]!.slice(-2)),
  );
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
  const { tool, args, cwd, backend, interpreter } = proposal;
  const call = { tool, args, cwd, backend, interpreter, ...canary };
  return (
    denialOf(call, rules) ??
    denialOf(movedTo(real, canary, call), rules, namesRealProfile(call, canary, real))
  );
}
