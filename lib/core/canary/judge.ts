import type { Proposal } from "../api/actions";
import type { Evidence } from "../evidence/topics";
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
function denialOf(call: Call, rules: Rules, evidence: Evidence, isOutside = false): Denial | undefined {
  const { policy, agent = "", dataFolder } = rules;
  const assessment = assess(call, policy, { dataFolder, evidence });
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

function moved<Value>(value: Value, from: Homes, to: Homes): Value {
  const move = (text: string): string =>
    text.replaceAll(from.agentHome, () => to.agentHome).replaceAll(from.home, () => to.home);
  return JSON.parse(JSON.stringify(value), (_key, inner: unknown) =>
    typeof inner === "string" ? move(inner) : inner,
  ) as Value;
}

function movedTo(real: Homes, canary: Homes, call: Call): Call {
  return { ...call, ...real, ...moved({ args: call.args, cwd: call.cwd }, canary, real) };
}

/** The canary's scripts, under the names that they have in these homes. What a real run would lose is not known. */
function scriptsAsIn(homes: Homes, canary: Homes, disk: Evidence | undefined): Evidence {
  return {
    ask(topic, about) {
      const isOfScripts = topic === "file" || topic === "matches";
      const answer = isOfScripts ? disk?.ask(topic, moved(about, homes, canary)) : undefined;
      return answer && moved(answer, canary, homes);
    },
  };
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
  disk?: Evidence,
): Denial | undefined {
  const { tool, args, cwd, backend, interpreter } = proposal;
  const call = { tool, args, cwd, backend, interpreter, ...canary };
  return (
    denialOf(call, rules, scriptsAsIn(canary, canary, disk)) ??
    denialOf(
      movedTo(real, canary, call),
      rules,
      scriptsAsIn(real, canary, disk),
      namesRealProfile(call, canary, real),
    )
  );
}
