"use client";

import { Siren } from "lucide-react";
import type { ReactNode } from "react";
import { addressOf } from "../history/address";
import { type FilteredProps, useLive } from "../live/queries";
import { Badge } from "../ui/badge";
import { Chips } from "../ui/chips";
import { ButtonLink, Link } from "../ui/link";
import { Empty, PageHeader } from "../ui/page";
import { Pager } from "../ui/pager";
import { RelativeTime } from "../ui/time";

const STATES = { All: undefined, Open: "open", Closed: "closed" };

export function IncidentsScreen({ initial, filter }: FilteredProps<"incidents">): ReactNode {
  const { items, next } = useLive("incidents", initial, filter);
  const { state, cursor } = filter;
  return (
    <>
      <PageHeader
        title="Incidents"
        lead="When a bad skill turns up: contain it, assess, roll back and review."
      />
      <div className="mb-3">
        <Chips
          label="State"
          chips={Object.entries(STATES).map(([label, value]) => ({
            label,
            href: addressOf("/incidents", { state: value }),
            current: state === value,
          }))}
        />
      </div>
      {items.length === 0 ? (
        <Empty icon={Siren} title={state ? `No ${state} incident` : "No incident yet"}>
          <p>To open one, find the change that made a skill bad among its versions.</p>
          <ButtonLink href="/staged/versions">Go to the versions</ButtonLink>
        </Empty>
      ) : (
        <ul className="panel divide-y overflow-hidden">
          {items.map(({ id, skill, openedAt, openedBy, closedAt, cause }) => (
            <li key={id}>
              <Link
                href={`/incidents/${id}`}
                className="flex items-center gap-3 px-4 py-2.5 -outline-offset-2 hover:bg-sunken"
              >
                <span className="min-w-0 grow">
                  <code className="block text-[13px] font-medium">{skill}</code>
                  {cause && <span className="block truncate">{cause}</span>}
                  <span className="text-xs text-muted">
                    opened <RelativeTime at={openedAt} /> by {openedBy}
                  </span>
                </span>
                <Badge tone={closedAt ? "neutral" : "warn"}>{closedAt ? "Closed" : "Open"}</Badge>
              </Link>
            </li>
          ))}
        </ul>
      )}
      <Pager
        links={{
          Newest: cursor && addressOf("/incidents", { state }),
          Older: next && addressOf("/incidents", { state, cursor: next }),
        }}
      />
    </>
  );
}
