"use client";

import { CalendarClock, Check, RotateCcw } from "lucide-react";
import type { ReactNode } from "react";
import { countOf } from "@/lib/core/text/words";
import type { EntryRow } from "@/lib/features/allowlist/overview";
import { SeverityBadge } from "../agents/severity";
import { useConsole } from "../live/console-provider";
import { Badge, type Look } from "../ui/badge";
import { Button } from "../ui/button";
import { Disclosure } from "../ui/disclosure";
import { ButtonLink, Link, TextLink } from "../ui/link";
import { RelativeTime } from "../ui/time";
import { grantHref } from "./keep-sheet";
import { Day, ENTRY_TEXT, KIND_NAMES } from "./labels";

export type EntryChoice = "keep" | "narrow" | "revoke";

const STATUS_LOOKS: Partial<Record<EntryRow["status"], Partial<Look>>> = {
  kept: { label: "Kept", tone: "neutral", icon: Check },
  overdue: { label: "Review overdue", tone: "warn", icon: CalendarClock },
  returned: { label: "Came back", tone: "danger", icon: RotateCcw },
  revoking: { label: "Waiting for host", tone: "info" },
  revoked: { label: "Revoked", tone: "neutral" },
  gone: { label: "Removed elsewhere", tone: "neutral" },
};

function Summary({ row }: { row: EntryRow }): ReactNode {
  const look = STATUS_LOOKS[row.status];
  return (
    <span className="grid min-w-0 grow gap-x-3 gap-y-1.5 sm:grid-cols-[1fr_auto] sm:items-center">
      <span className="grid min-w-0 gap-0.5">
        <span dir="ltr" className={`${ENTRY_TEXT} font-medium`}>
          {row.entry}
        </span>
        <span className="text-xs text-muted">
          {KIND_NAMES[row.kind]} · {row.agent.name} · {row.cron ? "cron gets it" : "never matches"} ·{" "}
          {row.lastUsedAt ? (
            <>
              used <RelativeTime at={row.lastUsedAt} />
            </>
          ) : (
            "no use seen"
          )}
        </span>
      </span>
      <span className="flex gap-1.5 sm:flex-row-reverse">
        <SeverityBadge severity={row.severity} />
        {look && <Badge {...look} />}
      </span>
    </span>
  );
}

function Commands({ title, children }: { title: string; children: ReactNode[] }): ReactNode {
  if (children.length === 0) return null;
  return (
    <div>
      <p className="mb-1 text-xs font-medium text-muted">{title}</p>
      <ul aria-label={title} className="grid grid-cols-1 gap-1.5 rounded-lg bg-sunken px-3 py-2">
        {children}
      </ul>
    </div>
  );
}

function Facts({ row: { kind, cron, firstSeenAt, kept, changeId } }: { row: EntryRow }): ReactNode {
  return (
    <dl className="grid grid-cols-[auto_1fr] gap-x-4 gap-y-1 [&>dd]:min-w-0 [&>dt]:text-muted">
      <dt>First seen</dt>
      <dd>
        <RelativeTime at={firstSeenAt} />
      </dd>
      {cron && (
        <>
          <dt>Cron</dt>
          <dd>
            {kind === "rule_key"
              ? "Jobs get it when the gateway runs them, and always in later versions of Hermes."
              : "Jobs get it, even where cron_mode is deny."}
          </dd>
        </>
      )}
      {kept && (
        <>
          <dt>Owner</dt>
          <dd>{kept.owner}</dd>
          <dt>Reason</dt>
          <dd>
            {kept.reason} <span className="text-muted">(kept by {kept.by})</span>
          </dd>
          <dt>Review by</dt>
          <dd>
            <Day on={kept.reviewOn} />
          </dd>
        </>
      )}
      {changeId && (
        <>
          <dt>Last edit</dt>
          <dd>
            <TextLink href={`/actions/${changeId}`}>See its receipt</TextLink>
          </dd>
        </>
      )}
    </dl>
  );
}

interface Props {
  row: EntryRow;
  /** False while the file does not parse. */
  editable: boolean;
  onDecide: (decision: EntryChoice) => void;
}

export function EntryItem({ row, editable, onDecide }: Props): ReactNode {
  const mayDecide = useConsole().may("secure") && !["revoking", "revoked", "gone"].includes(row.status);
  return (
    <Disclosure row={<Summary row={row} />}>
      <p>{row.reason}</p>
      <Commands title="From history">
        {row.history.map(({ id, command, calls, at, ranAt }) => (
          <li key={id} className="flex flex-wrap items-baseline justify-between gap-x-3">
            <Link href={`/actions/${id}`} dir="ltr" className={`${ENTRY_TEXT} link py-0.5`}>
              {command}
            </Link>
            <span className="text-xs text-muted">
              {countOf(calls, "call")}
              {!ranAt && ", none released here"}, <RelativeTime at={at} />
            </span>
          </li>
        ))}
      </Commands>
      <Commands title={row.kind === "rule_key" ? "It lets through, by our reading" : "It also lets through"}>
        {row.examples.map((example) => (
          <li key={example} dir="ltr" className={ENTRY_TEXT}>
            {example}
          </li>
        ))}
      </Commands>
      <Facts row={row} />
      {mayDecide && (
        <div className="flex flex-wrap gap-2">
          <Button onClick={() => onDecide("keep")}>{row.kept ? "Review again" : "Keep"}</Button>
          {row.kind !== "exact" && (
            <Button disabled={!editable} onClick={() => onDecide("narrow")}>
              Narrow
            </Button>
          )}
          <Button disabled={!editable} className="text-danger!" onClick={() => onDecide("revoke")}>
            Revoke
          </Button>
          {row.kept && <ButtonLink href={grantHref(row)}>Make it a grant</ButtonLink>}
        </div>
      )}
    </Disclosure>
  );
}
