"use client";

import { History } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import type { QueryResult } from "@/app/_server/queries";
import type { Selection } from "@/lib/features/history/list";
import { deciderName, RiskBadge, StateBadge } from "../action/state";
import { useLive } from "../live/queries";
import { Empty } from "../ui/page";
import { Pager } from "../ui/pager";
import { RelativeTime } from "../ui/time";

const WHEN_EMPTY: Record<Selection, [title: string, advice: string]> = {
  all: [
    "Nothing has happened yet",
    "Connect an agent on the Agents page, and every call it makes is listed here.",
  ],
  held: ["Nothing has waited for a person", "Calls that score 5 or more are held, and then listed here."],
  blocked: [
    "Nothing has been blocked",
    "Calls that the floor, a boundary, a deny rule or a freeze stops are listed here.",
  ],
  observed: [
    "Nothing would have been held",
    "Set the mode to observe in the policy to see what would be held, without holding it.",
  ],
  missed: ["Nothing was missed", "A request that nobody answers in time never runs, and is listed here."],
};

interface Props {
  initial: QueryResult<"history">;
  params: { show: Selection; cursor?: string; session?: string };
  /** This list's address on its first page, with a query string. */
  href: string;
}

export function ActionList({ initial, params, href }: Props): ReactNode {
  const { items, next } = useLive("history", initial, params);
  const [title, advice] = WHEN_EMPTY[params.show];
  if (items.length === 0 && !params.cursor) {
    return (
      <Empty icon={History} title={title}>
        <p>{advice}</p>
      </Empty>
    );
  }
  return (
    <>
      <ul aria-label="Actions" className="panel divide-y overflow-hidden">
        {items.map((row) => (
          <li key={row.id}>
            <Link
              href={`/actions/${row.id}`}
              prefetch={false}
              className="grid grid-cols-[1fr_auto] items-center gap-x-3 gap-y-1 px-4 py-2.5 -outline-offset-2 hover:bg-sunken/60 sm:grid-cols-[6.25rem_1fr_auto]"
            >
              <span className="col-span-2 min-w-0 sm:order-1 sm:col-span-1">
                <span className="line-clamp-2 font-medium">{row.headline}</span>
                {row.discrepancy && (
                  <span className="block text-xs font-medium text-danger">{row.discrepancy}</span>
                )}
                <span className="block text-xs text-muted">
                  {row.agent} · <RelativeTime at={row.createdAt} />
                  {row.decidedBy && ` · decided by ${deciderName(row)}`}
                </span>
              </span>
              <span className="col-span-2 flex gap-2 sm:contents">
                <span className="flex">
                  <StateBadge state={row.state} kind={row.kind} />
                </span>
                <span className="flex sm:order-2">
                  <RiskBadge score={row.score} />
                </span>
              </span>
            </Link>
          </li>
        ))}
      </ul>
      <Pager links={{ Newest: params.cursor && href, Older: next && `${href}&cursor=${next}` }} />
    </>
  );
}
