import type { Policy } from "../policy";
import { assess } from "../risk/assess";
import type { Assessment, Call, Finding, Surroundings } from "../risk/types";
import type { Evidence, Topic } from "./topics";

const NOT_SEEN: Finding = {
  rule: "not_seen",
  reason: "The files that it would run or change could not be seen, so it was judged by its text.",
  severity: "low",
};

/** Judges a call, gives the questions that went unanswered, and says so in a finding unless the call only reads. */
export function assessNotingUnseen(
  call: Call,
  policy: Policy,
  surroundings: Surroundings,
): { assessment: Assessment; unanswered: [topic: Topic, about: string][] } {
  const unanswered: [Topic, string][] = [];
  const evidence: Evidence = {
    ask(topic, about) {
      const answer = surroundings.evidence?.ask(topic, about);
      if (!answer) unanswered.push([topic, about]);
      return answer;
    },
  };
  const assessment = assess(call, policy, { ...surroundings, evidence });
  if (unanswered.length > 0 && !assessment.readOnly && !assessment.blockedBy)
    assessment.findings.push(NOT_SEEN);
  return { assessment, unanswered };
}
