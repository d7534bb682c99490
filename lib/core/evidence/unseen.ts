import { merged } from "../merged";
import type { Policy } from "../policy";
import { assess } from "../risk/assess";
import type { Assessment, Call, Finding, Surroundings } from "../risk/types";
import type { Answer, Evidence, Topic } from "./topics";

const NOT_SEEN: Finding = {
  rule: "not_seen",
  reason: "The files that it would run or change could not be seen, so it was judged by its text.",
  severity: "low",
};

export interface Judged {
  assessment: Assessment;
  unanswered: [topic: Topic, about: string][];
  /** The answers about files that would run. */
  files: Answer<"file">[];
}

/** Judges a call. If a question goes unanswered, a finding says so, unless the call only reads. */
export function assessNotingUnseen(call: Call, policy: Policy, surroundings: Surroundings): Judged {
  const { unanswered, files }: Omit<Judged, "assessment"> = { unanswered: [], files: [] };
  const evidence: Evidence = {
    workspace: surroundings.evidence?.workspace,
    ask(topic, about) {
      const answer = surroundings.evidence?.ask(topic, about);
      if (topic === "exported") return answer;
      if (!answer) unanswered.push([topic, about]);
      else if (topic === "file") files.push(answer as Answer<"file">);
      return answer;
    },
  };
  const assessment = assess(call, policy, merged(surroundings, { evidence }));
  // Every write asks where links lead, which is not worth a finding on each.
  if (unanswered.some(([topic]) => topic !== "link") && !assessment.readOnly && !assessment.blockedBy)
    assessment.findings.push(NOT_SEEN);
  return { assessment, unanswered, files };
}
