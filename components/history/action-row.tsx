import type { ReactNode } from "react";
import type { HistoryRow } from "@/lib/core/api/history";
import { describeDecision } from "@/lib/core/history/decision";
import { ScoreBadge, StateBadge } from "../action/state";
import { Link } from "../ui/link";
import { RelativeTime } from "../ui/time";
import { UndoButton } from "../undo/undo-button";

/** The link covers the row, and the button lies above it. `about` replaces the agent and the time. */
export function ActionRow({ row, about }: { row: HistoryRow; about?: ReactNode }): ReactNode {
  return (
    <div className="relative flex flex-wrap items-center gap-x-3 gap-y-1.5 px-4 py-2.5 hover:bg-sunken/60 sm:flex-nowrap">
      <div className="min-w-0 grow basis-full sm:basis-0">
        <Link href={`/actions/${row.id}`} className="line-clamp-2 font-medium after:absolute after:inset-0">
          {row.headline}
        </Link>
        {row.discrepancy && <p className="text-xs font-medium text-danger">{row.discrepancy}</p>}
        <p className="text-xs text-muted">
          {about ?? (
            <>
              {row.agent}
              {row.parentSession !== null && ", a subagent"} · <RelativeTime at={row.createdAt} />
            </>
          )}{" "}
          · {describeDecision(row)}
        </p>
      </div>
      <div className="flex shrink-0 sm:order-first sm:min-w-25">
        <StateBadge state={row.state} kind={row.kind} rule={row.rule} undo={row.undo} />
      </div>
      <div className="relative order-last ml-auto shrink-0 empty:hidden sm:order-none">
        <UndoButton action={row} />
      </div>
      <ScoreBadge action={row} />
    </div>
  );
}
