"use client";

import clsx from "clsx";
import type { ReactNode } from "react";
import { countOf } from "@/lib/core/text/words";
import type { Difference, Differences, Side } from "@/lib/core/undo/types";
import { Badge } from "../ui/badge";
import { Diff } from "../ui/diff";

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

function Item({ difference: { name, before, after, now } }: { difference: Difference }): ReactNode {
  const isConflict = now !== undefined;
  return (
    <li className="grid grid-cols-1 gap-2 px-4 py-3">
      <p className="flex items-start justify-between gap-2">
        <code dir="ltr" className="min-w-0 text-[13px] font-medium">
          {name}
        </code>
        {isConflict && <Badge tone="danger">Changed since</Badge>}
      </p>
      <dl className="grid grid-cols-1 gap-x-3 sm:grid-cols-3">
        <State label="Before" side={before} />
        <State label="After" side={after} />
        {isConflict && <State label="Now" side={now} marked />}
      </dl>
      <TextChange label="What the action changed" from={before} to={after} />
      {isConflict && <TextChange label="What changed since" from={after} to={now} />}
    </li>
  );
}

/** Before and after, and now where that is a conflict. */
export function DifferenceList({ differences: { items, total } }: { differences: Differences }): ReactNode {
  return (
    <ul aria-label="Before and after" className="panel divide-y">
      {items.map((difference, index) => (
        <Item key={index} difference={difference} />
      ))}
      {total > items.length && (
        <li className="px-4 py-3 text-muted">And {countOf(total - items.length, "more change")}.</li>
      )}
    </ul>
  );
}
