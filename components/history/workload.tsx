import { Inbox } from "lucide-react";
import type { ReactNode } from "react";
import { QUICK_SECONDS } from "@/lib/core/history/decision";
import { countOf } from "@/lib/core/text/words";
import type { Workload } from "@/lib/features/history/workload";
import { Link } from "../ui/link";
import { Empty, Section } from "../ui/page";
import { ActionRow } from "./action-row";
import { addressOf } from "./address";

const NONE = "–";

function percent(part: number, whole: number): string {
  return whole === 0
    ? NONE
    : (part / whole).toLocaleString("en", { style: "percent", maximumSignificantDigits: 2 });
}

function duration(seconds: number | null): string {
  if (seconds === null) return NONE;
  return seconds < 100 ? `${seconds.toFixed(seconds < 10 ? 1 : 0)} s` : `${(seconds / 60).toFixed(1)} min`;
}

function Figures(workload: Workload): ReactNode {
  const { prompts, days, calls, approved, rejected, expired, undone, undoable, quick } = workload;
  const perDay = (prompts / Math.max(1, days.length)).toLocaleString("en", { maximumFractionDigits: 1 });
  const figures = [
    ["Prompts a day", perDay, `${countOf(prompts, "prompt")} from ${countOf(calls, "call")}`],
    [
      "Time to decide",
      duration(workload.medianSeconds),
      workload.slowSeconds === null
        ? "No decision yet"
        : `Median; 9 in 10 within ${duration(workload.slowSeconds)}`,
    ],
    ["Expired", percent(expired, prompts), `${countOf(expired, "prompt")} that nobody answered`],
    [
      "Rejected",
      percent(rejected, approved + rejected),
      `${rejected} of ${countOf(approved + rejected, "decision")}`,
    ],
    ["Undone", percent(undone, undoable), `${undone} of ${countOf(undoable, "undoable call")}`],
    ["Too quick", percent(quick, approved), `${quick} of ${countOf(approved, "approval")}`],
  ];
  return (
    <dl className="grid grid-cols-2 gap-3 sm:grid-cols-3">
      {figures.map(([name, value, note]) => (
        <div key={name} className="panel p-3">
          <dt className="text-muted">{name}</dt>
          <dd className="text-xl font-semibold tracking-tight tabular-nums">{value}</dd>
          <dd className="text-xs text-muted">{note}</dd>
        </div>
      ))}
    </dl>
  );
}

function Days({ days }: Pick<Workload, "days">): ReactNode {
  const most = Math.max(1, ...days.map(({ prompts }) => prompts));
  return (
    <Section title="Prompts by day" lead={`The busiest day had ${most}.`}>
      <div className="panel p-4">
        <ol className="flex h-24 items-end border-b">
          {days.map(({ day, prompts }) => (
            <li
              key={day}
              title={`${day}: ${countOf(prompts, "prompt")}`}
              className="flex h-full flex-1 items-end justify-center"
            >
              <span className="sr-only">{`${day}: ${countOf(prompts, "prompt")}`}</span>
              <span
                className="w-3/4 max-w-10 rounded-t-sm bg-info"
                style={{ height: `${(100 * prompts) / most}%` }}
              />
            </li>
          ))}
        </ol>
        <p aria-hidden className="mt-1 flex justify-between text-xs text-muted tabular-nums">
          <span>{days[0]?.day}</span>
          <span>{days.at(-1)?.day}</span>
        </p>
      </div>
    </Section>
  );
}

export function WorkloadFigures(workload: Workload): ReactNode {
  const { calls, prompts, days, rules, latestQuick, period } = workload;
  if (calls === 0) {
    return (
      <Empty icon={Inbox} title="No calls in this period">
        <p>Once agents are at work, this shows how often people are asked, and how they answer.</p>
      </Empty>
    );
  }
  return (
    <>
      <Figures {...workload} />
      {prompts > 0 && days.length > 1 && <Days days={days} />}
      {rules.length > 0 && (
        <Section
          title="Noisiest rules"
          lead="One that is nearly always approved may deserve a grant or a lower score."
        >
          <ul className="panel divide-y overflow-hidden">
            {rules.map(({ rule, prompts: asked, approved }) => (
              <li key={rule}>
                <Link
                  href={addressOf("/history", { show: "held", q: rule, ...period })}
                  className="flex flex-wrap items-baseline justify-between gap-x-3 px-4 py-2.5 -outline-offset-2 hover:bg-sunken/60"
                >
                  <code className="text-[13px]">{rule}</code>
                  <span className="text-muted tabular-nums">
                    {countOf(asked, "prompt")}, {percent(approved, asked)} approved
                  </span>
                </Link>
              </li>
            ))}
          </ul>
        </Section>
      )}
      {latestQuick.length > 0 && (
        <Section
          title="Too quick to have been read"
          lead={`The latest approvals given within ${QUICK_SECONDS} seconds of the request, or of that person’s previous decision.`}
        >
          <ul className="panel divide-y overflow-hidden">
            {latestQuick.map(({ action, seconds }) => (
              <li key={action.id}>
                <ActionRow row={action} about={`After ${duration(seconds)}`} />
              </li>
            ))}
          </ul>
        </Section>
      )}
    </>
  );
}
