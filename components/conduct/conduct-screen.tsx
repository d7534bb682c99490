"use client";

import { CalendarX, ChevronRight, CircleCheck, ScanSearch } from "lucide-react";
import type { ReactNode } from "react";
import { countOf } from "@/lib/core/text/words";
import type { ConductOverview, FeedRow, SessionRow } from "@/lib/features/conduct/overview";
import { firstPageOf, type Params } from "../history/address";
import { NoMatch, PagedList } from "../history/paged-list";
import { useLive } from "../live/queries";
import { Chips } from "../ui/chips";
import { Link } from "../ui/link";
import { Empty, Section } from "../ui/page";
import { RelativeTime } from "../ui/time";
import { FeedNotices } from "./feed-notices";
import { KindBadges } from "./kind-badges";
import { Trend } from "./trend";

const PERIODS = { "7 days": 7, "30 days": 30, "13 weeks": 91, "52 weeks": 364 };

function Periods({
  today,
  period,
  params,
}: Pick<ConductOverview, "today" | "period"> & { params: Params }): ReactNode {
  const chips = Object.entries(PERIODS).map(([label, days]) => {
    const from = new Date(Date.parse(today) - (days - 1) * 86_400_000).toISOString().slice(0, 10);
    const href = firstPageOf("/conduct", { ...params, from, to: "" });
    return { label, href, current: period.from === from && period.to === today };
  });
  return <Chips label="Period" chips={chips} />;
}

function NothingAudited({ feeds }: { feeds: FeedRow[] }): ReactNode {
  const latest = feeds
    .flatMap(({ lastActiveAt }) => lastActiveAt ?? [])
    .sort()
    .at(-1);
  if (latest) {
    return (
      <Empty icon={CalendarX} title="No sessions in this period">
        <p>The latest was on {latest.slice(0, 10)}. Choose another period.</p>
      </Empty>
    );
  }
  return (
    <Empty icon={ScanSearch} title="No session has been audited yet">
      {feeds.length > 0 ? (
        <p>The companion has sent none so far. Sessions appear here soon after the agent has had them.</p>
      ) : (
        <p>
          Run <code className="text-[13px] whitespace-nowrap">countersign connect</code> beside Hermes. Its
          companion audits past and new sessions on that machine, and sends what it finds, without what anyone
          said.
        </p>
      )}
    </Empty>
  );
}

function Session({ row }: { row: SessionRow }): ReactNode {
  return (
    <li>
      <Link
        href={`/conduct/${row.id}`}
        className="flex items-center gap-3 px-4 py-2.5 -outline-offset-2 hover:bg-sunken"
      >
        <span className="grid min-w-0 grow grid-cols-1 items-center gap-x-4 gap-y-1.5 sm:grid-cols-2">
          <span>
            <span className="block font-mono text-[13px] font-medium">{row.session}</span>
            <span className="text-xs text-muted">
              {row.agent} · {countOf(row.turns, "turn")} · <RelativeTime at={row.activeAt} />
            </span>
          </span>
          <KindBadges counts={row.counts} />
        </span>
        <ChevronRight aria-hidden className="size-4 shrink-0 text-muted" />
      </Link>
    </li>
  );
}

export function ConductScreen({ initial, params }: { initial: ConductOverview; params: Params }): ReactNode {
  const { today, period, daysPerBar, feeds, agents, items, next } = useLive("conduct", initial, params);
  return (
    <>
      <div className="grid grid-cols-1 gap-3">
        {feeds.length > 0 && <Periods today={today} period={period} params={params} />}
        {feeds.map((feed) => (
          <FeedNotices key={feed.agent} feed={feed} />
        ))}
        {agents.length === 0 ? (
          <NothingAudited feeds={feeds} />
        ) : (
          <ul aria-label="Trends by agent" className="grid grid-cols-1 gap-3">
            {agents.map((trend) => (
              <Trend key={trend.agent} trend={trend} daysPerBar={daysPerBar} params={params} />
            ))}
          </ul>
        )}
      </div>
      {agents.length > 0 && (
        <div id="sessions">
          <Section
            title="Sessions with findings"
            lead="The last active first. A long session has more chances of one."
          >
            {agents.every(({ affected }) => affected === 0) ? (
              <Empty icon={CircleCheck} title="No findings in this period">
                <p>The checks found nothing, which does not prove that all was well.</p>
              </Empty>
            ) : (
              <div>
                {items.length === 0 && <NoMatch />}
                <PagedList
                  label="Sessions"
                  href={firstPageOf("/conduct", params)}
                  cursor={params.cursor}
                  next={next}
                >
                  {items.map((row) => (
                    <Session key={row.id} row={row} />
                  ))}
                </PagedList>
              </div>
            )}
          </Section>
        </div>
      )}
    </>
  );
}
