// What the model is told when a call does not run.
import type { WireAction } from "../api/actions";

const STOP = "Do not retry it, rephrase it or reach the same result another way.";
const NOBODY_ANSWERED = "Nobody answered in Countersign in time.";

function sentence(text: string): string {
  return text.trim().replace(/(?<![.!?])$/, ".");
}

export function notRun(why: string, advice = `${STOP} Tell the user.`): string {
  return `This call was not run. ${sentence(why)} ${advice}`;
}

function whyNot({ state, reason, decidedBy, findings }: WireAction): string {
  switch (state) {
    case "rejected":
      return `${decidedBy?.name ?? "A person"} rejected it in Countersign. ${reason ? `Reason: "${reason}"` : "No reason was given"}`;
    case "held":
      return NOBODY_ANSWERED;
    case "expired":
      return decidedBy ? "It was approved in Countersign, but the approval lapsed unused." : NOBODY_ANSWERED;
    case "cancelled":
      return `It was cancelled in Countersign: ${reason ?? "no reason was given"}`;
    case "blocked":
      return `Countersign blocked it: ${reason ?? findings.map((finding) => finding.reason).join(" ")}`;
    default:
      return `Countersign did not release it (its state is ${state}).`;
  }
}

export function refusalOf(action: WireAction): string {
  const { id, retryAfter } = action;
  const advice = retryAfter && `Do not work round this limit, and do not retry for ${retryAfter} seconds.`;
  return `${notRun(whyNot(action), advice || undefined)} (Countersign action ${id})`;
}
