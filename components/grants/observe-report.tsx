import { Eye } from "lucide-react";
import type { ReactNode } from "react";
import { countOf } from "@/lib/core/text/words";
import type { ObserveReport as Report } from "@/lib/features/observe/report";
import { Notice } from "../ui/notice";
import { Empty, Section } from "../ui/page";
import { ExactTime } from "../ui/time";
import { CallLink } from "./call-groups";
import { StopObserving } from "./stop-observing";
import { SuggestionList } from "./suggestion-list";

function Figures({ calls, prompts, refused, granted }: Report): ReactNode {
  const figures = {
    "Calls observed": calls,
    "Would have asked a person": prompts,
    "Would have been blocked": refused,
    "Now covered by a grant": granted,
  };
  return (
    <dl className="grid grid-cols-2 gap-3 md:grid-cols-4">
      {Object.entries(figures).map(([label, count]) => (
        <div key={label} className="panel flex flex-col-reverse justify-end p-4">
          <dt className="text-muted">{label}</dt>
          <dd className="text-2xl font-semibold tabular-nums">{count.toLocaleString("en")}</dd>
        </div>
      ))}
    </dl>
  );
}

function Causes({ prompts, refused, rules, grants }: Report): ReactNode {
  const removed = grants.reduce((sum, { calls }) => sum + calls, 0);
  return (
    <>
      <Section title="From which rules">
        <ul className="panel divide-y">
          {rules.map(({ rule, calls, example }) => (
            <li key={rule} className="flex items-baseline gap-4 px-4 py-2.5">
              <span className="grid min-w-0 grow grid-cols-1 items-baseline justify-items-start gap-x-4 sm:grid-cols-[14rem_minmax(0,1fr)]">
                <span className="font-medium first-letter:uppercase">{rule.replaceAll("_", " ")}</span>
                <CallLink {...example} />
              </span>
              <span className="shrink-0 text-muted tabular-nums">{countOf(calls, "call")}</span>
            </li>
          ))}
        </ul>
      </Section>
      <Section
        title="Grants that would remove most"
        lead={
          removed > 0
            ? `Together they cover ${removed} of the ${prompts + refused}. Nobody has approved these calls, so read each one first.`
            : "No call came up twice in a form that a grant can cover."
        }
      >
        {removed > 0 && <SuggestionList suggestions={grants} verb="Observed" />}
      </Section>
    </>
  );
}

export function ObserveReport({ report }: { report: Report }): ReactNode {
  const { agent, observing, period, limitedTo, rules } = report;
  return (
    <>
      <div className="mb-4 flex flex-wrap items-center gap-3">
        <div className="min-w-0 grow basis-72">
          <Notice tone={observing ? "warn" : "neutral"}>
            {observing
              ? `${agent.name} is in observe mode: its risky calls run without asking. Only forbidden ones are blocked.`
              : `${agent.name} is not in observe mode.`}
          </Notice>
        </div>
        {observing && <StopObserving agent={agent} />}
      </div>
      {period ? (
        <>
          <Figures {...report} />
          <p className="mt-2 text-xs text-muted">
            From <ExactTime at={period.from} /> to <ExactTime at={period.to} />, judged by today’s policy.
            {limitedTo && ` Only the latest ${countOf(limitedTo, "risky call")} are counted.`}
          </p>
          {rules.length > 0 && <Causes {...report} />}
        </>
      ) : (
        <Empty icon={Eye} title="No call has been observed">
          <p>
            A day of ordinary work in observe mode is usually enough to tell how often people would be asked.
          </p>
        </Empty>
      )}
    </>
  );
}
