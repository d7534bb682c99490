import type { ReactNode } from "react";
import { countOf } from "@/lib/core/text/words";
import type { RelatedWrite, StagedReview } from "@/lib/features/staged/review";
import { Findings } from "../action/findings";
import { RiskBadge, StateBadge } from "../action/state";
import { SessionLink } from "../history/session-link";
import { Link, TextLink } from "../ui/link";
import { Notice } from "../ui/notice";
import { RelativeTime } from "../ui/time";
import { StatusBadge } from "./status";

const ORIGINS: Record<string, string> = {
  conversation: " in a conversation",
  background_review: " by the agent’s background review",
};

function Related({ title, writes }: { title: string; writes: RelatedWrite[] }): ReactNode {
  if (writes.length === 0) return null;
  return (
    <div>
      <p className="font-medium">{title}</p>
      <ul className="list-disc pl-5">
        {writes.map(({ id, headline }) => (
          <li key={id} className="py-0.5">
            <TextLink href={`/staged/${id}`}>{headline}</TextLink>
          </li>
        ))}
      </ul>
    </div>
  );
}

export function ReviewSummary({ review }: { review: StagedReview }): ReactNode {
  const { card, status, cause, origin, stagedAt, stagedBy, host, successorId } = review;
  const held = card.state === "held";
  const foremost = card.findings.filter(
    ({ severity, line }) => !line || severity === "critical" || severity === "high",
  );
  const lesser = card.findings.length - foremost.length;
  const awaitsHost = ["held", "approved", "released"].includes(card.state);
  return (
    <div className="panel grid grid-cols-1 gap-3 p-4">
      <div className="flex items-center gap-2">
        <RiskBadge score={card.score} />
        <span className="grow truncate text-muted">{card.agent}</span>
        {held ? <StatusBadge status={status} /> : <StateBadge state={card.state} kind={card.kind} />}
      </div>
      <div>
        <h1 className="text-lg leading-snug font-semibold tracking-tight">{card.headline}</h1>
        <p className="mt-1 text-muted">
          Record <code className="text-[13px]">{review.recordId}</code>, staged <RelativeTime at={stagedAt} />
          {ORIGINS[origin]}
          {stagedBy?.session ? (
            <>
              , in the session <SessionLink session={stagedBy.session} />.
            </>
          ) : (
            ". The gate did not see which session wrote it."
          )}
        </p>
      </div>
      {cause && <Notice tone="warn">{cause}</Notice>}
      {awaitsHost && !host.online && (
        <Notice tone="warn">
          The companion on {host.name} is offline. Nothing is written until it is back.
        </Notice>
      )}
      {successorId && (
        <Notice tone="info">
          This record is up for review again.{" "}
          <Link href={`/staged/${successorId}`} className="link font-medium">
            See the new diff
          </Link>
        </Notice>
      )}
      {held && <Related title="Apply first" writes={review.dependsOn} />}
      {held && <Related title="It conflicts with" writes={review.conflictsWith} />}
      <Findings findings={foremost} showRules={false} />
      {lesser > 0 && (
        <p className="text-muted">
          The diff marks {countOf(lesser, foremost.length > 0 ? "lesser finding" : "finding")}.
        </p>
      )}
    </div>
  );
}
