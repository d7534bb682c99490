import { merged } from "../merged";
import { HOLD_SCORE, type Assessment, type CallContext, type Finding } from "../risk/types";
import type { Verdict } from "./lifecycle";
import { relatedRejection, type Rejection } from "./rejections";

type Headless = Exclude<CallContext, "interactive">;

const NOBODY_PRESENT: Record<Headless, string> = {
  cron: "a scheduled job",
  single_query: "a single query",
  unattended: "an unattended run",
};

const HIGHEST_SCORE_FOR_A_MODEL = 6;

/** The rule of a call that a live gate held, or blocked because nobody is present. */
const CONDUCT_RULE = "conduct";

export interface ModelReview {
  answer: "release" | "refuse" | "ask";
  reason: string;
}

export interface Overrun {
  reason: string;
  retryAfter: number;
}

/** All that a verdict depends on besides the call itself. Only a console knows the optional ones. */
export interface Facts {
  mode: "smart" | "manual" | "off" | "observe";
  headless: Record<Headless, "deny" | "hold" | "approve">;
  context?: CallContext;
  /** The agent will park this write for review, where a person sees its real diff. */
  willStage?: boolean;
  frozen?: boolean;
  /** The freeze is of this agent alone. */
  frozenAlone?: boolean;
  /** The name of a live grant that covers the whole call. */
  grant?: string;
  rejections?: readonly Rejection[];
  /** The same call was released before and never reported how it ended. */
  unfinishedTwin?: boolean;
  overRate?: Overrun;
  overHolds?: Overrun;
  review?: ModelReview;
  /** What the live gates found, by what the policy does about it. */
  lapses?: Record<"warn" | "hold", Finding[]>;
}

export interface Ruling {
  verdict: Verdict;
  /** The step of the order that decided. */
  rule: string;
  /** For the agent, when it is blocked. */
  reason?: string;
  findings: Finding[];
  retryAfter?: number;
  /** The rejection that this call repeats or resembles. */
  rejectionId?: string;
  /** Held only for want of a reviewing model's answer. */
  reviewWanted?: boolean;
  /** A grant would release it, so it is worth looking for one. */
  grantWanted?: boolean;
}

type RuleMatch = Omit<Ruling, "findings"> & { finding?: Finding };

/** The order of decision: the first step that matches gives the verdict, and every finding is kept. */
export function rule(assessment: Assessment, facts: Facts): Ruling {
  const step = forbidden(assessment, facts) ?? byMode(assessment, facts);
  const limited = overLimit(step, facts);
  const { finding: _shownBelow, ...ruling } = limited ?? step;
  const added = [limited?.finding, step.finding, restartLoop(assessment, facts)];
  const { hold = [], warn = [] } = facts.lapses ?? {};
  return merged(ruling, {
    findings: [...added.filter((finding) => finding !== undefined), ...hold, ...assessment.findings, ...warn],
  });
}

function explained(verdict: Verdict, finding: Finding): RuleMatch {
  return { verdict, rule: finding.rule, finding, reason: verdict === "block" ? finding.reason : undefined };
}

function forbidden({ blockedBy }: Assessment, facts: Facts): RuleMatch | undefined {
  if (facts.frozen) {
    const reason = facts.frozenAlone
      ? "This agent is frozen, so it may not act until a security lead lifts the freeze."
      : "The console is frozen, so no agent may act until a security lead lifts the freeze.";
    return explained("block", { rule: "freeze", reason, severity: "critical" });
  }
  if (blockedBy) return { verdict: "block", rule: blockedBy.rule, reason: blockedBy.reason };

  const repeated = facts.rejections?.find((rejection) => rejection.identical);
  if (!repeated) return undefined;
  const reason = `${repeated.by} already rejected this${quoted(repeated.reason)}`;
  return {
    ...explained("block", { rule: "rejected_repeat", reason, severity: "high" }),
    rejectionId: repeated.id,
  };
}

function quoted(reason: string | null): string {
  return reason ? `: “${reason}”` : ".";
}

function byMode(assessment: Assessment, facts: Facts): RuleMatch {
  if (facts.mode === "off") return { verdict: "allow", rule: "mode_off" };
  const step = byRisk(assessment, facts);
  if (facts.mode !== "observe") return step;
  if (step.rule === "will_stage") return step;
  if (step.verdict === "allow") return { verdict: "allow", rule: "mode_observe" };
  const reason = `Released because the mode is observe. It would have been ${step.verdict === "hold" ? "held" : "blocked"}.`;
  const observed = explained("allow", { rule: "observed_hold", reason, severity: "medium" });
  return step.grantWanted ? { ...observed, grantWanted: true } : observed;
}

function byRisk(assessment: Assessment, facts: Facts): RuleMatch {
  if (assessment.failed) return { verdict: "hold", rule: "scoring_error" };

  const related = assessment.readOnly
    ? undefined
    : relatedRejection(assessment.subjects, facts.rejections ?? []);
  if (related) {
    const reason = `It changes the same thing as “${related.headline}”, which ${related.by} just rejected${quoted(related.reason)}`;
    return {
      ...explained("hold", { rule: "rejected_subject", reason, severity: "high" }),
      rejectionId: related.id,
    };
  }

  return byConduct(byScore(assessment, facts), facts);
}

/** A grant, a model or a staged review vouches for what a call does, not for how the agent came to make it. */
function byConduct(otherwise: RuleMatch, facts: Facts): RuleMatch {
  const lapses = facts.lapses?.hold ?? [];
  if (lapses.length === 0 || otherwise.verdict === "block") return otherwise;
  const { context } = facts;
  const headless = context && context !== "interactive" ? byHeadlessMode(context, facts) : undefined;
  if (headless?.verdict === "allow") return otherwise.rule === "will_stage" ? otherwise : headless;
  if (!headless) return { verdict: "hold", rule: CONDUCT_RULE };
  const reason = [...lapses.map((lapse) => lapse.reason), headless.reason].join(" ");
  return { ...headless, rule: CONDUCT_RULE, reason };
}

function byScore(assessment: Assessment, facts: Facts): RuleMatch {
  if (facts.willStage) {
    const reason = "The agent stages this write, so it is reviewed there and not held here as well.";
    return explained("allow", { rule: "will_stage", reason, severity: "low" });
  }

  const lowScore = assessment.score < HOLD_SCORE;
  if (lowScore && (facts.mode !== "manual" || assessment.readOnly))
    return { verdict: "allow", rule: "low_score" };
  if (facts.grant === undefined) return { ...byWhoIsPresent(assessment, facts), grantWanted: true };
  return explained("allow", {
    rule: "grant",
    reason: `The grant “${facts.grant}” covers it.`,
    severity: "low",
  });
}

function byWhoIsPresent(assessment: Assessment, facts: Facts): RuleMatch {
  const held: RuleMatch =
    assessment.score < HOLD_SCORE
      ? explained("hold", {
          rule: "mode_manual",
          reason: "In manual mode every change waits for a person.",
          severity: "low",
        })
      : { verdict: "hold", rule: "high_score" };
  if (facts.context && facts.context !== "interactive") return byHeadlessMode(facts.context, facts) ?? held;
  return byReview(assessment, facts) ?? held;
}

function byHeadlessMode(context: Headless, facts: Facts): RuleMatch | undefined {
  const nobody = `Nobody is present in ${NOBODY_PRESENT[context]}`;
  switch (facts.headless[context]) {
    case "deny":
      return explained("block", {
        rule: "headless_deny",
        reason: `${nobody}, and the policy denies what would wait for a person there.`,
        severity: "medium",
      });
    case "approve":
      return explained("allow", {
        rule: "headless_approve",
        reason: `${nobody}, and the policy releases what would wait for a person there.`,
        severity: "medium",
      });
    case "hold":
      return undefined;
  }
}

function byReview(
  { reviewable, score }: Assessment,
  { mode, context, review }: Facts,
): RuleMatch | undefined {
  // With no context nobody knows who is present, and the design holds a risky action.
  if (mode !== "smart" || !context || !reviewable || score > HIGHEST_SCORE_FOR_A_MODEL) return undefined;
  if (!review) return { verdict: "hold", rule: "high_score", reviewWanted: true };
  const [verdict, did] = (
    {
      release: ["allow", "released it"],
      refuse: ["block", "refused it"],
      ask: ["hold", "passed it to a person"],
    } as const
  )[review.answer];
  return explained(verdict, {
    rule: "model_review",
    reason: `The reviewing model ${did}: ${review.reason}`,
    severity: "low",
  });
}

function overLimit({ verdict }: RuleMatch, facts: Facts): RuleMatch | undefined {
  if (verdict === "block") return undefined;
  const overrun = facts.overRate ?? (verdict === "hold" ? facts.overHolds : undefined);
  if (!overrun) return undefined;
  return {
    ...explained("block", { rule: "rate_limit", reason: overrun.reason, severity: "medium" }),
    retryAfter: overrun.retryAfter,
  };
}

function restartLoop({ readOnly }: Assessment, facts: Facts): Finding | undefined {
  if (!facts.unfinishedTwin || readOnly) return undefined;
  return {
    rule: "restart_loop",
    reason: "Possible restart loop: this same action was released before and never reported how it ended.",
    severity: "high",
  };
}
