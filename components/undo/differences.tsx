"use client";

import clsx from "clsx";
import type { ReactNode } from "react";
import { countOf } from "@/lib/core/text/words";
import { kindOf } from "@/lib/core/undo/net-changes";
import type { Difference, Differences, Side } from "@/lib/core/undo/types";
import { Badge } from "../ui/badge";
import { Diff } from "../ui/diff";

const KINDS = {
  added: { label: "Added", tone: "good" },
  changed: { label: "Changed", tone: "neutral" },
  deleted: { label: "Deleted", tone: "danger" },
} as const;

/** Whose changes they are. */
export type Author = "action" | "undo" | "session";

function State({ label, side, marked }: { label: string; side: Side; marked?: boolean }): ReactNode {
  return (
    <div className={clsx("flex min-w-0 gap-2 sm:block", marked && "text-danger")}>
      <dt className={clsx("w-12 shrink-0 text-xs leading-5", !marked && "text-muted")}>{label}</dt>
      <dd className={clsx("min-w-0", !side && "italic", marked && "font-medium")}>
        {side?.summary ?? "Not there"}
      </dd>
    </div>
  );
}

/** Nothing unless both sides are text, or one is and the other is absent. */
function TextChange({ label, from, to }: { label: string; from: Side; to: Side }): ReactNode {
  const [before, after] = [from, to].map((side) => (side ? side.text : ""));
  if (before === undefined || after === undefined || before === after) return null;
  return (
    <div className="overflow-hidden rounded-lg border">
      <p className="border-b bg-sunken/60 px-3 py-1 text-xs text-muted">{label}</p>
      <Diff before={before} after={after} />
    </div>
  );
}

/** A path's last part stands out, since a phone wraps the rest over several lines. */
export function DifferenceName({ name }: { name: string }): ReactNode {
  const split = name.startsWith("/") ? name.lastIndexOf("/") + 1 : 0;
  return (
    <code dir="ltr" className="min-w-0 grow text-[13px]">
      <span className="text-muted">{name.slice(0, split)}</span>
      <span className="font-semibold">{name.slice(split)}</span>
    </code>
  );
}

export function KindBadge({ difference }: { difference: Difference }): ReactNode {
  if (difference.now !== undefined) return <Badge tone="danger">Changed since</Badge>;
  return difference.isGit ? (
    <Badge tone="neutral">Git’s own state</Badge>
  ) : (
    <Badge {...KINDS[kindOf(difference)]} />
  );
}

export function BeforeAndAfter({
  difference: { before, after, now },
  by,
}: {
  difference: Difference;
  by: Author;
}): ReactNode {
  const isConflict = now !== undefined;
  return (
    <>
      <dl className="grid grid-cols-1 gap-x-3 sm:grid-cols-3">
        <State label="Before" side={before} />
        <State label="After" side={after} />
        {isConflict && <State label="Now" side={now} marked />}
      </dl>
      <TextChange label={`What the ${by} changed`} from={before} to={after} />
      {isConflict && <TextChange label="What changed since" from={after} to={now} />}
    </>
  );
}

interface Props {
  differences: Differences;
  by?: Author;
  /** What to show under an item's name, such as its tick box. */
  under?(difference: Difference): ReactNode;
}

/** Before and after, and now where that is a conflict. */
export function DifferenceList({ differences: { items, total }, by = "action", under }: Props): ReactNode {
  return (
    <ul aria-label="Before and after" className="panel divide-y">
      {items.map((difference, index) => (
        <li key={index} className="grid grid-cols-1 gap-2 px-4 py-3">
          <p className="flex items-start gap-2">
            <DifferenceName name={difference.name} />
            <KindBadge difference={difference} />
          </p>
          {under?.(difference)}
          <BeforeAndAfter difference={difference} by={by} />
        </li>
      ))}
      {total > items.length && (
        <li className="px-4 py-3 text-muted">And {countOf(total - items.length, "more change")}.</li>
      )}
    </ul>
  );
}
