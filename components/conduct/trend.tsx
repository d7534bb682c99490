import type { ReactNode } from "react";
import { countOf } from "@/lib/core/text/words";
import type { AgentTrend, Share } from "@/lib/features/conduct/trends";
import { firstPageOf, type Params } from "../history/address";
import { Link } from "../ui/link";
import { KINDS } from "./kinds";

/** Rounding never turns some into none, or most into all. */
function percent({ affected, sessions }: Share): string {
  const rounded = Math.round((100 * affected) / sessions);
  if (rounded === 0 && affected > 0) return "<1%";
  return rounded === 100 && affected < sessions ? ">99%" : `${rounded}%`;
}

function inWords(share: Share): string {
  return `${share.affected.toLocaleString("en")} of ${countOf(share.sessions, "session")}`;
}

function Chart({ bars, daysPerBar }: { bars: AgentTrend["bars"]; daysPerBar: number }): ReactNode {
  const most = Math.max(...bars.map(({ sessions }) => sessions));
  const unit = daysPerBar === 1 ? "a day" : daysPerBar === 7 ? "a week" : `in ${daysPerBar} days`;
  return (
    <figure className="min-w-0 text-xs text-muted">
      <figcaption className="mb-2 flex flex-wrap items-center gap-x-3 gap-y-1">
        <span className="grow">
          Sessions {unit}, up to {most.toLocaleString("en")}
        </span>
        <span aria-hidden className="flex items-center gap-1">
          <span className="size-2.5 bg-warn" /> With findings
          <span className="ml-2 size-2.5 border border-edge" /> Without
        </span>
      </figcaption>
      <ol className="flex h-24 items-end border-b">
        {bars.map((bar) => {
          const said = `${daysPerBar > 1 ? "From " : ""}${bar.day}: findings in ${inWords(bar)}, ${percent(bar)}`;
          if (bar.sessions === 0) return <li key={bar.day} aria-hidden className="flex-1" />;
          return (
            <li key={bar.day} title={said} className="relative flex h-full flex-1 items-end justify-center">
              <span className="sr-only">{said}</span>
              <span
                className="flex min-h-1 w-3/4 max-w-8 flex-col justify-end ring-1 ring-edge ring-inset"
                style={{ height: `${(100 * bar.sessions) / most}%` }}
              >
                <span className="bg-warn" style={{ height: `${(100 * bar.affected) / bar.sessions}%` }} />
              </span>
            </li>
          );
        })}
      </ol>
      <p aria-hidden className="mt-1 flex justify-between tabular-nums">
        <span>{bars[0]?.day}</span>
        <span>{bars.length > 1 && bars.at(-1)?.day}</span>
      </p>
    </figure>
  );
}

export function Trend({
  trend,
  daysPerBar,
  params,
}: {
  trend: AgentTrend;
  daysPerBar: number;
  params: Params;
}): ReactNode {
  const { agent, counts, bars } = trend;
  return (
    <li className="panel grid grid-cols-1 gap-x-8 gap-y-4 p-4 sm:grid-cols-[15rem_1fr] sm:items-end">
      <div>
        <h2 className="text-base font-semibold">{agent}</h2>
        <p className="mb-2 text-muted">
          <span className="mr-1 text-xl font-semibold tracking-tight text-ink tabular-nums">
            {percent(trend)}
          </span>{" "}
          affected: {inWords(trend)}
        </p>
        <ul aria-label="Findings by kind">
          {KINDS.map(({ rule, label }) => (
            <li key={rule} className="flex min-h-7 items-center justify-between gap-3">
              {counts[rule] ? (
                <Link
                  href={`${firstPageOf("/conduct", { ...params, agent, rule })}#sessions`}
                  className="link py-1"
                >
                  {label}
                </Link>
              ) : (
                <span className="text-muted">{label}</span>
              )}
              <span className="tabular-nums">{(counts[rule] ?? 0).toLocaleString("en")}</span>
            </li>
          ))}
        </ul>
      </div>
      <Chart bars={bars} daysPerBar={daysPerBar} />
    </li>
  );
}
