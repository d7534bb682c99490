import { entriesOf } from "./check";
import { type Call, type Evidence, REQUEST_DROPS } from "./evidence";

/** One call as its callers and the log each tell it, with the faults that could have met it. */
export function storyOf(call: Call, { faults, log }: Evidence): string[] {
  const { id, sentAt, endedAt = Infinity } = call;
  const couldMeet = ({ kind, where, at }: Evidence["faults"][number]) =>
    sentAt < at &&
    at < endedAt &&
    (!REQUEST_DROPS.some((drop) => drop === kind) || where.includes(id ?? "none"));
  const seen = [
    ...call.votes.map(({ answeredAt, approver, decision, status, detail = "" }) => ({
      at: answeredAt,
      what: `${approver} sent ${decision}, and heard ${status} ${detail}`,
    })),
    ...call.runs.map(({ answeredAt, command, on }) => ({
      at: answeredAt,
      what: `“${command}” ran on its ${on}`,
    })),
    ...faults
      .filter(couldMeet)
      .map(({ at, kind, where, time }) => ({ at, what: `${kind}: ${where}, ${time}` })),
  ];
  return [
    `${call.name}: “${call.command}”, told ${call.heard.join(", ")}`,
    ...seen.sort((a, b) => a.at - b.at).map(({ what }) => `  seen  ${what}`),
    ...entriesOf(log)
      .filter(({ action }) => id && action === id)
      .map(({ at, type }) => `  log   ${at} ${type}`),
  ];
}
