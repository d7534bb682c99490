"use client";

import { ScrollText, ShieldCheck } from "lucide-react";
import type { ReactNode } from "react";
import type { QueryResult } from "@/app/_server/queries";
import type { EventRow } from "@/lib/core/history/events";
import { capitalised } from "@/lib/core/text/words";
import { useLive } from "../live/queries";
import { Disclosure } from "../ui/disclosure";
import { TextLink } from "../ui/link";
import { Empty } from "../ui/page";
import { ExactTime, RelativeTime } from "../ui/time";
import { isFiltered } from "./address";
import { FactList, type Fact } from "./fact-list";
import { NoMatch, PagedList, type ListProps } from "./paged-list";
import { SessionLink } from "./session-link";

function labelOf(name: string): string {
  return capitalised(name.replace(/(?<=[a-z])(?=[A-Z])/g, " ").toLowerCase());
}

function linkTo(folder: string, id: string | null, label: string): ReactNode {
  return id && <TextLink href={`${folder}/${id}`}>{label}</TextLink>;
}

function factsOf({ id, at, actor, actionId, headline, rollbackId, details }: EventRow): Fact[] {
  const { session, undo: _linkedAbove, ...rest } = details;
  return [
    ["Time", <ExactTime key="at" at={at} />],
    ["Actor", actor],
    ["Its action", linkTo("/actions", actionId, headline ?? "Open the action")],
    ["Its rollback", linkTo("/history/rollbacks", rollbackId, "Open the rollback")],
    ["Session", session && <SessionLink key="session" session={session} />],
    ...Object.entries(rest).map(([name, value]): Fact => [labelOf(name), <code key={name}>{value}</code>]),
    ["Event id", <code key="id">{id}</code>],
  ];
}

function Event({ event }: { event: EventRow }): ReactNode {
  const { summary, headline, type, at, details } = event;
  const reported = /^(hermes|gap)\./.test(type) && details.source;
  const subject = headline ?? (type.startsWith("hermes.") && details.call);
  return (
    <Disclosure
      row={
        <span className="min-w-0">
          <span className="line-clamp-3 font-medium">{summary}</span>
          {subject && <span className="line-clamp-2">{subject}</span>}
          <span className="block text-xs text-muted">
            <code>{type}</code> · <RelativeTime at={at} />
            {reported && ` · the agent’s own report, by ${details.source}`}
          </span>
        </span>
      }
    >
      <FactList facts={factsOf(event)} className="sm:pl-7" />
    </Disclosure>
  );
}

export function EventList({ initial, params, href }: ListProps<QueryResult<"events">>): ReactNode {
  const { items, next } = useLive("events", initial, params);
  const gaps = params.type === "gaps";
  if (items.length === 0 && !params.cursor) {
    if (isFiltered(params, gaps ? "type" : "")) return <NoMatch />;
    return gaps ? (
      <Empty icon={ShieldCheck} title="No gaps were found">
        <p>That is only as sure as the evidence. An agent’s webhooks also show calls that miss its plugin.</p>
      </Empty>
    ) : (
      <Empty icon={ScrollText} title="Nothing is on the record yet">
        <p>Every sign-in, decision and change is listed here.</p>
      </Empty>
    );
  }
  return (
    <PagedList label={gaps ? "Gaps" : "Events"} href={href} cursor={params.cursor} next={next}>
      {items.map((event) => (
        <li key={event.id}>
          <Event event={event} />
        </li>
      ))}
    </PagedList>
  );
}
